package dev.curfew.jdbc;

import java.lang.reflect.Method;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * MySQL Connector/J. Its {@code Statement.cancel()} does nothing once {@code execute} has returned,
 * so a fetch, or a query whose socket is gone, gets a {@code KILL QUERY} from here. The driver has
 * no module name to compile against, hence the reflection.
 */
final class MySqlDialect extends Dialect {
  private static final @Nullable Class<?> CONNECTION = Library.find("com.mysql.cj.MysqlConnection");

  private MySqlDialect(Connection connection) {
    super(connection);
  }

  static @Nullable Dialect detect(Connection pooled) throws SQLException {
    return CONNECTION != null && pooled.isWrapperFor(CONNECTION)
        ? new MySqlDialect((Connection) pooled.unwrap(CONNECTION))
        : null;
  }

  @Override
  void cancel(@Nullable Statement statement, Activity activity) throws SQLException {
    if (statement == null || activity == Activity.FETCH) {
      killQuery();
    } else {
      statement.cancel(); // unlike a bare KILL, it also ends the driver's loop over a batch
    }
  }

  private void killQuery() throws SQLException {
    try {
      Object session = session();
      Object host = Library.call(session, "com.mysql.cj.Session", "getHostInfo");
      long id = (Long) Library.call(session, "com.mysql.cj.Session", "getThreadId");
      Method connect =
          Class.forName("com.mysql.cj.jdbc.ConnectionImpl")
              .getMethod("getInstance", Class.forName("com.mysql.cj.conf.HostInfo"));
      try (Connection other = (Connection) Library.invoke(connect, null, host);
          Statement kill = other.createStatement()) {
        kill.execute("KILL QUERY " + id);
      }
    } catch (ReflectiveOperationException e) {
      throw new SQLException("This version of MySQL Connector/J cannot cancel a fetch", e);
    }
  }

  @Override
  Socket socket() throws ReflectiveOperationException, SQLException {
    Object protocol = Library.call(session(), "com.mysql.cj.NativeSession", "getProtocol");
    Object link = Library.call(protocol, "com.mysql.cj.protocol.Protocol", "getSocketConnection");
    return (Socket) Library.call(link, "com.mysql.cj.protocol.SocketConnection", "getMysqlSocket");
  }

  private Object session() throws ReflectiveOperationException, SQLException {
    return Library.call(connection, "com.mysql.cj.MysqlConnection", "getSession");
  }

  @Override
  boolean isBuffered(Statement statement, ResultSet rows) throws SQLException {
    return statement.getFetchSize() == 0;
  }

  @Override
  boolean drainsOnClose() {
    return true;
  }
}
