package dev.curfew.jdbc.internal.proxy;

import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.driver.Activity;
import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A connection's metadata. The methods that return rows run queries, and so can be stopped. */
final class MetaDataHandler extends WrapperHandler {
  final DatabaseMetaData metaData;
  private final ConnectionHandler owner;

  MetaDataHandler(ConnectionHandler owner, DatabaseMetaData target) {
    super(target);
    this.owner = owner;
    this.metaData = (DatabaseMetaData) newProxy(DatabaseMetaData.class);
  }

  @Override
  @Nullable Object handle(Method method, Object[] args, SqlCall<Object> forward)
      throws SQLException {
    if (method.getName().equals("getConnection")) {
      return owner.connection;
    } else if (method.getReturnType() != ResultSet.class) {
      return owner.guard.finish(forward);
    }
    ResultSet rows = (ResultSet) owner.send(null, "select", Activity.STATEMENT, forward);
    return rows == null ? null : CurfewResultSet.madeByDriver(owner, rows);
  }
}
