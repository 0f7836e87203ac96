package dev.curfew.reactor;

import static java.util.Objects.requireNonNull;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * One subscription under a curfew. It is a {@code callAsync} whose stage completes with the source,
 * so the core queues it behind a bulkhead, and decides between the source's end and a stop. The
 * task's answer is the last signal. A Mono's value waits for that answer, and a Flux's do not.
 */
final class ScopedSubscription<T> extends Operators.DeferredSubscription
    implements CoreSubscriber<T> {
  private static final String CANCELLED = "the subscription was cancelled";

  private final CorePublisher<? extends T> source;

  /** Serialised, since a stop is signalled from another thread than the source's. */
  private final CoreSubscriber<T> downstream;

  private final CurfewScope parent;
  private final CompletableFuture<@Nullable T> sourceEnd = new CompletableFuture<>();
  private final AtomicReference<@Nullable T> monoValue = new AtomicReference<>();
  private final AtomicReference<@Nullable Subscription> upstream = new AtomicReference<>();
  private final AtomicBoolean answered = new AtomicBoolean();

  /** Open from just before the source is subscribed to, until it ends or the scope stops. */
  private volatile @Nullable Operation running;

  private volatile Context context;
  private volatile @Nullable Task<?> task;
  private volatile @Nullable Throwable sourceError;
  private volatile boolean sourceEnded;
  private volatile boolean cancelled;

  private ScopedSubscription(CorePublisher<? extends T> source, CoreSubscriber<? super T> actual) {
    CurfewScope enclosing = Scopes.of(actual);
    this.source = source;
    this.downstream = Operators.serialize(actual);
    this.context = actual.currentContext();
    this.parent = enclosing == null ? Curfew.current() : enclosing;
  }

  static <T> void subscribe(
      Curfew curfew, CorePublisher<? extends T> source, CoreSubscriber<? super T> subscriber) {
    ScopedSubscription<T> subscription = new ScopedSubscription<>(source, subscriber);
    subscription.downstream.onSubscribe(subscription);
    if (!subscription.cancelled) {
      Scopes.runIn(subscription.parent, () -> subscription.open(curfew));
    }
  }

  @Override
  public Context currentContext() {
    return context;
  }

  // From downstream

  /** A source may do its work in this call. */
  @Override
  public void request(long count) {
    if (running == null) {
      super.request(count);
    } else if (!sourceEnded && !answered.get()) {
      Scopes.runIn(scope(), () -> super.request(count));
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
    stopScope();
    cancelSource();
  }

  // From the source

  @Override
  public void onSubscribe(Subscription subscription) {
    upstream.set(subscription);
    set(
        new Subscription() {
          @Override
          public void request(long count) {
            subscription.request(count);
          }

          @Override
          public void cancel() {
            cancelSource();
          }
        });
  }

  @Override
  public void onNext(T value) {
    if (source instanceof Mono) {
      monoValue.set(value);
      finish(value, null);
      if (answered.get()) {
        discardMonoValue(); // if the answer was a stop, and did not see it
      }
    } else if (answered.get() || scope().isStopped()) {
      Operators.onDiscard(value, context);
    } else {
      Scopes.runIn(parent, () -> downstream.onNext(value));
    }
  }

  @Override
  public void onError(Throwable error) {
    sourceError = error;
    finish(null, error);
  }

  @Override
  public void onComplete() {
    finish(null, null);
  }

  private CurfewScope scope() {
    return requireNonNull(running).scope();
  }

  private void open(Curfew curfew) {
    Task<@Nullable T> opened = Operation.<@Nullable T>callAsync(curfew, this::start);
    task = opened;
    if (cancelled) {
      stopScope();
    }
    opened.whenComplete((value, error) -> answer(value, error == null ? null : explain(error)));
  }

  private CompletableFuture<@Nullable T> start() {
    Operation operation = Operation.joinUnspared(Curfew.current());
    context = context.put(CurfewScope.class, operation.scope());
    running = operation;
    // The task cannot be heard until this method returns, and a source may block in subscribe().
    operation.onStop(stop -> {}, this::onStop);
    if (cancelled) {
      stopScope();
    }
    try {
      source.subscribe(this);
    } catch (RuntimeException | Error e) {
      onError(e);
    }
    return sourceEnd;
  }

  private void onStop(RuntimeException stop) {
    try {
      if (!sourceEnded) {
        AdapterScope.of(scope()).unconfirmed("a publisher was cancelled; its work may run on");
        cancelSource();
      }
    } finally {
      sourceEnd.cancel(false);
      answer(null, stop);
    }
  }

  /** The superclass holds a cancel back during the first request, which may never return. */
  private void cancelSource() {
    super.cancel();
    Subscription subscription = upstream.getAndSet(null);
    if (subscription != null) {
      subscription.cancel();
    }
  }

  private void stopScope() {
    Operation started = running;
    Task<?> queued = task;
    if (started != null && !sourceEnded) {
      started.scope().cancel(CANCELLED);
    } else if (started == null && queued != null) {
      queued.scope().cancel(CANCELLED);
    }
  }

  private void finish(@Nullable T value, @Nullable Throwable error) {
    sourceEnded = true;
    requireNonNull(running).succeed();
    if (error == null) {
      sourceEnd.complete(value);
    } else {
      sourceEnd.completeExceptionally(error);
    }
  }

  /** A task wraps its stop in a checked exception, which {@code block()} would wrap again. */
  private Throwable explain(Throwable error) {
    return error != sourceError
            && error instanceof TimeoutException
            && error.getCause() instanceof DeadlineExceededException stop
        ? stop
        : error;
  }

  private void answer(@Nullable T value, @Nullable Throwable error) {
    boolean wanted = !cancelled;
    if (error == null && wanted) {
      monoValue.set(null); // it is delivered, so it must not be discarded
    }
    if (answered.getAndSet(true)) {
      return;
    }
    if (!sourceEnded) {
      cancelSource();
    }
    discardMonoValue();
    if (wanted) {
      Scopes.runIn(parent, () -> signalEnd(value, error));
    }
  }

  private void signalEnd(@Nullable T value, @Nullable Throwable error) {
    if (error != null) {
      downstream.onError(error);
      return;
    }
    if (value != null) {
      downstream.onNext(value);
    }
    downstream.onComplete();
  }

  private void discardMonoValue() {
    Operators.onDiscard(monoValue.getAndSet(null), context);
  }
}
