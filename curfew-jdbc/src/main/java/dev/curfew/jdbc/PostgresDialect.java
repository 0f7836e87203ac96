package dev.curfew.jdbc;

import java.lang.reflect.Field;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.PgResultSet;

/**
 * pgjdbc. Its {@code Statement.cancel()} fires once for each execution, misses fetches, and makes
 * the executing thread wait for it. Its {@code cancelQuery()} refuses a closed connection. The
 * cancel request beneath them has none of these faults.
 */
final class PostgresDialect extends Dialect {
  /** The shortest timeout after which pgjdbc gives up on a cancel, and returns as if it had not. */
  private static final long GIVEN_UP_NANOS = 1_000_000_000;

  private static final @Nullable Field STREAM = Library.field(QueryExecutorBase.class, "pgStream");
  private static final @Nullable Field ROWS = Library.field(PgResultSet.class, "rows");
  private static final @Nullable Field CURRENT_ROW = Library.field(PgResultSet.class, "currentRow");

  private final QueryExecutor executor;

  private PostgresDialect(BaseConnection connection) {
    super(connection);
    executor = connection.getQueryExecutor();
  }

  static @Nullable Dialect detect(Connection pooled) throws SQLException {
    return pooled.isWrapperFor(BaseConnection.class)
        ? new PostgresDialect(pooled.unwrap(BaseConnection.class))
        : null;
  }

  @Override
  void cancel(@Nullable Statement statement, Activity activity) throws SQLException {
    long start = System.nanoTime();
    executor.sendQueryCancel();
    if (System.nanoTime() - start >= GIVEN_UP_NANOS) {
      throw new SQLException("The server may not have received the cancel yet");
    }
  }

  @Override
  @Nullable Socket socket() throws IllegalAccessException {
    return STREAM == null ? null : ((PGStream) STREAM.get(executor)).getSocket();
  }

  @Override
  int rowsAtHand(ResultSet rows) throws SQLException, IllegalAccessException {
    if (ROWS == null || CURRENT_ROW == null || !rows.isWrapperFor(PgResultSet.class)) {
      return 0;
    }
    PgResultSet own = rows.unwrap(PgResultSet.class);
    return ROWS.get(own) instanceof List<?> held ? held.size() - 1 - CURRENT_ROW.getInt(own) : 0;
  }

  @Override
  boolean isBuffered(Statement statement, ResultSet rows) throws SQLException {
    return rows.getFetchSize() == 0;
  }

  @Override
  boolean preparesLocally() {
    return true;
  }

  /** The server answers the commit of a failed transaction with a rollback, and no error. */
  @Override
  boolean lostTransaction() {
    return executor.getTransactionState() == TransactionState.FAILED;
  }
}
