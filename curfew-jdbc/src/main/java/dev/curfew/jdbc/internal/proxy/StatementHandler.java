package dev.curfew.jdbc.internal.proxy;

import dev.curfew.Curfew;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.cancel.AfterStop;
import dev.curfew.jdbc.internal.driver.Activity;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A plain, prepared or callable statement. Most of its methods only set a field in the driver. */
final class StatementHandler extends WrapperHandler {
  final Statement statement;
  final Statement target;
  private final ConnectionHandler owner;
  private final @Nullable String prepared;
  private @Nullable CurfewResultSet lastResult;

  StatementHandler(
      ConnectionHandler owner, Statement target, Class<?> type, @Nullable String prepared) {
    super(target);
    this.prepared = prepared;
    this.owner = owner;
    this.target = target;
    this.statement = (Statement) newProxy(type);
  }

  @Override
  @Nullable Object handle(Method method, Object[] args, SqlCall<Object> forward)
      throws SQLException {
    return switch (method.getName()) {
      case "execute", "executeQuery", "executeUpdate", "executeLargeUpdate" ->
          execute(args == null ? prepared : (String) args[0], Activity.STATEMENT, forward);
      case "executeBatch", "executeLargeBatch" -> execute(prepared, Activity.BATCH, forward);
      case "getMoreResults" -> owner.guard.fetch(target, AfterStop.CANCEL, forward);
      case "getResultSet", "getGeneratedKeys", "getObject" -> wrap(owner.guard.finish(forward));
      case "getConnection" -> {
        forward.run(); // throws if the statement is closed
        yield owner.connection;
      }
      case "close" -> close();
      case "getWarnings",
          "getMetaData",
          "getParameterMetaData",
          "setObject",
          "setBlob",
          "setClob",
          "setNClob",
          "setAsciiStream",
          "setBinaryStream",
          "setCharacterStream",
          "setNCharacterStream" ->
          owner.guard.finish(forward);
      default -> forward.run();
    };
  }

  private @Nullable Object execute(@Nullable String sql, Activity activity, SqlCall<Object> forward)
      throws SQLException {
    // Wrapped inside, so that a stream which comes just too late is known, and is not drained.
    return owner.<@Nullable Object>send(target, sql, activity, () -> wrap(forward.run()));
  }

  private @Nullable Object close() throws SQLException {
    CurfewResultSet result = lastResult;
    if (result != null && result == owner.stream && !Curfew.current().isOutside()) {
      result.close();
    }
    if (result == owner.stream) {
      owner.stream = null;
    }
    return owner.guard.<@Nullable Void>openOrClose(SqlCall.of(target::close));
  }

  private @Nullable Object wrap(@Nullable Object value) throws SQLException {
    if (!(value instanceof ResultSet rows)) {
      return value;
    }
    if (lastResult == null || lastResult.rows != rows) {
      lastResult = new CurfewResultSet(owner, this, rows);
    }
    return lastResult;
  }
}
