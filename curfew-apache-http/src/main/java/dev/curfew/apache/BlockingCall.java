package dev.curfew.apache;

import dev.curfew.Curfew;
import dev.curfew.apache.internal.ConnectionCancel;
import dev.curfew.apache.internal.DeadlineWriter;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import org.apache.hc.client5.http.classic.ExecChain;
import org.apache.hc.client5.http.classic.ExecChainHandler;
import org.apache.hc.client5.http.classic.ExecRuntime;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;

/**
 * The interceptors of the blocking client.
 *
 * <p>An interrupt that meets the hand-over of a lease leaks it, so the thread is not interrupted
 * during an attempt. Between attempts it is, since nothing else ends the sleep before a retry.
 */
final class BlockingCall {
  private static final String CURRENT = BlockingCall.class.getName();

  private final ConnectionCancel connection = new ConnectionCancel();

  /** An attempt has a cancel of its own, which is repeated and knows how to end a connect. */
  private volatile boolean inAttempt;

  private BlockingCall() {}

  /** Around the whole call, with its redirects and retries. */
  static ClassicHttpResponse call(ClassicHttpRequest request, ExecChain.Scope exec, ExecChain chain)
      throws IOException, HttpException {
    AdapterScope scope = AdapterScope.current();
    if (scope.isOutside()) {
      return chain.proceed(request, exec);
    }
    // The call gets a cancel of its own: not every request has one, and one that has been
    // cancelled cannot be sent again. The request's cancel still reaches it.
    BlockingCall call = new BlockingCall();
    ExecRuntime runtime = exec.execRuntime.fork(call.connection);
    if (exec.originalRequest instanceof CancellableDependency original) {
      original.setDependency(call.connection);
    }
    Operation operation = Operation.join(scope.scope());
    operation.onStop(stop -> call.cancel());
    exec.clientContext.setAttribute(CURRENT, call);
    ExecChain.Scope own =
        new ExecChain.Scope(
            exec.exchangeId, exec.route, exec.originalRequest, runtime, exec.clientContext);
    try {
      return WatchedResponse.of(chain.proceed(request, own), operation, call.connection);
    } catch (Throwable error) {
      runtime.discardEndpoint();
      // The operation has no stop while the caller is spared, so clean-up gets its own error.
      RuntimeException stop = operation.stop();
      operation.fail(error);
      if (stop == null || !(error instanceof IOException || error instanceof HttpException)) {
        throw error;
      }
      stop.addSuppressed(error);
      throw stop;
    } finally {
      exec.clientContext.removeAttribute(CURRENT);
    }
  }

  /** Around one lease, connect, request and the response's headers. */
  static ClassicHttpResponse attempt(
      ClassicHttpRequest request, ExecChain.Scope exec, ExecChain chain)
      throws IOException, HttpException {
    if (!(exec.clientContext.getAttribute(CURRENT) instanceof BlockingCall call)) {
      return chain.proceed(request, exec);
    }
    call.inAttempt = true;
    try {
      Runnable cancel = call.connection::cancelBeforeResponse;
      return AdapterScope.current().call(cancel, cancel, () -> chain.proceed(request, exec));
    } catch (IOException | HttpException | RuntimeException e) {
      throw e;
    } catch (Exception undeclared) {
      throw new IOException(undeclared);
    } finally {
      call.inAttempt = false;
      if (call.connection.isCancelled()) {
        call.connection.cancel(); // a response that beat the stop must not keep its lease
      }
    }
  }

  /** The interceptor after the connect. */
  static ExecChainHandler sender(DeadlineWriter writer) {
    return (request, exec, chain) -> {
      writer.write(Curfew.current(), request, exec.route);
      return chain.proceed(request, exec);
    };
  }

  private void cancel() {
    if (inAttempt) {
      connection.cancelBeforeResponse();
    }
    if (!inAttempt) { // read again: the attempt may have ended before it could see that cancel
      connection.cancel();
    }
  }
}
