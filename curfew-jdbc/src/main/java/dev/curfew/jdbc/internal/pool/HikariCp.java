package dev.curfew.jdbc.internal.pool;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.spi.AdapterScope;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/**
 * HikariCP. It validates a connection that has been idle for half a second on the borrower's
 * thread, where nothing can stop it: against a frozen server, five seconds for each. Such a borrow
 * is made on another thread. Where it cannot be foreseen, every borrow from a quiet pool is.
 */
final class HikariCp extends Pool {
  private static final long BUSY_NANOS = 10_000_000;

  private final HikariDataSource pool;
  private final AtomicInteger borrowers = new AtomicInteger();
  private volatile long lastReturn = System.nanoTime() - BUSY_NANOS;

  private HikariCp(HikariDataSource pool) {
    this.pool = pool;
  }

  static Pool orDefault(DataSource target) {
    return target instanceof HikariDataSource pool ? new HikariCp(pool) : new Pool();
  }

  @Override
  public boolean mayBeLazy() {
    return false;
  }

  @Override
  Connection take(AdapterScope scope, SqlCall<Connection> source) throws SQLException {
    int ahead = borrowers.getAndIncrement();
    try {
      return mayValidate(ahead) && canUseAnotherThread()
          ? Borrowing.onAnotherThread(scope, source)
          : super.take(scope, source);
    } finally {
      borrowers.decrementAndGet();
    }
  }

  private boolean mayValidate(int borrowersAhead) {
    HikariPoolMXBean started = pool.getHikariPoolMXBean();
    if (started == null) {
      return false;
    } else if (HikariIdleTimes.canRead(started)) {
      return !HikariIdleTimes.nextAreFresh(started, borrowersAhead + 1);
    }
    return System.nanoTime() - lastReturn >= BUSY_NANOS && started.getIdleConnections() > 0;
  }

  private boolean canUseAnotherThread() {
    return pool.getClass() == HikariDataSource.class // a subclass may read thread-locals
        && pool.getLeakDetectionThreshold() == 0 // a leak report needs the borrower's stack
        && !Thread.currentThread().isInterrupted();
  }

  @Override
  public void onReturn() {
    lastReturn = System.nanoTime();
  }

  @Override
  void markBroken(Connection pooled) {
    super.markBroken(pooled); // a subclass may have wrapped the connection, which Hikari ignores
    pool.evictConnection(pooled);
  }
}
