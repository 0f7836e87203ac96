package dev.curfew.jdbc.internal.pool;

import dev.curfew.jdbc.internal.base.Reflection;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.spi.AdapterScope;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What Curfew knows of the data source beneath it. This class is the default for any. */
public class Pool {
  private static final boolean HIKARI = Reflection.isPresent("com.zaxxer.hikari.HikariDataSource");
  private static final String AGROAL_CONNECTION = "io.agroal.pool.wrapper.ConnectionWrapper";
  private static final @Nullable Agroal AGROAL = Agroal.link();

  Pool() {}

  public static Pool of(DataSource target) {
    return HIKARI ? HikariCp.orDefault(target) : new Pool();
  }

  /** What a stop cannot do with the pools on the class path, as sentences. */
  public static List<String> gaps() {
    return AGROAL == null && Reflection.isPresent(AGROAL_CONNECTION)
        ? List.of("Agroal lacks what Curfew needs to evict a connection. Turn on its validation.")
        : List.of();
  }

  /** Whether a connection may be a stand-in, which fetches the real one when it is first needed. */
  public boolean mayBeLazy() {
    return true;
  }

  /** Waits for a connection under a scope. */
  Connection take(AdapterScope scope, SqlCall<Connection> source) throws SQLException {
    return Borrowing.onThisThread(scope, source);
  }

  /** Notes that a healthy connection has come back. */
  public void onReturn() {}

  /**
   * Gives back a connection whose driver's own has been closed, never to be lent again. DBCP, and
   * Tomcat's copy of it, open the next one at once on the same thread, which would keep the caller
   * waiting for the server that just failed.
   */
  public final void evict(Connection pooled) {
    markBroken(pooled);
    if (pooled.getClass().getName().contains(".dbcp2.")) {
      // It holds a place in the pool until it is done, so the pool's size bounds these threads.
      Thread closer = new Thread(null, () -> closeQuietly(pooled), "curfew-jdbc-close", 0, false);
      closer.setDaemon(true);
      closer.start();
    } else if (!isAgroal(pooled)) {
      closeQuietly(pooled);
    }
  }

  /**
   * The application has closed an evicted connection. Agroal gets it back only now, since it calls
   * {@code cancel()} on each statement that is still open, which waits for the server.
   */
  public final void onEvictedClosed(Connection pooled) {
    if (isAgroal(pooled)) {
      closeQuietly(pooled);
    }
  }

  private static boolean isAgroal(Connection pooled) {
    return pooled.getClass().getName().equals(AGROAL_CONNECTION);
  }

  void markBroken(Connection pooled) {
    try {
      if (AGROAL != null && isAgroal(pooled)) {
        Reflection.invoke(AGROAL.flush, Reflection.invoke(AGROAL.handler, pooled));
      }
      pooled.createStatement().close();
    } catch (SQLException expected) {
      // JDBC has no way to evict, but pools drop a connection that they have seen fail like this.
    }
  }

  private static void closeQuietly(Connection broken) {
    try {
      broken.close();
    } catch (SQLException expected) {
      // Its caller has had the error that matters.
    }
  }

  /** Unless it has been told which errors are fatal, Agroal lends a closed connection for ever. */
  private record Agroal(Method handler, Method flush) {
    static @Nullable Agroal link() {
      try {
        Method handler = Reflection.type(AGROAL_CONNECTION).getMethod("getHandler");
        return new Agroal(handler, handler.getReturnType().getMethod("setFlushOnly"));
      } catch (ReflectiveOperationException | LinkageError absent) {
        return null;
      }
    }
  }
}
