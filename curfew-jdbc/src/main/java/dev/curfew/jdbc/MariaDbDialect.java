package dev.curfew.jdbc;

import dev.curfew.CurfewScope;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.export.HaMode;

/**
 * MariaDB Connector/J. Its {@code abort} logs in to send a {@code KILL} before it closes anything,
 * so it hangs with the server. Only closing the socket frees the thread, and the driver has no API
 * for that.
 *
 * <p>A batch is sent whole, and a cancel ends only the entry that is running. So each cancel is a
 * volley over one connection. If a few are not enough, the session is killed, so that the rest of
 * the batch does not run on.
 */
final class MariaDbDialect extends Dialect {
  private static final int CANCELS_FOR_A_BATCH = 4;
  private static final int KILLS_IN_A_VOLLEY = 100;
  private static final @Nullable Class<?> RESULT =
      Library.find("org.mariadb.jdbc.client.result.Result");
  private static final @Nullable Field SIZE =
      RESULT == null ? null : Library.field(RESULT, "dataSize");
  private static final @Nullable Field ROW =
      RESULT == null ? null : Library.field(RESULT, "rowPointer");

  private final org.mariadb.jdbc.Connection driver;
  private final AtomicInteger cancels = new AtomicInteger();
  private volatile boolean running;

  private MariaDbDialect(org.mariadb.jdbc.Connection driver) {
    super(driver);
    this.driver = driver;
  }

  static @Nullable Dialect detect(Connection pooled) throws SQLException {
    return pooled.isWrapperFor(org.mariadb.jdbc.Connection.class)
        ? new MariaDbDialect(pooled.unwrap(org.mariadb.jdbc.Connection.class))
        : null;
  }

  @Override
  void before(CurfewScope scope, Activity activity) {
    cancels.set(0);
    running = true;
  }

  @Override
  void onReturn() {
    running = false;
  }

  @Override
  void cancel(@Nullable Statement statement, Activity activity) throws SQLException {
    int forBatch = activity == Activity.BATCH ? cancels.incrementAndGet() : 0;
    if (forBatch > CANCELS_FOR_A_BATCH) {
      driver.abort(Runnable::run);
    } else if (forBatch > 0 && !driver.getContext().getConf().useIpForKillQuery()) {
      volley();
    } else {
      driver.cancelCurrentQuery();
    }
  }

  /** A session's id means something only on its own host, so there must be no failover. */
  private void volley() throws SQLException {
    Configuration sameHost =
        driver.getContext().getConf().toBuilder()
            .haMode(HaMode.NONE)
            .addresses(driver.getClient().getHostAddress())
            .initSql(null)
            .build();
    String sql = "KILL QUERY " + driver.getThreadId();
    try (Connection other = Driver.connect(sameHost);
        Statement kill = other.createStatement()) {
      for (int i = 0; i < KILLS_IN_A_VOLLEY && running; i++) {
        kill.execute(sql);
      }
    }
  }

  @Override
  boolean readRest(Statement statement) throws SQLException {
    statement.unwrap(org.mariadb.jdbc.Statement.class).fetchRemaining();
    return true;
  }

  @Override
  void abort() throws SQLException {
    Socket socket = dontLinger();
    if (socket == null) {
      driver.abort(Runnable::run);
      return;
    }
    try {
      socket.close();
    } catch (IOException e) {
      throw new SQLException("The socket could not be closed", e);
    }
  }

  @Override
  @Nullable Socket socket() throws IllegalAccessException {
    Object client = driver.getClient();
    Field socket = Library.field(client.getClass(), "socket"); // a failover client has none
    return socket == null ? null : (Socket) socket.get(client);
  }

  @Override
  int rowsAtHand(ResultSet rows) throws SQLException, IllegalAccessException {
    if (SIZE == null || ROW == null || !rows.isWrapperFor(RESULT)) {
      return 0;
    }
    Object own = rows.unwrap(RESULT);
    return SIZE.getInt(own) - 1 - ROW.getInt(own);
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
