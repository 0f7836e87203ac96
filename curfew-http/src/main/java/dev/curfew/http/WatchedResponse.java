package dev.curfew.http;

import dev.curfew.CurfewScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow.Subscription;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one response under its scope's deadline until the last byte of its body. A stop cancels the
 * body's subscription, which closes the connection or resets the stream. It then fails the caller's
 * subscriber, which wakes a blocked reader.
 *
 * <p>The client's own cancel is only for a call whose body has not begun. If that cancel met the
 * end of a body, it would close a connection that is back in the pool, under its next user.
 */
final class WatchedResponse<T> implements BodyHandler<T> {
  private final Operation operation;
  private final BodyHandler<T> handler;
  private volatile @Nullable Body body;

  /** {@link #onStop} must follow. */
  WatchedResponse(CurfewScope scope, BodyHandler<T> handler) {
    this.handler = Objects.requireNonNull(handler, "handler");
    this.operation = Operation.join(scope);
  }

  /** Starts to listen for the stop, with what cancels the call until its body begins. */
  WatchedResponse<T> onStop(Runnable cancelCall) {
    operation.onStop(
        stop -> {
          if (!cancelBody()) {
            cancelCall.run();
          }
        },
        stop -> {
          Body begun = body;
          if (begun != null && begun.subscribed) {
            begun.subscriber.onError(Operation.asIoError(stop));
          }
        });
    return this;
  }

  boolean bodyHasBegun() {
    return body != null;
  }

  /** The call has failed, so nobody will receive the body, even if its headers are just in. */
  void abandon(Throwable why) {
    if (operation.fail(why)) {
      cancelBody();
    }
  }

  @Override
  public BodySubscriber<T> apply(ResponseInfo head) {
    Body begun = new Body(Objects.requireNonNull(handler.apply(head), "the handler's subscriber"));
    body = begun;
    return begun;
  }

  private boolean cancelBody() {
    Body begun = body;
    Subscription source = begun == null ? null : begun.source;
    if (source != null) {
      source.cancel();
    }
    return begun != null;
  }

  private final class Body implements BodySubscriber<T>, Subscription {
    final BodySubscriber<T> subscriber;
    volatile @Nullable Subscription source;

    /** A subscriber must hear of its subscription before any error. */
    volatile boolean subscribed;

    Body(BodySubscriber<T> subscriber) {
      this.subscriber = subscriber;
    }

    @Override
    public CompletionStage<T> getBody() {
      return subscriber.getBody();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      source = subscription;
      Runnable subscribe =
          () -> {
            subscribed = true;
            subscriber.onSubscribe(this);
          };
      if (!operation.signal(subscribe)) {
        subscription.cancel();
        subscriber.onSubscribe(this);
        RuntimeException stop = operation.stop();
        subscriber.onError(
            stop == null ? new IOException("the call has failed") : Operation.asIoError(stop));
      }
    }

    @Override
    public void onNext(List<ByteBuffer> item) {
      operation.signal(() -> subscriber.onNext(item));
    }

    // After a stop the client's last signal is dropped: a body with no stated length would seem to
    // be complete. After the subscriber's own cancel it is passed on, since that may be waiting.

    @Override
    public void onComplete() {
      if (operation.succeed() || operation.stop() == null) {
        subscriber.onComplete();
      }
    }

    @Override
    public void onError(Throwable error) {
      if (operation.fail(error) || operation.stop() == null) {
        subscriber.onError(error);
      }
    }

    @Override
    public void request(long count) {
      Objects.requireNonNull(source).request(count);
    }

    @Override
    public void cancel() {
      try {
        Objects.requireNonNull(source).cancel();
      } finally {
        operation.succeed();
      }
    }
  }
}
