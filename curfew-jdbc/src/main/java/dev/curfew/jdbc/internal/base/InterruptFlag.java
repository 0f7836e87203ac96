package dev.curfew.jdbc.internal.base;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The current thread's interrupt flag, as code other than Curfew may have set it. */
public final class InterruptFlag {
  private InterruptFlag() {}

  /** Whether the flag is set on a virtual thread, whose next wait on a socket would close it. */
  public static boolean wouldCloseASocket() {
    Thread thread = Thread.currentThread();
    return thread.isInterrupted() && thread.getClass().getName().equals("java.lang.VirtualThread");
  }

  /** Makes a call with the flag clear, since a driver that finds it set may lose its connection. */
  public static <T extends @Nullable Object> T clearDuring(SqlCall<T> call) throws SQLException {
    boolean interrupted = Thread.interrupted();
    try {
      return call.run();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
