package dev.curfew.apache;

import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.apache.internal.DeadlineWriter;
import dev.curfew.spi.AdapterScope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hc.client5.http.async.AsyncExecCallback;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.client5.http.async.AsyncExecChainHandler;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncDataConsumer;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.reactor.IOSession;
import org.jspecify.annotations.Nullable;

/**
 * One lease, connect and exchange of an {@link AsyncCall}, and how to undo it. A cancelled attempt
 * reports nothing outwards, so nothing is retried.
 *
 * <p>What a cancel does depends on how far the attempt has come:
 *
 * <pre>
 * waiting for a lease    withdraws the request
 * in the TCP connect     gives it time to finish, then cancels it: Apache loses track of a socket
 *                        whose connect is cancelled while its reactor is making it
 * in the TLS handshake   closes the socket, and cancels the connect
 * sent, or over          closes the connection; on a shared one, aborts only the stream
 * </pre>
 *
 * <p>Before the send, the connection is let go only when Apache reports back, since one that is
 * still being made would be handed to a lease that no longer exists.
 */
final class AsyncAttempt implements AsyncExecCallback, CancellableDependency {
  /** Long, since the reactor may be held up in mid-connect, by a busy machine or a collection. */
  private static final long CONNECT_MILLIS = 2000;

  private static final long LOOK_AGAIN_MILLIS = 50;

  private final CurfewScope scope;
  private final AsyncExecRuntime runtime;
  private final AsyncExecCallback outer;
  private final boolean shared;
  private final boolean secure;

  // Guarded by this.

  /** All of them, since Apache names a lease that was granted at once after what followed it. */
  private final List<Cancellable> steps = new ArrayList<>(3);

  private boolean sent;
  private boolean over;
  private boolean cancelled;

  /** Keeps the scope from ending while a cancelled attempt waits for Apache to report back. */
  private @Nullable Registration untilReported;

  private AsyncAttempt(
      CurfewScope scope, AsyncExecChain.Scope exec, AsyncExecCallback outer, boolean shared) {
    this.scope = scope;
    this.runtime = exec.execRuntime;
    this.outer = outer;
    this.shared = shared;
    this.secure = exec.route.isSecure();
  }

  static AsyncExecChainHandler onOwnConnection() {
    return starter(false);
  }

  static AsyncExecChainHandler onSharedConnection() {
    return starter(true);
  }

  /** The interceptor before the lease. */
  private static AsyncExecChainHandler starter(boolean shared) {
    return (request, body, exec, chain, outer) -> {
      if (!(exec.cancellableDependency instanceof AsyncCall call)) {
        chain.proceed(request, body, exec, outer);
        return;
      }
      AsyncAttempt attempt = new AsyncAttempt(call.scope(), exec, outer, shared);
      call.setDependency(attempt);
      try {
        if (attempt.isCancelled()) {
          attempt.end();
        } else {
          chain.proceed(request, body, AsyncCall.with(exec, attempt, exec.execRuntime), attempt);
        }
      } catch (HttpException | IOException | RuntimeException e) {
        attempt.failed(e);
      }
    };
  }

  /** The interceptor after the connect. */
  static AsyncExecChainHandler sender(DeadlineWriter writer) {
    return (request, body, exec, chain, callback) -> {
      if (!(exec.cancellableDependency instanceof AsyncAttempt attempt)) {
        chain.proceed(request, body, exec, callback);
        return;
      }
      try {
        writer.write(attempt.scope, request, exec.route);
        if (attempt.maySend()) {
          chain.proceed(request, body, exec, callback);
        } else {
          attempt.end();
        }
      } catch (RuntimeException e) {
        if (AdapterScope.of(attempt.scope).stop() != null) {
          attempt.cancel(); // the stop is on its way to the caller
        }
        callback.failed(e);
      }
    };
  }

  @Override
  public boolean cancel() {
    boolean holdsConnection;
    synchronized (this) {
      if (cancelled) {
        return false;
      }
      cancelled = true;
      holdsConnection = sent || over;
      if (!holdsConnection) {
        untilReported = scope.hold();
      } else if (shared && !over) {
        AdapterScope.of(scope)
            .unconfirmed("Apache resets an HTTP/2 stream only when the server next sends on it");
      }
    }
    if (holdsConnection) {
      letGo();
    }
    cancelSteps();
    return true;
  }

  @Override
  public void setDependency(Cancellable step) {
    synchronized (this) {
      steps.add(step);
    }
    if (isCancelled()) {
      cancelSteps();
    }
  }

  @Override
  public synchronized boolean isCancelled() {
    return cancelled;
  }

  @Override
  public @Nullable AsyncDataConsumer handleResponse(
      HttpResponse response, @Nullable EntityDetails entity) throws HttpException, IOException {
    return outer.handleResponse(response, entity);
  }

  @Override
  public void handleInformationResponse(HttpResponse response) throws HttpException, IOException {
    outer.handleInformationResponse(response);
  }

  @Override
  public void completed() {
    if (end()) {
      outer.completed();
    }
  }

  @Override
  public void failed(Exception cause) {
    if (end()) {
      outer.failed(cause);
    }
  }

  private synchronized boolean maySend() {
    sent = !cancelled;
    return sent;
  }

  /** Apache has reported back. Returns whether anyone is still waiting for that. */
  private boolean end() {
    Registration held;
    synchronized (this) {
      over = true;
      if (!cancelled) {
        return true;
      }
      held = untilReported;
    }
    try (held) {
      letGo();
    }
    return false;
  }

  private void cancelSteps() {
    List<Cancellable> begun;
    boolean beforeSend;
    synchronized (this) {
      begun = over ? List.of() : List.copyOf(steps);
      steps.clear();
      beforeSend = !sent;
    }
    // Asked after the copy: if there is no lease even now, none of these steps is a connect.
    if (!beforeSend || shared || !runtime.isEndpointAcquired()) {
      begun.forEach(Cancellable::cancel);
    } else if (!begun.isEmpty()) {
      endConnect(begun, 0);
    }
  }

  private void endConnect(List<Cancellable> begun, long waitedMillis) {
    synchronized (this) {
      if (over) {
        return;
      }
    }
    List<IOSession> handshakes =
        begun.stream().map(Handshakes::sessionOf).filter(Objects::nonNull).toList();
    // A connection that the lease has already is one to a proxy, on which a tunnel is being made.
    boolean hasSocket = !handshakes.isEmpty() || isConnected();
    if (!hasSocket && waitedMillis < CONNECT_MILLIS) {
      Delays.after(LOOK_AGAIN_MILLIS, () -> endConnect(begun, waitedMillis + LOOK_AGAIN_MILLIS));
      return;
    }
    if (!hasSocket && secure && !Handshakes.areInReach()) {
      AdapterScope.of(scope).unconfirmed("a TLS handshake may go on until it times out");
    }
    handshakes.forEach(session -> session.close(CloseMode.IMMEDIATE));
    begun.forEach(Cancellable::cancel);
    if (hasSocket) {
      end();
    }
  }

  private boolean isConnected() {
    try {
      return runtime.isEndpointConnected();
    } catch (IllegalStateException justReleased) {
      return false;
    }
  }

  /**
   * A shared connection is not leased, so there is nothing to give back. Doing so would close it
   * under the other calls whenever the aborted stream had failed first.
   */
  private void letGo() {
    if (!shared) {
      runtime.discardEndpoint();
    }
  }
}
