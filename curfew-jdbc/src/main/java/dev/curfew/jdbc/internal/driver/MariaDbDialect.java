package dev.curfew.jdbc.internal.driver;

import dev.curfew.jdbc.internal.base.Reflection;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.client.Client;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.export.HaMode;

/**
 * MariaDB Connector/J. Its {@code abort} logs in to send a {@code KILL} before it closes anything,
 * so it hangs with the server. Only closing the socket frees the thread, and the driver has no API
 * for that.
 */
final class MariaDbDialect extends KillQueryDialect {
  /** Logs in to one host, whatever hosts the configuration names. */
  private interface Connector {
    Connection connect(Configuration settings, HostAddress host) throws SQLException;
  }

  private final org.mariadb.jdbc.Connection driver;
  private final Connector connector;
  private final @Nullable Field socket;

  private MariaDbDialect(Connection driver, Connector connector, @Nullable Field socket) {
    super(driver);
    this.driver = (org.mariadb.jdbc.Connection) driver;
    this.connector = connector;
    this.socket = socket;
  }

  static KnownDriver.Factory link(Consumer<String> gaps) throws ReflectiveOperationException {
    Reflection.require(org.mariadb.jdbc.Connection.class, "getClient", "getContext");
    Reflection.require(org.mariadb.jdbc.Statement.class, "fetchRemaining");
    Reflection.require(Client.class, "getHostAddress", "getSocketIp");
    Reflection.require(Context.class, "getConf", "getThreadId");
    Class<?> client = Reflection.type("org.mariadb.jdbc.client.impl.StandardClient");
    boolean canCopySettings =
        Arrays.stream(Configuration.class.getMethods())
            .anyMatch(method -> method.getName().equals("toBuilder"));
    Connector connector = canCopySettings ? MariaDbDialect::connect : connectorOf33(client);
    Field socket = Reflection.field(client, "socket");
    if (socket == null) {
      gaps.accept(
          "hides its socket, so a thread cannot be freed from a frozen server. On the module path,"
              + " add --add-opens org.mariadb.jdbc/org.mariadb.jdbc.client.impl=dev.curfew.jdbc.");
    }
    return driver -> new MariaDbDialect(driver, connector, socket);
  }

  private static Connection connect(Configuration settings, HostAddress host) throws SQLException {
    return Driver.connect(
        settings.toBuilder()
            .haMode(HaMode.NONE)
            .addresses(host)
            .initSql(null)
            .connectTimeout(KillTarget.TIMEOUT_MILLIS)
            .build());
  }

  /** Version 3.3 cannot copy a configuration, so this makes the client that its own cancel does. */
  private static Connector connectorOf33(Class<?> client) throws ReflectiveOperationException {
    Constructor<?> newClient =
        client.getConstructor(
            Configuration.class, HostAddress.class, ReentrantLock.class, boolean.class);
    Constructor<? extends Connection> newConnection =
        org.mariadb.jdbc.Connection.class.getConstructor(
            Configuration.class, ReentrantLock.class, Client.class);
    if (!newClient.trySetAccessible()) {
      throw new IllegalAccessException(client.getName());
    }
    return (settings, host) -> {
      ReentrantLock lock = new ReentrantLock();
      Object loggedIn = Reflection.create(newClient, settings, host, lock, true);
      return Reflection.create(newConnection, settings, lock, loggedIn);
    };
  }

  @Override
  Object session(@Nullable Statement statement) {
    return driver.getContext();
  }

  @Override
  long id(Object session) {
    return ((Context) session).getThreadId();
  }

  @Override
  KillTarget.Login login(Object session) {
    Connector connecting = connector;
    Configuration settings = ((Context) session).getConf();
    HostAddress named = driver.getClient().getHostAddress();
    String ip = driver.getClient().getSocketIp();
    HostAddress numbered = ip == null ? named : HostAddress.from(ip, named.port, true);
    return byAddress -> connecting.connect(settings, byAddress ? numbered : named);
  }

  @Override
  boolean resendsAfterFailover() {
    return driver.getClient().getClass().getSimpleName().startsWith("MultiPrimary");
  }

  @Override
  public void abort() throws SQLException {
    if (resendsAfterFailover()) {
      return; // waiting for the driver's socketTimeout is better than making a write twice
    }
    if (socket != null && Reflection.read(socket, driver.getClient()) instanceof Socket link) {
      disableLinger(link);
      try {
        link.close();
      } catch (IOException e) {
        throw new SQLException("The socket could not be closed", e);
      }
    } else {
      killSession();
    }
  }

  @Override
  public boolean readRest(Statement statement) throws SQLException {
    statement.unwrap(org.mariadb.jdbc.Statement.class).fetchRemaining();
    return true;
  }
}
