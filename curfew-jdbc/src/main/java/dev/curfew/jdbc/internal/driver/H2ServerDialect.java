package dev.curfew.jdbc.internal.driver;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * H2 over TCP. A cancel that no row has noticed stays on the server's cached command, where it
 * fails a later use of the same SQL. Setting the schema empties that cache.
 */
final class H2ServerDialect extends Dialect {
  H2ServerDialect(Connection connection) {
    super(connection);
  }

  @Override
  public void after(boolean cancelled) throws SQLException {
    if (cancelled) {
      connection().setSchema(connection().getSchema());
    }
  }

  @Override
  public boolean lostTransaction(boolean statementWasStopped) {
    return false;
  }
}
