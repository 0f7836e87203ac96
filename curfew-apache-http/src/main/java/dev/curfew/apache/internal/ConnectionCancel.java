package dev.curfew.apache.internal;

import dev.curfew.http.internal.Support;
import java.lang.reflect.Method;
import java.net.Socket;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.classic.ExecRuntime;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.client5.http.io.ManagedHttpClientConnection;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.io.Closer;
import org.apache.hc.core5.pool.PoolEntry;
import org.apache.hc.core5.util.Timeout;
import org.apache.hc.core5.util.VersionInfo;
import org.jspecify.annotations.Nullable;

/**
 * Takes the lease and the connection away from one call of the blocking client, which tells it of
 * each as it gets them.
 *
 * <p>Apache's own cancel works once, and gives the lease back. If the call is still connecting, it
 * then makes a socket, its first or one for the host's next address, that nothing can close. So
 * until it has connected, a stop closes only the current socket, and must be repeated.
 */
public final class ConnectionCancel implements CancellableDependency {
  /** No public method leads from a lease to its socket. Null if this version has no such method. */
  private static final @Nullable Method POOL_ENTRY = findPoolEntry();

  // Guarded by this.
  private @Nullable Cancellable step;
  private @Nullable LeaseRequest lease;
  private boolean cancelled;

  /** Links what a stop needs. Returns what is not covered in this version, and logs it, or null. */
  public static @Nullable String checkApache() {
    VersionInfo version =
        VersionInfo.loadVersionInfo("org.apache.hc.client5", ExecRuntime.class.getClassLoader());
    String outOfRange =
        Support.checkVersion(
            "Apache HttpClient", version == null ? null : version.getRelease(), "5.3", "6");
    return outOfRange != null || POOL_ENTRY != null
        ? outOfRange
        : Support.warn(
            "Curfew cannot reach the sockets of this Apache HttpClient's pool. A connect that is"
                + " stopped may go on to the host's next address, until its connect timeout.");
  }

  /** Apache gives the request for a lease, and then the runtime that holds the lease. */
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

  @Override
  public synchronized boolean isCancelled() {
    return cancelled;
  }

  /** Apache's own cancel, which is right once the response has come. */
  @Override
  public boolean cancel() {
    Cancellable current;
    synchronized (this) {
      cancelled = true;
      current = step;
    }
    return current == null || current.cancel();
  }

  /** The cancel for a call that has no response yet. Repeat it until the call returns. */
  public void cancelBeforeResponse() {
    Cancellable current;
    LeaseRequest granted;
    synchronized (this) {
      cancelled = true;
      current = step;
      granted = lease;
    }
    if (!(current instanceof ExecRuntime runtime)) {
      cancel();
    } else if (hasSocket(runtime)) {
      Socket socket = connectingSocket(granted);
      if (socket == null) {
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

  /**
   * Null once the connect is over. From then on the connection may be back in the pool at any
   * moment, and only Apache's cancel knows whether it is still this call's.
   */
  private static @Nullable Socket connectingSocket(@Nullable LeaseRequest granted) {
    ManagedHttpClientConnection connection = connectionOf(granted);
    if (connection == null || connection.getSocket() instanceof SSLSocket) {
      return null;
    }
    EndpointDetails used = connection.getEndpointDetails();
    return used != null && used.getRequestCount() > 0 ? null : connection.getSocket();
  }

  /** Null unless the lease is from Apache's pool, which gives the same answer when asked again. */
  private static @Nullable ManagedHttpClientConnection connectionOf(
      @Nullable LeaseRequest granted) {
    if (POOL_ENTRY == null
        || granted == null
        || granted.getClass().getEnclosingClass() != PoolingHttpClientConnectionManager.class) {
      return null;
    }
    try {
      return POOL_ENTRY.invoke(granted.get(Timeout.ONE_MILLISECOND))
                  instanceof PoolEntry<?, ?> entry
              && entry.getConnection() instanceof ManagedHttpClientConnection connection
          ? connection
          : null;
    } catch (ReflectiveOperationException | ExecutionException | TimeoutException leaseIsGone) {
      return null;
    } catch (InterruptedException e) {
      throw new IllegalStateException("a lease that has been granted does not wait", e);
    }
  }

  private static @Nullable Method findPoolEntry() {
    Class<?> pool = PoolingHttpClientConnectionManager.class;
    try {
      Method method =
          Class.forName(
                  pool.getName() + "$InternalConnectionEndpoint", false, pool.getClassLoader())
              .getDeclaredMethod("getPoolEntry");
      return method.trySetAccessible() ? method : null;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
