package dev.curfew.apache;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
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
 * once, wherever the call is, and leaves the connection to the current {@link AsyncAttempt}.
 *
 * <p>The call leases through a runtime of its own. With the client's, answering the caller would
 * also discard the connection, even one that is shared or not yet established.
 */
final class AsyncCall implements AsyncExecCallback, CancellableDependency {
  /** Never interrupts, since the I/O threads serve other calls. */
  private static final Curfew ASYNC_CALL = Curfew.inherit("http").withoutInterrupt();

  private final Operation operation = Operation.open(ASYNC_CALL);
  private final CallerStreams streams = new CallerStreams(operation);
  private final ComplexCancellable attempt = new ComplexCancellable();
  private final AsyncExecRuntime runtime;
  private final AsyncExecCallback caller;

  private AsyncCall(AsyncExecRuntime runtime, AsyncExecCallback caller) {
    this.runtime = runtime;
    this.caller = caller;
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
    AsyncCall call = new AsyncCall(exec.execRuntime.fork(), caller);
    // Nothing runs on the cancel thread: giving a lease back runs the next call's interceptors.
    call.operation.onStop(stop -> {}, call::abort);
    exec.cancellableDependency.setDependency(call);
    if (call.operation.stop() != null) {
      return;
    }
    // An interrupt would fail the request for a lease, even in clean-up.
    try (Registration held = AdapterScope.holdInterrupts()) {
      AsyncEntityProducer upload = body == null ? null : call.streams.around(body);
      chain.proceed(request, upload, with(exec, call, call.runtime), call);
    } catch (HttpException | IOException | RuntimeException e) {
      call.failed(e);
    }
  }

  /** A copy through which the interceptors further in find their call or attempt. */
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
    return operation.scope();
  }

  @Override
  public @Nullable AsyncDataConsumer handleResponse(
      HttpResponse response, @Nullable EntityDetails entity) {
    AtomicReference<@Nullable AsyncDataConsumer> consumer = new AtomicReference<>();
    streams.pass(() -> consumer.set(caller.handleResponse(response, entity)));
    AsyncDataConsumer download = consumer.get();
    return download == null ? null : streams.around(download);
  }

  @Override
  public void handleInformationResponse(HttpResponse response) {
    streams.pass(() -> caller.handleInformationResponse(response));
  }

  @Override
  public void completed() {
    try (Registration held = scope().hold()) {
      if (operation.succeed()) {
        runtime.releaseEndpoint();
        caller.completed();
      }
    }
  }

  /** It counts as the operation's success, so the scope stays usable for the callback's retry. */
  @Override
  public void failed(Exception cause) {
    try (Registration held = scope().hold()) {
      if (operation.succeed()) {
        runtime.discardEndpoint();
        runIn(AdapterScope.of(scope()), () -> caller.failed(cause));
      }
    }
  }

  /** The caller has cancelled its future. */
  @Override
  public boolean cancel() {
    scope().cancel("its future was cancelled");
    return true;
  }

  @Override
  public void setDependency(Cancellable next) {
    attempt.setDependency(next);
  }

  @Override
  public boolean isCancelled() {
    return attempt.isCancelled();
  }

  private void abort(RuntimeException stop) {
    try {
      // Outside the stopped scope, since the call that gets the lease goes on from this thread.
      runIn(AdapterScope.outside(), attempt::cancel);
    } catch (RuntimeException e) {
      AdapterScope.of(scope()).unconfirmed("Apache's cancel failed: " + e);
    }
    caller.failed(forFuture(stop));
  }

  private static void runIn(AdapterScope scope, Runnable action) {
    scope.uninterrupted(
        () -> {
          action.run();
          return true;
        });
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
