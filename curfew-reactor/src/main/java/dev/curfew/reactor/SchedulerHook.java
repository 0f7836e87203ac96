package dev.curfew.reactor;

import dev.curfew.Registration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.core.scheduler.Schedulers;

/** Puts a {@link ThreadChange} behind each operator that moves work to a scheduler. */
final class SchedulerHook {
  private static final String KEY = SchedulerHook.class.getName();

  /** Guarded by the class. */
  private static int users;

  private SchedulerHook() {}

  static synchronized Registration install() {
    users++;
    // Each time, since anybody may have reset all of Reactor's hooks. A key replaces its hook.
    Schedulers.onScheduleHook(KEY, ThreadChange::adopt);
    Hooks.onEachOperator(KEY, SchedulerHook::follow);
    AtomicBoolean open = new AtomicBoolean(true);
    return () -> {
      if (open.getAndSet(false)) {
        release();
      }
    };
  }

  private static synchronized void release() {
    users--;
    if (users == 0) {
      Hooks.resetOnEachOperator(KEY);
      Schedulers.resetOnScheduleHook(KEY);
    }
  }

  private static Publisher<Object> follow(Publisher<Object> operator) {
    Scannable scannable = Scannable.from(operator);
    Object scheduler = scannable.scanUnsafe(Scannable.Attr.RUN_ON);
    if (scheduler == null || scheduler == Schedulers.immediate()) {
      return operator;
    }
    String step = scannable.stepName();
    boolean movesSource = step.startsWith("subscribeOn");
    if (!movesSource && !step.startsWith("publishOn") && !step.startsWith("delayElement")) {
      return operator;
    } else if (operator instanceof Mono<Object> mono) {
      return new MonoOperator<Object, Object>(mono) {
        @Override
        public void subscribe(CoreSubscriber<? super Object> subscriber) {
          ThreadChange.subscribe(source, subscriber, movesSource);
        }
      };
    } else if (operator instanceof Flux<Object> flux) {
      return new FluxOperator<Object, Object>(flux) {
        @Override
        public void subscribe(CoreSubscriber<? super Object> subscriber) {
          ThreadChange.subscribe(source, subscriber, movesSource);
        }
      };
    }
    return operator;
  }
}
