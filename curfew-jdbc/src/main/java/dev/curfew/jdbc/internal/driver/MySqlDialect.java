package dev.curfew.jdbc.internal.driver;

import static dev.curfew.jdbc.internal.base.Reflection.invoke;

import dev.curfew.jdbc.internal.base.Reflection;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * MySQL Connector/J. With a multi-host URL, every call on a connection or statement takes a lock
 * that the running query holds, {@code cancel} and {@code abort} included. So the connection's own
 * thread notes the session beneath them, and the other threads use only that.
 */
final class MySqlDialect extends KillQueryDialect {
  private final Api api;
  private volatile Object session;
  private volatile @Nullable Object query;

  private MySqlDialect(Connection connection, Api api) throws SQLException {
    super(connection);
    this.api = api;
    this.session = invoke(api.sessionOfConnection, connection);
  }

  static KnownDriver.Factory link() throws ReflectiveOperationException {
    Api api = new Api();
    return connection -> new MySqlDialect(connection, api);
  }

  @Override
  public void findSession(@Nullable Statement statement) throws SQLException {
    query = query(statement);
    session = session(statement);
    super.findSession(statement);
  }

  private @Nullable Object query(@Nullable Statement statement) throws SQLException {
    return statement != null && !statement.isClosed() && statement.isWrapperFor(api.statement)
        ? invoke(api.query, statement.unwrap(api.statement))
        : null;
  }

  @Override
  Object session(@Nullable Statement statement) throws SQLException {
    Object own = statement == null ? null : query;
    return own == null
        ? invoke(api.sessionOfConnection, connection())
        : invoke(api.sessionOfQuery, own);
  }

  @Override
  long id(Object session) throws SQLException {
    return (Long) invoke(api.id, session);
  }

  @Override
  KillTarget.Login login(Object session) throws SQLException {
    Api driver = api;
    Object host = invoke(api.host, session);
    Socket socket = api.socket(session);
    InetAddress address = socket == null ? null : socket.getInetAddress();
    return byAddress -> driver.connect(host, byAddress ? address : null);
  }

  @Override
  void abandonBatch() throws SQLException {
    Object running = query;
    if (running != null) {
      invoke(api.setCancelStatus, running, api.cancelled);
    }
  }

  @Override
  public void abort() throws SQLException {
    disableLinger(api.socket(session));
    invoke(api.forceClose, session);
  }

  /**
   * If an error ends the draining in {@code close()}, version 8 refuses every later statement. If
   * it ends a {@code next()}, the close that follows repairs that.
   */
  @Override
  public void closeStream(Statement statement, ResultSet rows) throws SQLException {
    try (rows) {
      boolean more = !rows.isClosed() && statement.getFetchSize() == Integer.MIN_VALUE;
      while (more) {
        more = rows.next();
      }
    }
  }

  /** The driver has no module name to compile against, hence the reflection. */
  private static final class Api {
    final Class<?> statement = type("jdbc.JdbcStatement");
    final Method query = statement.getMethod("getQuery");
    final Method sessionOfQuery = type("Query").getMethod("getSession");
    final Method sessionOfConnection = type("MysqlConnection").getMethod("getSession");
    final Method id = type("Session").getMethod("getThreadId");
    final Method host = type("Session").getMethod("getHostInfo");
    final Method forceClose = type("Session").getMethod("forceClose");
    final Method setCancelStatus =
        type("Query").getMethod("setCancelStatus", type("Query$CancelStatus"));
    final Object cancelled = type("Query$CancelStatus").getField("CANCELED_BY_USER").get(null);

    private final Method protocol = type("NativeSession").getMethod("getProtocol");
    private final Method link = type("protocol.Protocol").getMethod("getSocketConnection");
    private final Method socket = type("protocol.SocketConnection").getMethod("getMysqlSocket");

    private final Class<?> hostInfo = type("conf.HostInfo");
    private final Method name = hostInfo.getMethod("getHost");
    private final Method port = hostInfo.getMethod("getPort");
    private final Method user = hostInfo.getMethod("getUser");
    private final Method password = hostInfo.getMethod("getPassword");
    private final Method properties = hostInfo.getMethod("getHostProperties");
    private final Method connect = type("jdbc.ConnectionImpl").getMethod("getInstance", hostInfo);
    private final Constructor<?> newHostInfo =
        hostInfo.getConstructor(
            type("conf.DatabaseUrlContainer"),
            String.class,
            int.class,
            String.class,
            String.class,
            Map.class);

    Api() throws ReflectiveOperationException {}

    private static Class<?> type(String name) throws ClassNotFoundException {
      return Reflection.type("com.mysql.cj." + name);
    }

    /** Null once the session is closed. */
    @Nullable Socket socket(Object session) throws SQLException {
      Object open = invoke(protocol, session);
      return open == null ? null : (Socket) invoke(socket, invoke(link, open));
    }

    Connection connect(Object host, @Nullable InetAddress address) throws SQLException {
      Map<Object, Object> settings = new HashMap<>((Map<?, ?>) invoke(properties, host));
      // By default the driver would wait for a frozen server for ever.
      settings.put("connectTimeout", String.valueOf(KillTarget.TIMEOUT_MILLIS));
      settings.put("socketTimeout", String.valueOf(KillTarget.TIMEOUT_MILLIS));
      settings.put("autoReconnect", "false");
      Object bounded =
          Reflection.create(
              newHostInfo,
              host,
              address == null ? invoke(name, host) : address.getHostAddress(),
              invoke(port, host),
              invoke(user, host),
              invoke(password, host),
              settings);
      return (Connection) invoke(connect, null, bounded);
    }
  }
}
