package dev.curfew.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.test.FreezingProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.awaitility.Awaitility;

/**
 * A wrapped pool of one connection, a table {@code account} with the row (1, 0), and a witness that
 * goes around both the wrapper and the proxy.
 */
final class Database implements AutoCloseable {
  final Driver driver;
  final HikariDataSource pool;
  final DataSource dataSource;
  final Connection witness;
  final FreezingProxy proxy;
  private final Path folder;
  private final Connection original;

  static Database open(Driver driver) throws Exception {
    return new Database(driver, false, "");
  }

  static Database behindProxy(Driver driver) throws Exception {
    return behindProxy(driver, "");
  }

  static Database behindProxy(Driver driver, String options) throws Exception {
    return new Database(driver, true, options);
  }

  private Database(Driver driver, boolean proxied, String options) throws Exception {
    this.driver = driver;
    folder = driver == Driver.SQLITE ? Files.createTempDirectory("curfew-sqlite") : null;
    String url =
        switch (driver) {
          case H2 -> "jdbc:h2:mem:test;LOCK_TIMEOUT=600000";
          case SQLITE ->
              "jdbc:sqlite:" + folder.resolve("db") + "?busy_timeout=600000&synchronous=off";
          default -> driver.url(driver.server().port());
        };
    witness = DriverManager.getConnection(url);
    execute(witness, "drop table if exists account");
    execute(witness, "create table account (id int primary key, balance int, note varchar(50))");
    execute(witness, "insert into account (id, balance) values (1, 0)");
    proxy = proxied ? FreezingProxy.to(driver.server().port()) : null;
    pool = poolOfOne((proxied ? driver.url(proxy.port()) : url) + options);
    dataSource = CurfewJdbc.wrap(pool);
    original = physical();
  }

  static HikariDataSource poolOfOne(String url) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(1);
    config.setConnectionTimeout(100_000);
    config.setValidationTimeout(90_000);
    return new HikariDataSource(config);
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static long number(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      assertThat(row.next()).isTrue();
      return row.getLong(1);
    }
  }

  static void eventually(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(20))
        .until(condition);
  }

  /** Borrows through the wrapper, executes and gives back. */
  void execute(String sql) throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      execute(connection, sql);
    }
  }

  long balance() throws SQLException {
    return number(witness, "select balance from account where id = 1");
  }

  /** The witness takes the row's lock, until {@link #unlock}. */
  void lock() throws SQLException {
    witness.setAutoCommit(false);
    execute(witness, "update account set note = 'locked' where id = 1");
  }

  void unlock() throws SQLException {
    witness.rollback();
    witness.setAutoCommit(true);
  }

  void awaitBlocked(Request request) {
    eventually(
        "the statement is under way",
        () ->
            driver == Driver.SQLITE
                ? isInSqliteStatement(request.stack())
                : count(driver.blocked()) > 0);
  }

  /** From one look at the stack, since the native calls that come before it are brief. */
  private static boolean isInSqliteStatement(String stack) {
    return stack.contains("NativeDB.")
        && Stream.of("SqliteDialect.before", "getConnection", "ConnectionHandler.open")
            .noneMatch(stack::contains);
  }

  void awaitIdle() {
    if (driver != Driver.SQLITE) {
      eventually("the server is idle", () -> count(driver.activity()) == 0);
    }
  }

  /** The server is idle, and the pool has its first connection back, clean and working. */
  void assertSurvived() throws SQLException {
    awaitIdle();
    assertThat(physical()).isSameAs(original);
    assertWorks();
  }

  void assertReplaced() throws SQLException {
    assertThat(physical()).isNotSameAs(original);
    assertWorks();
  }

  void assertWorks() throws SQLException {
    try (Connection next = dataSource.getConnection()) {
      assertThat(next.getAutoCommit()).isTrue();
      assertThat(number(next, driver.brief)).isZero();
    }
  }

  private long count(String sql) throws SQLException {
    if (driver == Driver.POSTGRES) {
      execute(witness, "select pg_stat_clear_snapshot()"); // the witness may be in a transaction
    }
    return number(witness, sql);
  }

  private Connection physical() throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return connection.unwrap(Connection.class);
    }
  }

  @Override
  public void close() throws SQLException, IOException {
    if (proxy != null) {
      proxy.close();
    }
    witness.close();
    pool.close();
    if (folder != null) {
      Files.delete(folder.resolve("db"));
      Files.delete(folder);
    }
  }
}
