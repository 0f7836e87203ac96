package dev.curfew.jdbc.internal.driver;

import dev.curfew.spi.AdapterScope;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.sqlite.BusyHandler;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConnection;

/**
 * sqlite-jdbc. Its {@code cancel()} misses a wait for a lock, and goes on failing statements for as
 * long as any cursor is open. So SQLite is given a progress handler and a busy handler, which read
 * a flag.
 */
final class SqliteDialect extends Dialect {
  private static final int STEPS_BETWEEN_CHECKS = 1_000;
  private static final long BUSY_PAUSE_NANOS = 1_000_000;

  private volatile boolean cancelled;
  private boolean watchingProgress;
  private boolean lostTransaction;

  /** The connection's busy timeout while our handler stands in for it, and otherwise zero. */
  private int busyTimeout;

  private SqliteDialect(Connection connection) {
    super(connection);
  }

  static KnownDriver.Factory link() throws ReflectiveOperationException {
    Method database = SQLiteConnection.class.getMethod("getDatabase");
    var unused = database.getReturnType().getMethod("busy_timeout", int.class);
    unused = BusyHandler.class.getMethod("clearHandler", Connection.class);
    unused = ProgressHandler.class.getMethod("clearHandler", Connection.class);
    return SqliteDialect::new;
  }

  @Override
  public void before(AdapterScope scope, Activity activity) throws SQLException {
    if (!watchingProgress) {
      ProgressHandler.setHandler(connection(), STEPS_BETWEEN_CHECKS, new Progress());
      watchingProgress = true;
    }
    // Zero also stands for a busy handler of the user's, which stays.
    busyTimeout = activity != Activity.FETCH ? readBusyTimeout() : 0;
    if (busyTimeout > 0) {
      BusyHandler.setHandler(connection(), new Busy());
    }
  }

  @Override
  public void cancel(@Nullable Statement statement, Activity activity) {
    cancelled = true;
  }

  @Override
  public void after(boolean wasCancelled) throws SQLException {
    cancelled = false;
    if (busyTimeout > 0 && readBusyTimeout() == 0) { // else the statement has set its own
      BusyHandler.clearHandler(connection());
      ((SQLiteConnection) connection()).getDatabase().busy_timeout(busyTimeout);
    }
    busyTimeout = 0;
    if (wasCancelled && !connection().getAutoCommit()) {
      lostTransaction |= reopenTransaction();
    }
  }

  @Override
  public boolean lostTransaction(boolean statementWasStopped) {
    boolean lost = lostTransaction;
    lostTransaction = false;
    return lost;
  }

  @Override
  public void release() throws SQLException {
    if (watchingProgress && !connection().isClosed()) {
      ProgressHandler.clearHandler(connection());
    }
  }

  @Override
  public boolean isEmbedded() {
    return true;
  }

  /**
   * A cancelled write rolls the whole transaction back. The driver does not notice, and would
   * commit each later statement at once.
   */
  private boolean reopenTransaction() {
    try (Statement statement = connection().createStatement()) {
      statement.execute("begin");
      return true;
    } catch (SQLException stillInTransaction) {
      return false;
    }
  }

  /** The driver's own getter misses a timeout that was set in SQL. */
  private int readBusyTimeout() throws SQLException {
    try (Statement statement = connection().createStatement();
        ResultSet row = statement.executeQuery("pragma busy_timeout")) {
      return row.next() ? row.getInt(1) : 0;
    }
  }

  private final class Progress extends ProgressHandler {
    @Override
    protected int progress() {
      return cancelled && !isAutoCommitting() ? 1 : 0;
    }

    /**
     * In auto-commit mode the driver follows each statement with a begin and a commit, and ignores
     * their errors. A stop between them would leave every later write uncommitted.
     */
    private boolean isAutoCommitting() {
      return StackWalker.getInstance()
          .walk(frames -> frames.anyMatch(f -> f.getMethodName().equals("ensureAutoCommit")));
    }
  }

  private final class Busy extends BusyHandler {
    private long since;

    @Override
    protected int callback(int earlierCalls) {
      long now = System.nanoTime();
      since = earlierCalls == 0 ? now : since;
      if (cancelled || TimeUnit.NANOSECONDS.toMillis(now - since) >= busyTimeout) {
        return 0;
      }
      LockSupport.parkNanos(BUSY_PAUSE_NANOS);
      return 1;
    }
  }
}
