package dev.curfew.jdbc.internal.driver;

import dev.curfew.jdbc.internal.base.Reflection;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Oid;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.core.TransactionState;
import org.postgresql.core.v3.QueryExecutorImpl;
import org.postgresql.jdbc.PgResultSet;

/**
 * pgjdbc. Its {@code Statement.cancel()} fires once for each execution, misses fetches, and makes
 * the executing thread wait for it. Its {@code cancelQuery()} refuses a closed connection. The
 * cancel request beneath them has none of these faults. It carries the session's secret key, so a
 * server other than the right one ignores it.
 */
final class PostgresDialect extends Dialect {
  /** The shortest timeout after which pgjdbc gives up on a cancel, and returns as if it had not. */
  private static final long GIVEN_UP_NANOS = 1_000_000_000;

  private static final @Nullable Field STREAM =
      Reflection.field(QueryExecutorBase.class, "pgStream");
  private static final @Nullable Field OPEN_COPY =
      Reflection.field(QueryExecutorImpl.class, "lockedFor");

  private final QueryExecutor executor;

  private PostgresDialect(Connection connection) {
    super(connection);
    executor = ((BaseConnection) connection).getQueryExecutor();
  }

  static KnownDriver.Factory link(Consumer<String> gaps) throws ReflectiveOperationException {
    Reflection.require(BaseConnection.class, "getQueryExecutor");
    Reflection.require(QueryExecutor.class, "sendQueryCancel", "getTransactionState");
    Reflection.require(PGStream.class, "getSocket");
    var unused = PgResultSet.class.getMethod("getColumnOID", int.class);
    if (STREAM == null) {
      gaps.accept("hides its socket, so a write that is blocked over TLS cannot be ended.");
    }
    if (OPEN_COPY == null) {
      gaps.accept("hides its COPY operations, so one that a stop leaves open is not ended.");
    }
    return PostgresDialect::new;
  }

  @Override
  public void cancel(@Nullable Statement statement, Activity activity) throws SQLException {
    long start = System.nanoTime();
    executor.sendQueryCancel();
    if (System.nanoTime() - start >= GIVEN_UP_NANOS) {
      throw new SQLException("The server may not have received the cancel yet");
    }
  }

  @Override
  public void abort() throws SQLException {
    if (STREAM != null && Reflection.read(STREAM, executor) instanceof PGStream stream) {
      disableLinger(stream.getSocket());
    }
    super.abort();
  }

  /** While a COPY is open, every other call waits for it, and not even an abort ends that wait. */
  @Override
  public void endOpenTransfer() throws SQLException {
    Object copy =
        OPEN_COPY != null && executor instanceof QueryExecutorImpl
            ? Reflection.read(OPEN_COPY, executor)
            : null;
    if (copy instanceof CopyOut out) {
      out.cancelCopy();
      throw new SQLException("The rows of a cancelled COPY are still on their way");
    } else if (copy instanceof CopyIn in) {
      in.cancelCopy();
    }
  }

  /** The server answers the commit of a failed transaction with a rollback, and no error. */
  @Override
  public boolean lostTransaction(boolean statementWasStopped) {
    return executor.getTransactionState() == TransactionState.FAILED;
  }

  @Override
  public boolean preparesLocally() {
    return true;
  }

  @Override
  public boolean isBuffered(Statement statement, ResultSet rows) throws SQLException {
    return rows.getFetchSize() == 0;
  }

  /** For a column that names a cursor, {@code getObject} fetches all of that cursor's rows. */
  @Override
  public Lazy lazyParts(ResultSet rows) throws SQLException {
    if (rows.isWrapperFor(PgResultSet.class)) {
      PgResultSet own = rows.unwrap(PgResultSet.class);
      for (int column = own.getMetaData().getColumnCount(); column > 0; column--) {
        if (own.getColumnOID(column) == Oid.REF_CURSOR) {
          return Lazy.COLUMNS;
        }
      }
    }
    return Lazy.LARGE_OBJECTS;
  }
}
