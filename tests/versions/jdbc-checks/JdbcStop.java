import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Report;
import dev.curfew.jdbc.CurfewJdbc;
import dev.curfew.test.DatabaseServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** Stops endless SQL on whichever drivers and pools are on the class path. Exits 1 on a fault. */
public final class JdbcStop {
  /** With this grace period, only a cancel can end the work in time, and no abort. */
  private static final Curfew CURFEW =
      Curfew.of("check", Duration.ofMillis(200))
          .withRuntime(CurfewRuntime.builder().gracePeriod(Duration.ofMinutes(5)).build());

  private static final String SLEEP = "select sleep(600)";
  private static final String MANY = "select seq, repeat('x', 1000) from seq_1_to_9000000000";
  private static final String COUNT =
      "with recursive n(x) as (select 1 union all select x + 1 from n) select count(*) from n";

  private interface Use {
    void run(Connection connection) throws SQLException;
  }

  public static void main(String[] args) throws Exception {
    check(CurfewJdbc.gaps().isEmpty(), "not covered: " + CurfewJdbc.gaps());
    var starting = CompletableFuture.supplyAsync(DatabaseServer::startPostgres);
    try (DatabaseServer server = DatabaseServer.startMariaDb();
        DatabaseServer postgres = starting.join()) {
      String mariaDb = server.jdbcUrl();
      String mySql = mariaDb.replace(":mariadb:", ":mysql:").replace("=disable", "=DISABLED");
      String twoHosts = "replication://$1,$1/";
      onEachPool(postgres.jdbcUrl(), query("select pg_sleep(600)"));
      onEachPool(mariaDb, query(SLEEP), JdbcStop::batch, stream(5));
      onEachPool(mySql, query(SLEEP), JdbcStop::batch, stream(Integer.MIN_VALUE));
      onEachPool("jdbc:h2:mem:", query("select sum(x * x % 7) from system_range(1, 1e12)"));
      onEachPool("jdbc:sqlite::memory:", query(COUNT));
      for (String url : List.of(mariaDb, mySql)) {
        try (HikariDataSource pool = hikari(url.replaceFirst("//([^/]*)/", twoHosts))) {
          stop(pool, query(SLEEP));
        }
      }
    }
  }

  private static void onEachPool(String url, Use first, Use... more) throws Exception {
    var tomcat = new org.apache.tomcat.jdbc.pool.DataSource();
    tomcat.setUrl(url);
    tomcat.setDriverClassName(DriverManager.getDriver(url).getClass().getName());
    tomcat.setInitialSize(1);
    try (HikariDataSource hikari = hikari(url);
        BasicDataSource dbcp = new BasicDataSource()) {
      dbcp.setUrl(url);
      for (DataSource pool : List.of(hikari, dbcp, tomcat)) {
        stop(pool, first);
      }
      for (Use use : more) {
        stop(hikari, use);
      }
      try (Connection connection = hikari.getConnection()) {
        var driver = connection.getMetaData();
        System.out.println("  " + driver.getDriverName() + " " + driver.getDriverVersion());
      }
    } finally {
      tomcat.close();
    }
  }

  private static HikariDataSource hikari(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(1);
    return pool;
  }

  private static void stop(DataSource pool, Use endless) throws Exception {
    DataSource source = CurfewJdbc.wrap(pool);
    CompletableFuture<Exception> thrown = new CompletableFuture<>();
    try (Connection connection = source.getConnection()) {
      query("select 1").run(connection); // so that the budget goes to the endless work
      CompletableFuture<CurfewScope> scope = new CompletableFuture<>();
      CURFEW.attempt(
          () -> {
            scope.complete(Curfew.current());
            try {
              endless.run(connection);
            } catch (SQLException | RuntimeException e) {
              thrown.complete(e);
            }
            return null;
          });
      Exception error = thrown.getNow(null);
      check(error instanceof SQLTimeoutException, pool + " gave " + error);
      Report report = scope.join().ended().toCompletableFuture().get(20, TimeUnit.SECONDS);
      check(report.confirmed(), report.toString());
    }
    try (Connection next = source.getConnection()) {
      query("select 1").run(next);
    }
  }

  private static Use query(String sql) {
    return connection -> read(connection, sql, 0);
  }

  private static Use stream(int fetchSize) {
    return connection -> read(connection, MANY, fetchSize);
  }

  private static void read(Connection connection, String sql, int fetchSize) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(fetchSize);
      try (ResultSet rows = statement.executeQuery(sql)) {
        while (rows.next()) {
          rows.getObject(1);
        }
      }
    }
  }

  private static void batch(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("create temporary table if not exists slept (result int)");
      for (int i = 0; i < 5; i++) {
        statement.addBatch("insert into slept values (sleep(600))");
      }
      statement.executeBatch();
    }
  }

  private static void check(boolean condition, String fault) {
    if (!condition) {
      throw new AssertionError(fault);
    }
  }
}
