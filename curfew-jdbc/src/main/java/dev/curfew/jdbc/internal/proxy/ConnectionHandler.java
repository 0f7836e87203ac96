package dev.curfew.jdbc.internal.proxy;

import dev.curfew.Discardable;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.base.Stops;
import dev.curfew.jdbc.internal.cancel.ConnectionGuard;
import dev.curfew.jdbc.internal.cancel.Transaction;
import dev.curfew.jdbc.internal.driver.Activity;
import dev.curfew.jdbc.internal.pool.Pool;
import dev.curfew.spi.AdapterScope;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A borrowed connection. Any of its methods may reach the server, so none is left unguarded. */
final class ConnectionHandler extends WrapperHandler {
  final Connection connection;
  final ConnectionGuard guard;
  private final Transaction transaction;

  /** An unfinished result that closing would drain. Such drivers allow one at a time. */
  @Nullable CurfewResultSet stream;

  /** The scope that last took the driver's own connection, as for a {@code COPY}. */
  private @Nullable AdapterScope unwrappedIn;

  /** Whether that was before the scope's stop, and nothing has been repaired since. */
  private boolean mayNeedRepair;

  ConnectionHandler(AdapterScope borrower, Pool pool, Connection pooled, Duration commitTime) {
    super(pooled);
    guard = new ConnectionGuard(borrower, pool, pooled);
    transaction = new Transaction(pooled, guard, commitTime);
    connection = (Connection) newProxy(Connection.class, Discardable.class);
  }

  @Override
  void onUnwrap() throws SQLException {
    transaction.onUnwrap();
    AdapterScope scope = AdapterScope.current();
    if (!scope.isOutside()) {
      unwrappedIn = scope;
      mayNeedRepair |= scope.stop() == null;
    }
  }

  @Override
  @Nullable Object handle(Method method, Object[] args, SqlCall<Object> forward)
      throws SQLException {
    String name = method.getName();
    if (name.equals("abort") || name.equals("isClosed")) {
      return forward.run();
    } else if (name.equals("close")) {
      close();
      return null;
    }
    repairIfStopped();
    switch (name) {
      case "createStatement", "prepareStatement", "prepareCall" -> {
        String sql = args != null && args[0] instanceof String text ? text : null;
        Statement statement = (Statement) open(forward);
        return new StatementHandler(this, statement, method.getReturnType(), sql).statement;
      }
      case "getMetaData" -> {
        return new MetaDataHandler(this, (DatabaseMetaData) open(forward)).metaData;
      }
      case "commit" -> {
        closeStreamIfStopped();
        transaction.commit();
      }
      case "setAutoCommit" -> {
        closeStreamIfStopped();
        transaction.setAutoCommit((Boolean) args[0]);
      }
      case "rollback" -> {
        closeStreamIfStopped();
        if (method.getParameterCount() == 0) {
          transaction.rollback();
        } else {
          guard.finish(forward);
          guard.onRollbackToSavepoint();
        }
      }
      case "setReadOnly" -> {
        guard.finish(forward);
        transaction.onReadOnly((Boolean) args[0]);
      }
      default -> {
        return guard.finish(forward);
      }
    }
    return null;
  }

  /** Sends a statement. Its cancel may also hit the stream that is still arriving. */
  <T extends @Nullable Object> T send(
      @Nullable Statement statement, @Nullable String sql, Activity activity, SqlCall<T> call)
      throws SQLException {
    repairIfStopped();
    if (stream != null && stream.wasLeftOpenByAStop()) {
      abandon(stream); // or an unlock in a finally would wait for all of its rows
    }
    return guard.stoppable(
        statement,
        activity,
        () -> {
          guard.dialect().findSession(statement);
          if (stream != null && !AdapterScope.current().isOutside()) {
            stream.makeWay();
          }
          return transaction.send(sql, activity, call);
        });
  }

  private Object open(SqlCall<Object> forward) throws SQLException {
    return guard.openOrClose(
        () -> {
          Object opened = forward.run();
          guard.detectDialect();
          return opened;
        });
  }

  private void repairIfStopped() throws SQLException {
    if (mayNeedRepair && unwrappedIn != null && Stops.cutShort(unwrappedIn)) {
      mayNeedRepair = false;
      closeStreamIfStopped();
      guard.repair(unwrappedIn);
    }
  }

  private void closeStreamIfStopped() throws SQLException {
    if (stream != null && (stream.wasLeftOpenByAStop() || AdapterScope.current().stop() != null)) {
      abandon(stream);
    }
  }

  private static void abandon(CurfewResultSet unread) throws SQLException {
    unread.abandon(new SQLException("The curfew that it was read under has stopped"));
  }

  private void close() throws SQLException {
    try {
      if (stream != null && (stream.wasLeftOpenByAStop() || !AdapterScope.current().isOutside())) {
        stream.close();
      }
      if (unwrappedIn != null) {
        guard.repair(unwrappedIn);
      }
      transaction.rollbackIfAbandoned();
    } finally {
      guard.close();
    }
  }
}
