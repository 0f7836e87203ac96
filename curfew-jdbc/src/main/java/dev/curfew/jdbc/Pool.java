package dev.curfew.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** What Curfew knows of the data source beneath it. This class is the default for any. */
class Pool {
  private static final boolean HIKARI = Library.isPresent("com.zaxxer.hikari.HikariDataSource");
  private static final String AGROAL_CONNECTION = "io.agroal.pool.wrapper.ConnectionWrapper";

  static Pool of(DataSource target) {
    return HIKARI ? Hikari.of(target) : new Pool();
  }

  /** Whether a connection may be a stand-in, which fetches the real one when it is first needed. */
  boolean mayBeLazy() {
    return true;
  }

  /** Whether a borrow may now block on the network, and is safe to make on another thread. */
  boolean prefersAnotherThread() {
    return false;
  }

  /** Notes that a healthy connection has come back. */
  void onReturn() {}

  /** Keeps the pool from lending a connection again, once the driver's own has been closed. */
  void evict(Connection pooled) {
    try {
      if (pooled.getClass().getName().equals(AGROAL_CONNECTION)) {
        // Unless it has been told which errors are fatal, Agroal lends a closed one for ever.
        Object handler = Library.call(pooled, AGROAL_CONNECTION, "getHandler");
        Library.call(handler, "io.agroal.pool.ConnectionHandler", "setFlushOnly");
      }
      pooled.createStatement().close();
    } catch (SQLException | ReflectiveOperationException expected) {
      // JDBC has no way to evict, but pools drop a connection that they have seen fail like this.
    }
  }

  /**
   * Gives back a connection that has been evicted. DBCP, and Tomcat's copy of it, open the next one
   * at once on the same thread, which would keep the caller waiting for the server that just
   * failed.
   */
  final void closeEvicted(Connection pooled) {
    if (pooled.getClass().getName().contains(".dbcp2.")) {
      // It holds a place in the pool until it is done, so the pool's size bounds these threads.
      Thread closer = new Thread(null, () -> closeQuietly(pooled), "curfew-jdbc-close", 0, false);
      closer.setDaemon(true);
      closer.start();
    } else {
      closeQuietly(pooled);
    }
  }

  private static void closeQuietly(Connection broken) {
    try {
      broken.close();
    } catch (SQLException expected) {
      // Its caller has had the error that matters.
    }
  }
}
