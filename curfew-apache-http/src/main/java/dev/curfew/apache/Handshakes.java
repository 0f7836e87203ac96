package dev.curfew.apache;

import dev.curfew.http.internal.Support;
import java.lang.reflect.Field;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.ComplexFuture;
import org.apache.hc.core5.reactor.IOSession;
import org.jspecify.annotations.Nullable;

/**
 * Finds the socket of an asynchronous connect that is in its TLS handshake. Cancelling the connect
 * gives the lease back but leaves that socket open, and no public method leads to it.
 *
 * <p>A connect is a chain of futures, each depending on the next. The one for the TCP connect is
 * complete by then, and its value is the socket's session.
 */
final class Handshakes {
  private static final @Nullable Field DEPENDENCY = findDependency();

  private Handshakes() {}

  static boolean areInReach() {
    return DEPENDENCY != null;
  }

  static void warnIfOutOfReach() {
    if (!areInReach()) {
      Support.warn(
          "Curfew cannot reach the TLS handshakes of this Apache HttpCore. One that is stopped gives"
              + " its lease back, but its socket stays open until it times out.");
    }
  }

  /** Null until the TCP connect has succeeded. */
  static @Nullable IOSession sessionOf(Cancellable connect) {
    try {
      Object link = connect;
      while (link instanceof Future<?> future) {
        if (future.isDone()) {
          return future.get() instanceof IOSession session ? session : null;
        }
        link =
            DEPENDENCY != null && future instanceof ComplexFuture
                ? ((AtomicReference<?>) DEPENDENCY.get(future)).get()
                : null;
      }
      return null;
    } catch (ExecutionException | CancellationException connectFailed) {
      return null;
    } catch (IllegalAccessException | InterruptedException e) {
      throw new IllegalStateException("the field is accessible, and the future is done", e);
    }
  }

  private static @Nullable Field findDependency() {
    try {
      Field field = ComplexFuture.class.getDeclaredField("dependencyRef");
      return field.getType() == AtomicReference.class && field.trySetAccessible() ? field : null;
    } catch (NoSuchFieldException e) {
      return null;
    }
  }
}
