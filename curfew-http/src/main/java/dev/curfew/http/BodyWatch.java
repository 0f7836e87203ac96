package dev.curfew.http;

import dev.curfew.CurfewScope;
import dev.curfew.http.internal.InFlight;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * The body handler of one call, which decides how that call is stopped: by the client's cancel
 * until the headers are in, and through the body from then on.
 *
 * <p>The client's cancel would serve a buffered body too, but one that meets the body's end closes
 * a connection that is back in the pool, under its next user.
 */
final class BodyWatch<T> implements BodyHandler<T> {
  private final CurfewScope scope;
  private final BodyHandler<T> handler;

  // Each side writes its own field and then reads the other's, so one of them sees both.
  private volatile @Nullable StreamedBody<T> body;
  private volatile @Nullable Throwable failure;

  BodyWatch(CurfewScope scope, BodyHandler<T> handler) {
    this.scope = scope;
    this.handler = Objects.requireNonNull(handler, "handler");
  }

  @Override
  public BodySubscriber<T> apply(ResponseInfo head) {
    BodySubscriber<T> subscriber = handler.apply(head);
    StreamedBody<T> watched = StreamedBody.watch(scope, subscriber);
    body = watched;
    cutIfAbandoned();
    return ClientsOwn.isPrompt(handler, subscriber) ? ClientsOwn.around(watched) : watched;
  }

  /** Stops the call: through its body if that has begun, and otherwise with the given cancel. */
  void stop(Runnable cancel) {
    failure = new CancellationException();
    if (!cutIfAbandoned()) {
      cancel.run();
    }
  }

  /** The call has failed, so nobody will receive the body, even if its headers are just in. */
  void abandon(Throwable why) {
    failure = why;
    cutIfAbandoned();
  }

  private boolean cutIfAbandoned() {
    StreamedBody<T> watched = body;
    Throwable why = failure;
    if (watched == null || why == null) {
      return false;
    }
    RuntimeException stop = InFlight.stopOf(scope);
    watched.cut(stop == null ? why : InFlight.asIoError(stop));
    return true;
  }
}
