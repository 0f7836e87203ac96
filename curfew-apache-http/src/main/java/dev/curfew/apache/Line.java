package dev.curfew.apache;

import java.net.Socket;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.classic.ExecRuntime;
import org.apache.hc.client5.http.impl.ConnectionHolder;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.client5.http.io.ManagedHttpClientConnection;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.io.Closer;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * The lease and the connection of a {@link BlockingCall}, and how a stop takes them away.
 *
 * <p>Apache's cancel works once, and gives the lease back. A socket that the connect makes after
 * that, its first or one for the host's next address, can be neither cancelled nor closed. So while
 * the line is opening, a stop closes only the socket of the moment, and relies on being repeated.
 */
final class Line implements CancellableDependency {
  // Guarded by this.
  private @Nullable Cancellable step;
  private @Nullable LeaseRequest lease;
  private boolean opening;
  private boolean cancelled;

  /** Apache names the request for a lease, and then the runtime that holds it. */
  @Override
  public void setDependency(Cancellable next) {
    synchronized (this) {
      step = next;
      if (next instanceof LeaseRequest request) {
        lease = request;
      }
      if (!cancelled) {
        return;
      }
    }
    next.cancel();
  }

  /** True from the start of a hop until its request is sent. */
  synchronized void setOpening(boolean opening) {
    this.opening = opening;
  }

  @Override
  public synchronized boolean isCancelled() {
    return cancelled;
  }

  /** Apache's own cancel. */
  @Override
  public boolean cancel() {
    Cancellable current;
    synchronized (this) {
      cancelled = true;
      current = step;
    }
    return current == null || current.cancel();
  }

  void stop() {
    ExecRuntime connecting;
    synchronized (this) {
      cancelled = true;
      connecting = opening && step instanceof ExecRuntime runtime ? runtime : null;
    }
    if (connecting == null) {
      cancel();
    } else if (hasSocket(connecting)) {
      Socket socket = socket();
      if (socket == null || socket instanceof SSLSocket) { // whose own close would say goodbye
        cancel();
      } else {
        Closer.closeQuietly(socket);
      }
    }
  }

  private static boolean hasSocket(ExecRuntime runtime) {
    try {
      return runtime.isEndpointConnected();
    } catch (IllegalStateException justReleased) {
      return false;
    }
  }

  /** Null unless the lease is from Apache's pool, which gives the same answer when asked again. */
  private @Nullable Socket socket() {
    LeaseRequest granted;
    synchronized (this) {
      granted = lease;
    }
    try {
      return granted != null
              && granted.getClass().getEnclosingClass() == PoolingHttpClientConnectionManager.class
              && granted.get(Timeout.ONE_MILLISECOND) instanceof ConnectionHolder holder
              && holder.get() instanceof ManagedHttpClientConnection connection
          ? connection.getSocket()
          : null;
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      throw new IllegalStateException("a lease that has been granted does not wait", e);
    }
  }
}
