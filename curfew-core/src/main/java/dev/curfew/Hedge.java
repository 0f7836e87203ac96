package dev.curfew;

import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.internal.base.ExtraLoadLimit;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.failure.Refusal;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.task.AsyncCall;
import dev.curfew.internal.task.Stages;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.ScopeEntry;
import dev.curfew.internal.timer.Alarm;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the tail of a dependency's latency: if the work has not answered after a delay, starts it a
 * second time, takes the first success and stops the other. Hedge only what is safe to do twice.
 *
 * <p>Keep one instance for each dependency, since the cap on extra load counts its calls. It is
 * safe for any number of threads.
 */
public final class Hedge {
  private final long delay;
  private final ExtraLoadLimit extraLoad;

  private Hedge(long delay, double extraLoad) {
    this.delay = delay;
    this.extraLoad = new ExtraLoadLimit(extraLoad);
  }

  /**
   * Hedges after this delay, for which the dependency's p95 is a good choice. By default second
   * attempts add at most a tenth to the load.
   */
  public static Hedge after(Duration delay) {
    return new Hedge(Require.length(delay, "delay"), 0.1);
  }

  /**
   * A copy whose second attempts, beyond a burst of ten, are at most this fraction of its calls.
   */
  public Hedge withExtraLoad(double extraLoad) {
    return new Hedge(delay, extraLoad);
  }

  /**
   * Like {@link Curfew#fork}. Both attempts share the curfew's budget, and each takes a permit from
   * its bulkhead. A failure before the delay is the outcome: a hedge is not a retry.
   */
  public <T extends @Nullable Object> Task<T> fork(Curfew curfew, Callable<? extends T> work) {
    Require.present(curfew, "curfew");
    Require.present(work, "work");
    extraLoad.earn();
    return curfew.follow(AsyncCall.Source.CHILDREN, () -> new Attempts<T>(curfew, work).start());
  }

  /** The answer of whichever attempts there turn out to be. */
  private final class Attempts<T extends @Nullable Object> {
    private final CompletableFuture<T> answer = new CompletableFuture<>();
    private final Curfew curfew;
    private final Callable<? extends T> work;

    /** Set by whichever comes first, the first attempt's answer or the delay. */
    private final AtomicBoolean chosen = new AtomicBoolean();

    Attempts(Curfew curfew, Callable<? extends T> work) {
      this.curfew = curfew;
      this.work = work;
    }

    CompletableFuture<T> start() {
      Scope scope = Objects.requireNonNull(Frame.currentScope());
      long due = Nanos.plus(scope.runtime().now(), delay);
      Task<T> first = curfew.forAttempt(false).fork(work); // on the enclosing scope's permit
      Snapshot context = scope.runtime().captureContext();
      Alarm alarm =
          scope
              .runtime()
              .runAt(
                  due,
                  Lane.CALLBACK,
                  () -> {
                    try (Registration ignored = Carriers.restore(context)) {
                      ScopeEntry.<Boolean, RuntimeException>uninterrupted(
                          scope, () -> hedge(scope, first));
                    }
                  });
      Stages.<T>listen(
          first,
          (value, error) -> {
            alarm.unset();
            if (chosen.compareAndSet(false, true)) {
              relay(value, error);
            }
          });
      return answer;
    }

    /** Returns false if the first attempt has answered already. */
    private boolean hedge(Scope scope, Task<T> first) {
      boolean undecided = chosen.compareAndSet(false, true);
      if (undecided) {
        boolean second =
            scope.stop() == null
                && !Objects.requireNonNull(Stages.scopeOf(first)).isPastPointOfNoReturn()
                && extraLoad.spend();
        if (second) {
          Task<T> either = Tasks.<T>any(List.of(first, curfew.forAttempt(true).<T>fork(work)));
          Stages.<T>listen(either, (value, error) -> relayUnlessRefused(value, error, first));
        } else {
          Stages.<T>listen(first, this::relay);
        }
      }
      return undecided;
    }

    /** That there was no room for the second attempt says nothing of why the first failed. */
    private void relayUnlessRefused(T value, @Nullable Throwable error, Task<T> first) {
      if (error != null && Failures.unwrap(error) instanceof Refusal) {
        Stages.<T>listen(first, this::relay);
      } else {
        relay(value, error);
      }
    }

    private void relay(T value, @Nullable Throwable error) {
      if (error == null) {
        answer.complete(value);
      } else {
        answer.completeExceptionally(error);
      }
    }
  }
}
