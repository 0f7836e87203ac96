package dev.curfew.apache;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import dev.curfew.http.internal.InFlight;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.async.AsyncExecCallback;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.concurrent.ComplexCancellable;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncDataConsumer;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.jspecify.annotations.Nullable;

/**
 * One call of an asynchronous client, with its redirects and retries. A stop answers the caller at
 * once, wherever the call is, and leaves the connection to the current {@link Hop}.
 *
 * <p>The call leases through a runtime of its own. With the client's, answering the caller would
 * also discard the connection, even one that is shared or not yet established.
 */
final class AsyncCall implements AsyncExecCallback, CancellableDependency {
  private final InFlight flight;
  private final AsyncExecRuntime runtime;
  private final AsyncExecCallback caller;
  private final Valve valve;
  private final ComplexCancellable hop = new ComplexCancellable();

  private AsyncCall(InFlight flight, AsyncExecRuntime runtime, AsyncExecCallback caller) {
    this.flight = flight;
    this.runtime = runtime;
    this.caller = caller;
    this.valve = new Valve(flight.scope());
  }

  /** The outermost interceptor, which runs on the caller's thread. */
  static void call(
      HttpRequest request,
      @Nullable AsyncEntityProducer body,
      AsyncExecChain.Scope exec,
      AsyncExecChain chain,
      AsyncExecCallback caller)
      throws HttpException, IOException {
    if (Curfew.current().isOutside()) {
      chain.proceed(request, body, exec, caller);
      return;
    }
    AsyncCall call = new AsyncCall(InFlight.inChildScope(), exec.execRuntime.fork(), caller);
    call.flight.onStop(stop -> call.abort(forFuture(stop)));
    exec.cancellableDependency.setDependency(call);
    try {
      AsyncEntityProducer upload = body == null ? null : call.valve.around(body);
      chain.proceed(request, upload, with(exec, call, call.runtime), call);
    } catch (HttpException | IOException | RuntimeException e) {
      call.failed(e);
    }
  }

  /** A copy through which the interceptors further in find their call or hop. */
  static AsyncExecChain.Scope with(
      AsyncExecChain.Scope exec, CancellableDependency owner, AsyncExecRuntime runtime) {
    return new AsyncExecChain.Scope(
        exec.exchangeId,
        exec.route,
        exec.originalRequest,
        owner,
        exec.clientContext,
        runtime,
        exec.scheduler,
        exec.execCount);
  }

  CurfewScope scope() {
    return flight.scope();
  }

  @Override
  public @Nullable AsyncDataConsumer handleResponse(
      HttpResponse response, @Nullable EntityDetails entity) throws HttpException, IOException {
    return valve.handleResponse(caller, response, entity);
  }

  @Override
  public void handleInformationResponse(HttpResponse response) throws HttpException, IOException {
    valve.handleInformationResponse(caller, response);
  }

  @Override
  public void completed() {
    try (Registration held = scope().hold()) {
      if (flight.land()) {
        runtime.releaseEndpoint();
        caller.completed();
      }
    }
  }

  @Override
  public void failed(Exception cause) {
    try (Registration held = scope().hold()) {
      if (flight.land()) {
        runtime.discardEndpoint();
        fail(cause);
      }
    }
  }

  /** The caller has cancelled its future. */
  @Override
  public boolean cancel() {
    try (Registration held = scope().hold()) {
      boolean first = flight.land();
      if (first) {
        abort(new InterruptedIOException("the call was cancelled"));
      }
      return first;
    }
  }

  @Override
  public void setDependency(Cancellable next) {
    hop.setDependency(next);
  }

  @Override
  public boolean isCancelled() {
    return hop.isCancelled();
  }

  private void abort(Exception cause) {
    valve.shut();
    try {
      hop.cancel();
    } finally {
      fail(cause);
    }
  }

  /** Only this runs in the scope: giving a lease back starts other calls on the same thread. */
  private void fail(Exception cause) {
    try (Registration entered = scope().enter()) {
      caller.failed(cause);
    }
  }

  /** What a {@link dev.curfew.Task} would fail with. */
  private static Exception forFuture(RuntimeException stop) {
    if (!(stop instanceof DeadlineExceededException)) {
      return stop;
    }
    TimeoutException timeout = new TimeoutException(stop.getMessage());
    timeout.initCause(stop);
    return timeout;
  }
}
