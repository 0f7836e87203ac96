package dev.curfew.http;

import dev.curfew.CurfewScope;
import dev.curfew.http.internal.InFlight;
import java.io.IOException;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow.Subscription;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a body under its scope's deadline. A stop cancels the subscription, which closes the
 * connection or resets the stream, and fails the subscriber, which wakes a blocked reader.
 *
 * <p>A subscriber must get its signals one at a time, and {@code onSubscribe} first. So an error
 * that comes from the side is left with whichever thread is signalling, to deliver when it is done.
 * No lock is held while the subscriber or the client runs.
 */
final class StreamedBody<T> implements BodySubscriber<T>, Subscription {
  private final BodySubscriber<T> subscriber;
  private final InFlight flight;
  private volatile @Nullable Subscription source;

  // Guarded by this.

  /** Signals under way, which nest. It starts at one, for the {@code onSubscribe} to come. */
  private int signalling = 1;

  private boolean over;
  private @Nullable Throwable undelivered;

  private StreamedBody(BodySubscriber<T> subscriber, InFlight flight) {
    this.subscriber = subscriber;
    this.flight = flight;
  }

  static <T> StreamedBody<T> watch(CurfewScope scope, BodySubscriber<T> subscriber) {
    Objects.requireNonNull(subscriber, "the body handler returned null");
    StreamedBody<T> body = new StreamedBody<>(subscriber, InFlight.in(scope));
    body.flight.onStop(stop -> body.cut(InFlight.asIoError(stop)));
    return body;
  }

  /** Ends the body with an error, from any thread, unless it is over. */
  void cut(Throwable error) {
    Subscription subscription;
    synchronized (this) {
      if (over) {
        return;
      }
      over = true;
      undelivered = error;
      signalling++;
      subscription = source;
    }
    try {
      if (subscription != null) {
        subscription.cancel();
      }
    } finally {
      flight.land();
      endSignal();
    }
  }

  @Override
  public CompletionStage<T> getBody() {
    return subscriber.getBody();
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    boolean cut;
    synchronized (this) {
      source = subscription;
      cut = over;
    }
    try {
      if (cut) {
        subscription.cancel();
      }
      subscriber.onSubscribe(this);
    } finally {
      endSignal();
    }
  }

  @Override
  public void onNext(List<ByteBuffer> item) {
    synchronized (this) {
      if (over) {
        return;
      }
      signalling++;
    }
    try {
      subscriber.onNext(item);
    } finally {
      endSignal();
    }
  }

  @Override
  public void onComplete() {
    // A body with no stated length ends when its connection closes, even if a stop closed it.
    if (flight.scope().isStopped()) {
      onError(new IOException("the body may have been cut short"));
    } else if (finish()) {
      subscriber.onComplete();
    }
  }

  @Override
  public void onError(Throwable error) {
    if (finish()) {
      subscriber.onError(error instanceof IOException io ? flight.explain(io) : error);
    }
  }

  @Override
  public void request(long count) {
    Objects.requireNonNull(source).request(count);
  }

  /** The subscriber may still be waiting for the client's last signal, so that is let through. */
  @Override
  public void cancel() {
    try {
      Objects.requireNonNull(source).cancel();
    } finally {
      flight.land();
    }
  }

  private boolean finish() {
    boolean first;
    synchronized (this) {
      first = !over;
      over = true;
    }
    flight.land();
    return first;
  }

  private void endSignal() {
    Throwable error;
    synchronized (this) {
      if (--signalling > 0 || undelivered == null) {
        return;
      }
      error = undelivered;
      undelivered = null;
    }
    try {
      subscriber.onError(error);
    } catch (RuntimeException broken) {
      // As ofFile's does if its file never opened. This must not replace the call's own error.
    }
  }
}
