package dev.curfew.reactor;

import static java.util.Objects.requireNonNull;

import dev.curfew.CurfewScope;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.util.context.Context;

/**
 * Subscribes to an operator that moves work to a scheduler, and gives that work the scope. The
 * operator's signals enter the scope here. The source of a {@code subscribeOn} runs further up, so
 * there the scheduler's task enters it.
 *
 * <p>A scheduler's hook is not told whose task it sees, and taking the thread's scope would catch
 * shared and periodic tasks too. But {@code subscribeOn} schedules in {@code subscribe} and {@code
 * request}, so a task is adopted only during those two calls.
 */
final class ThreadChange<T> implements CoreSubscriber<T>, Subscription, Scannable {
  private static final ThreadLocal<@Nullable ThreadChange<?>> SCHEDULING = new ThreadLocal<>();

  private final CoreSubscriber<? super T> downstream;
  private final CurfewScope scope;
  private final boolean movesSource;
  private volatile @Nullable Subscription upstream;

  /** The thread in an adopted task. Its requests go straight to the source. */
  private volatile @Nullable Thread worker;

  private ThreadChange(CoreSubscriber<? super T> downstream, CurfewScope scope, boolean moves) {
    this.downstream = downstream;
    this.scope = scope;
    this.movesSource = moves;
  }

  static <T> void subscribe(
      CorePublisher<? extends T> operator, CoreSubscriber<? super T> subscriber, boolean moves) {
    CurfewScope scope = Scopes.of(subscriber);
    if (scope == null || scope.isOutside()) {
      whileScheduling(null, () -> operator.subscribe(subscriber));
    } else {
      ThreadChange<T> change = new ThreadChange<>(subscriber, scope, moves);
      whileScheduling(moves ? change : null, () -> operator.subscribe(change));
    }
  }

  /** The scheduler's hook. */
  static Runnable adopt(Runnable task) {
    ThreadChange<?> change = SCHEDULING.get();
    return change == null ? task : () -> change.runAdopted(task);
  }

  @Override
  public Context currentContext() {
    return downstream.currentContext();
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    upstream = subscription;
    whileScheduling(null, () -> downstream.onSubscribe(this));
  }

  @Override
  public void onNext(T value) {
    signal(() -> downstream.onNext(value));
  }

  @Override
  public void onError(Throwable error) {
    signal(() -> downstream.onError(error));
  }

  @Override
  public void onComplete() {
    signal(downstream::onComplete);
  }

  @Override
  public void request(long count) {
    boolean schedules = movesSource && worker != Thread.currentThread();
    whileScheduling(schedules ? this : null, () -> requireNonNull(upstream).request(count));
  }

  @Override
  public void cancel() {
    requireNonNull(upstream).cancel();
  }

  @Override
  @SuppressWarnings("rawtypes") // as the interface has it
  public @Nullable Object scanUnsafe(Attr key) {
    if (key == Attr.ACTUAL) {
      return downstream;
    }
    return key == Attr.PARENT ? upstream : null;
  }

  private void signal(Runnable signal) {
    whileScheduling(null, () -> Scopes.runIn(scope, signal));
  }

  private void runAdopted(Runnable task) {
    worker = Thread.currentThread();
    try {
      signal(task);
    } finally {
      worker = null;
    }
  }

  private static void whileScheduling(@Nullable ThreadChange<?> change, Runnable call) {
    ThreadChange<?> before = SCHEDULING.get();
    SCHEDULING.set(change);
    try {
      call.run();
    } finally {
      SCHEDULING.set(before);
    }
  }
}
