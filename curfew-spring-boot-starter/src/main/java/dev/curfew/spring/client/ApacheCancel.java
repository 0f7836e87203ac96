package dev.curfew.spring.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.spring.client.StoppableRequest.Cancel;
import dev.curfew.spring.internal.Internals;
import java.lang.reflect.Field;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicMarkableReference;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.classic.ExecRuntime;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.ConnectionHolder;
import org.apache.hc.client5.http.io.ManagedHttpClientConnection;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * Ends a call of Apache's client.
 *
 * <p>Apache's cancel works once, and gives the lease back. A socket that the connect makes after
 * that, its first or one for the host's next address, can be neither cancelled nor closed. So
 * before the response, a stop marks the request, which keeps it from being sent, closes only the
 * socket of the moment, and relies on being repeated.
 */
final class ApacheCancel implements Cancel {
  private static final Field STEP = Internals.field(HttpUriRequestBase.class, "cancellableRef");

  /** What the call is waiting for. The mark means that it is cancelled. */
  private final AtomicMarkableReference<@Nullable Cancellable> step;

  @SuppressWarnings("unchecked")
  private ApacheCancel(HttpUriRequestBase request) {
    step =
        (AtomicMarkableReference<@Nullable Cancellable>)
            requireNonNull(Internals.read(STEP, request));
  }

  static @Nullable Cancel of(@Nullable Object request) {
    if (request instanceof HttpUriRequestBase standard) {
      return new ApacheCancel(standard);
    }
    return request instanceof Cancellable other ? other::cancel : null;
  }

  @Override
  public void run() {
    Cancellable current = mark();
    if (current != null) {
      current.cancel();
    }
  }

  @Override
  public void beforeResponse() {
    if (!(mark() instanceof ExecRuntime runtime)) {
      run();
    } else if (hasSocket(runtime)) {
      Socket socket = socketOf(runtime);
      if (socket == null || socket instanceof SSLSocket) { // whose own close would say goodbye
        run();
      } else {
        Closer.closeQuietly(socket);
      }
    }
  }

  private @Nullable Cancellable mark() {
    Cancellable current;
    do {
      current = step.getReference();
    } while (!step.attemptMark(current, true));
    return current;
  }

  private static boolean hasSocket(ExecRuntime runtime) {
    try {
      return runtime.isEndpointConnected();
    } catch (IllegalStateException justReleased) {
      return false;
    }
  }

  /** Null unless the lease is from Apache's own pool. */
  private static @Nullable Socket socketOf(ExecRuntime runtime) {
    return Internals.find(runtime, "endpointRef") instanceof AtomicReference<?> endpoint
            && endpoint.get() instanceof ConnectionHolder holder
            && holder.get() instanceof ManagedHttpClientConnection connection
        ? connection.getSocket()
        : null;
  }
}
