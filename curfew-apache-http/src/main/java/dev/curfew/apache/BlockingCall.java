package dev.curfew.apache;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.http.internal.InFlight;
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
 * <p>An interrupt that meets the hand-over of a lease leaks it, so interrupts are held back during
 * each hop. Between hops they are let through, since nothing else ends the sleep before a retry.
 */
final class BlockingCall {
  private static final String LINE = BlockingCall.class.getName();

  private BlockingCall() {}

  /** Around the whole call, with its redirects and retries. */
  static ClassicHttpResponse call(ClassicHttpRequest request, ExecChain.Scope exec, ExecChain chain)
      throws IOException, HttpException {
    CurfewScope scope = Curfew.current();
    if (scope.isOutside()) {
      return chain.proceed(request, exec);
    }
    // The call gets a cancel of its own: not every request has one, and one that has been
    // cancelled cannot be sent again. The request's cancel still reaches it.
    Line line = new Line();
    ExecRuntime runtime = exec.execRuntime.fork(line);
    if (exec.originalRequest instanceof CancellableDependency original) {
      original.setDependency(line);
    }
    InFlight flight = InFlight.in(scope);
    flight.onStop(stop -> line.stop());
    exec.clientContext.setAttribute(LINE, line);
    try {
      ExecChain.Scope own =
          new ExecChain.Scope(
              exec.exchangeId, exec.route, exec.originalRequest, runtime, exec.clientContext);
      return WatchedEntity.watch(chain.proceed(request, own), flight, line);
    } catch (Throwable error) {
      runtime.discardEndpoint();
      flight.land();
      RuntimeException stop = InFlight.stopOf(scope);
      if (stop == null || !isIoOrProtocol(error)) {
        throw error;
      }
      stop.addSuppressed(error);
      throw stop;
    } finally {
      exec.clientContext.removeAttribute(LINE);
    }
  }

  /** Around one lease, connect, request and the response's headers. */
  static ClassicHttpResponse hop(ClassicHttpRequest request, ExecChain.Scope exec, ExecChain chain)
      throws IOException, HttpException {
    if (!(exec.clientContext.getAttribute(LINE) instanceof Line line)) {
      return chain.proceed(request, exec);
    }
    line.setOpening(true);
    try {
      return Curfew.current()
          .cancellable(line::stop, line::stop, () -> chain.proceed(request, exec));
    } catch (IOException | HttpException | RuntimeException e) {
      throw e;
    } catch (Exception undeclared) {
      throw new IOException(undeclared);
    } finally {
      line.setOpening(false);
    }
  }

  /** The interceptor after the connect. */
  static ExecChainHandler sender(DeadlineWriter writer) {
    return (request, exec, chain) -> {
      if (exec.clientContext.getAttribute(LINE) instanceof Line line) {
        line.setOpening(false);
      }
      writer.write(Curfew.current(), request, exec.route);
      return chain.proceed(request, exec);
    };
  }

  private static boolean isIoOrProtocol(Throwable error) {
    return error instanceof IOException || error instanceof HttpException;
  }
}
