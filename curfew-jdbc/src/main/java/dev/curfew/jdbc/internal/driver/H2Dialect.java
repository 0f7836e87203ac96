package dev.curfew.jdbc.internal.driver;

import dev.curfew.jdbc.internal.base.Reflection;
import dev.curfew.spi.AdapterScope;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import org.h2.api.ErrorCode;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbc.JdbcResultSet;
import org.h2.result.ResultInterface;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Embedded H2. No cancel reaches a lock wait, so the session's lock timeout is cut to the deadline
 * for each execution. On a file, an interrupt in mid-read closes the database for everyone.
 *
 * <p>H2 keeps a cancel until some row notices it. {@code Statement.cancel()} leaves it on a cached
 * command, where it fails a later use of the same SQL. The session's cancel can be taken back.
 */
final class H2Dialect extends Dialect {
  private static final int UNCHANGED = -1;
  private static final Set<Integer> MAY_HOLD_A_LOB =
      Set.of(Value.BLOB, Value.CLOB, Value.ARRAY, Value.ROW, Value.NULL, Value.UNKNOWN);

  private final SessionLocal session;
  private final boolean onFile;
  private volatile boolean cancelled;
  private int usualLockTimeout;
  private volatile int shortLockTimeout = UNCHANGED;

  private H2Dialect(Connection connection, SessionLocal session) {
    super(connection);
    this.session = session;
    this.onFile = session.getDatabase().isPersistent();
  }

  static KnownDriver.Factory link() throws ReflectiveOperationException {
    Reflection.require(JdbcConnection.class, "getSession");
    Reflection.require(SessionLocal.class, "cancel", "getLockTimeout", "getQueryTimeout");
    Reflection.require(JdbcResultSet.class, "getResult");
    Reflection.require(ResultInterface.class, "isLazy", "needToClose", "getVisibleColumnCount");
    return H2Dialect::of;
  }

  private static Dialect of(Connection connection) {
    JdbcConnection driver = (JdbcConnection) connection;
    return driver.getSession() instanceof SessionLocal local
        ? new H2Dialect(driver, local)
        : new H2ServerDialect(driver);
  }

  @Override
  public void before(AdapterScope scope, Activity activity) {
    usualLockTimeout = session.getLockTimeout();
    Duration left = activity != Activity.FETCH ? scope.timeLeft().orElse(null) : null;
    // H2 rounds down, and must not give up before the deadline.
    if (left != null && left.toMillis() + 2 < usualLockTimeout) {
      shortenLockTimeout((int) left.toMillis() + 2);
    }
  }

  @Override
  public void cancel(@Nullable Statement statement, Activity activity) {
    shortenLockTimeout(1); // for any further lock, as in a batch
    cancelled = true;
    session.cancel();
  }

  @Override
  public boolean gaveUpAtTheDeadline(SQLException error) {
    return error.getErrorCode() == ErrorCode.LOCK_TIMEOUT_1
        && shortLockTimeout != UNCHANGED
        && !cancelled;
  }

  /** The causes of a lock timeout quote the row and its key. */
  @Override
  public SQLException withoutValues(SQLException error) {
    return error.getErrorCode() == ErrorCode.LOCK_TIMEOUT_1
        ? new SQLTimeoutException(error.getMessage(), error.getSQLState(), error.getErrorCode())
        : error;
  }

  @Override
  public void after(boolean wasCancelled) {
    if (cancelled) {
      cancelled = false;
      session.setQueryTimeout(session.getQueryTimeout()); // clears the cancel
    }
    if (shortLockTimeout != UNCHANGED) {
      if (session.getLockTimeout() == shortLockTimeout) { // else the statement has set its own
        session.setLockTimeout(usualLockTimeout);
      }
      shortLockTimeout = UNCHANGED;
    }
  }

  @Override
  public boolean lostTransaction(boolean statementWasStopped) {
    return false;
  }

  @Override
  public boolean isEmbedded() {
    return true;
  }

  /** On a file, a large result is kept in a temporary one, and then needs closing. */
  @Override
  public boolean isBuffered(Statement statement, ResultSet rows) throws SQLException {
    ResultInterface result = rows.unwrap(JdbcResultSet.class).getResult();
    return !result.isLazy() && !result.needToClose();
  }

  /** A row holds all of its values but the large objects. */
  @Override
  public Lazy lazyParts(ResultSet rows) throws SQLException {
    if (!onFile) {
      return Lazy.NOTHING;
    }
    ResultInterface result = rows.unwrap(JdbcResultSet.class).getResult();
    for (int i = 0; i < result.getVisibleColumnCount(); i++) {
      if (MAY_HOLD_A_LOB.contains(result.getColumnType(i).getValueType())) {
        return Lazy.COLUMNS;
      }
    }
    return Lazy.NOTHING;
  }

  private void shortenLockTimeout(int millis) {
    shortLockTimeout = millis;
    session.setLockTimeout(millis);
  }
}
