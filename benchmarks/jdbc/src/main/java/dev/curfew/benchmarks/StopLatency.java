package dev.curfew.benchmarks;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.jdbc.CurfewJdbc;
import dev.curfew.test.DatabaseServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import javax.sql.DataSource;

/**
 * The time from the deadline until the connection is back in the pool, beside a timer that calls
 * {@code Statement.cancel()} where that stops the work. {@link Stops#run} has the arguments.
 */
public final class StopLatency {
  private interface Use {
    void run(Statement statement) throws SQLException;
  }

  private final Stops stops = new Stops("Curfew", "A timer and `Statement.cancel()`");
  private final List<AutoCloseable> open = new ArrayList<>();

  private StopLatency() {}

  public static void main(String[] args) throws Exception {
    Path file = Files.createTempFile("curfew", ".sqlite");
    try (DatabaseServer postgres = DatabaseServer.startPostgres();
        DatabaseServer mariaDb = DatabaseServer.startMariaDb()) {
      StopLatency benchmark = new StopLatency();
      // The servers' own limits end the wait of a peer whose one cancel is lost.
      String maria = mariaDb.jdbcUrl() + "&sessionVariables=innodb_lock_wait_timeout=1";
      String mySql = maria.replace(":mariadb:", ":mysql:").replace("=disable", "=DISABLED");
      benchmark.add(
          "PostgreSQL", postgres.jdbcUrl() + "&options=-c%20lock_timeout=1s", "select pg_sleep(1)");
      benchmark.add("MariaDB", maria, "select sleep(1)");
      benchmark.add("MySQL", mySql, "select sleep(1)");
      benchmark.add("H2", "jdbc:h2:mem:stop", "select sum(x * x % 7) from system_range(1, 1e7)");
      benchmark.add(
          "SQLite",
          "jdbc:sqlite:" + file,
          "with recursive n(x) as (select 1 union all select x + 1 from n limit 1e7) select count(*) from n");
      benchmark.stops.run(args);
      for (AutoCloseable resource : benchmark.open) {
        resource.close();
      }
    } finally {
      Files.delete(file);
    }
  }

  private void add(String driver, String url, String slow) throws SQLException {
    boolean server = url.contains("://");
    HikariDataSource pool = Jdbc.pool(url, server ? 10 : 1);
    Connection locker = DriverManager.getConnection(url);
    open.addAll(List.of(pool, locker));
    String table = "locked_" + driver;
    String write = "update " + table + " set n = n + 1";
    Jdbc.execute(locker, "create table " + table + " as select 0 as n");
    locker.setAutoCommit(false);
    Jdbc.execute(locker, write);

    DataSource source = CurfewJdbc.wrap(pool);
    Use query = statement -> statement.execute(slow);
    stops.add(driver + ", long query", 1, List.of(limited(source, query), byHand(pool, query)));
    Use blocked = statement -> statement.execute(write);
    List<Stops.Trial> waits =
        server
            ? List.of(limited(source, blocked), byHand(pool, blocked))
            : List.of(limited(source, blocked));
    stops.add(driver + ", lock wait", 1, waits);
    if (server) {
      stops.add(driver + ", 10 lock waits at once", 10, waits);
    }
    Use batch =
        statement -> {
          for (int i = 0; i < 20; i++) {
            statement.addBatch(write);
          }
          statement.executeBatch();
        };
    stops.add(driver + ", batch of 20 lock waits", 1, List.of(limited(source, batch)));
  }

  private static Stops.Trial limited(DataSource source, Use use) {
    return deadline -> {
      // Borrowed first, so that the budget goes to the statement; closed under the curfew.
      try (Connection connection = source.getConnection()) {
        Stops.timeOut(
            deadline,
            () -> {
              try (connection;
                  Statement statement = connection.createStatement()) {
                use.run(statement);
              }
            });
      }
      return System.nanoTime();
    };
  }

  private static Stops.Trial byHand(DataSource pool, Use use) {
    return deadline -> {
      try (Connection connection = pool.getConnection();
          Statement statement = connection.createStatement()) {
        Future<?> cancel = Stops.cancelAt(deadline, statement::cancel);
        try {
          use.run(statement);
        } catch (SQLException cancelled) {
          // Every statement is.
        }
        cancel.get(); // or it could hit the next borrower
      }
      return System.nanoTime();
    };
  }
}
