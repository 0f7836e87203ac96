package dev.curfew.reactor;

import static java.util.Objects.requireNonNull;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.util.context.ContextView;

/**
 * Puts a {@link Mono} or {@link Flux} under a curfew. Each subscription gets a scope and a budget
 * of its own, as a child of the enclosing subscription's scope, or else of the subscribing
 * thread's. Subscribing never blocks, even behind a full bulkhead.
 *
 * <p>A stop cancels the source, and signals a {@link dev.curfew.DeadlineExceededException} or
 * {@link dev.curfew.CancelledException}. Cancelling the subscription stops the scope. What is
 * downstream runs in the parent scope, so a fallback is not hit by the stop that it handles.
 */
public final class CurfewReactor {
  private CurfewReactor() {}

  /** The source, with a scope for each subscription that lasts until its value. */
  public static <T> Mono<T> within(Curfew curfew, Mono<? extends T> source) {
    requireNonNull(curfew, "curfew is null");
    return new MonoOperator<T, T>(requireNonNull(source, "source is null")) {
      @Override
      public void subscribe(CoreSubscriber<? super T> subscriber) {
        ScopedSubscription.subscribe(curfew, source, subscriber);
      }
    };
  }

  /** The source, with a scope for each subscription that lasts until its last signal. */
  public static <T> Flux<T> within(Curfew curfew, Flux<? extends T> source) {
    requireNonNull(curfew, "curfew is null");
    return new FluxOperator<T, T>(requireNonNull(source, "source is null")) {
      @Override
      public void subscribe(CoreSubscriber<? super T> subscriber) {
        ScopedSubscription.subscribe(curfew, source, subscriber);
      }
    };
  }

  /** The scope that a context has under the key {@code CurfewScope.class}, or else the thread's. */
  public static CurfewScope scopeOf(ContextView context) {
    return context.<CurfewScope>getOrEmpty(CurfewScope.class).orElseGet(Curfew::current);
  }

  /**
   * Makes a subscription's scope current in what {@code subscribeOn}, {@code publishOn} and {@code
   * delayElement} run for it, so that a stop reaches blocking code there. What several subscribers
   * share, as through {@code cache()}, gets no scope.
   *
   * <p>It is a hook of Reactor's, for the whole JVM, and applies to operators made from now on.
   *
   * @return closing it removes the hook, once all the others that this method returned are closed
   */
  public static Registration followSchedulers() {
    return SchedulerHook.install();
  }
}
