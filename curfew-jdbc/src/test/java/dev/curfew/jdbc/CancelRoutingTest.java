package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.DatabaseServer;
import dev.curfew.test.FreezingProxy;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A cancel reaches the server that runs the query, and no other. */
@ExtendWith(CurfewExtension.class)
class CancelRoutingTest {
  @Test
  void behindABalancerTheKillSparesTheOtherServersSessionOfTheSameId(ManualClock clock)
      throws Exception {
    assumeTrue(DatabaseServer.hasMariaDb());
    var starting = CompletableFuture.supplyAsync(DatabaseServer::startMariaDb);
    try (DatabaseServer ours = DatabaseServer.startMariaDb();
        DatabaseServer theirs = starting.join();
        Connection ourAdmin = DriverManager.getConnection(ours.jdbcUrl());
        Connection theirAdmin = DriverManager.getConnection(theirs.jdbcUrl())) {
      for (Connection admin : List.of(ourAdmin, theirAdmin)) {
        execute(admin, "grant all on curfew.* to app identified by 'shared'");
      }
      for (Driver driver : List.of(Driver.MARIADB, Driver.MYSQL)) {
        for (long gap = lastId(ours) - lastId(theirs); gap != 0; gap -= Long.signum(gap)) {
          lastId(gap < 0 ? ours : theirs);
        }
        try (FreezingProxy balancer = FreezingProxy.inTurnTo(ours.port(), theirs.port());
            HikariDataSource pool = Database.poolOfOne(asApp(driver, balancer.port()));
            Connection connection = CurfewJdbc.wrap(pool).getConnection();
            Connection stranger = DriverManager.getConnection(asApp(driver, theirs.port()))) {
          String id = "select connection_id()";
          assertThat(number(stranger, id)).isEqualTo(number(connection, id));
          execute(theirAdmin, "do get_lock('row', 0)");
          var strangers = new CompletableFuture<Object>();
          new Thread(() -> strangers.complete(outcome(stranger, "select get_lock('row', 600)")))
              .start();
          Request request = Request.start(() -> number(connection, driver.endless));
          eventually("our query", () -> number(ourAdmin, driver.blocked()) > 0);
          eventually("theirs", () -> number(theirAdmin, driver.activity()) > 0);
          clock.advance(BUDGET);

          request.timeout();
          assertThatEnd(request.scope()).isConfirmed();
          execute(theirAdmin, "do release_lock('row')");
          assertThat(strangers.join()).isEqualTo(1L);
        }
      }
    }
  }

  /** Uses up one of the server's session ids. */
  private static long lastId(DatabaseServer server) throws SQLException {
    try (Connection connection = DriverManager.getConnection(server.jdbcUrl())) {
      return number(connection, "select connection_id()");
    }
  }

  private static Object outcome(Connection connection, String sql) {
    try {
      return number(connection, sql);
    } catch (SQLException e) {
      return e;
    }
  }

  private static String asApp(Driver driver, int port) {
    return driver.url(port).replaceAll("&user=.*", "&user=app&password=shared");
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, ''",
    "MYSQL, loadbalance:",
    "MYSQL, replication:",
    "MARIADB, ''",
    "MARIADB, sequential:",
    "MARIADB, replication:"
  })
  void aUrlWithTwoHostsIsCancelledOnEither(Driver driver, String mode, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver);
        FreezingProxy second = FreezingProxy.to(driver.server().port());
        HikariDataSource pool = Database.poolOfOne(withSecondHost(driver, mode, second.port()))) {
      stopOnThePrimaryAndOnTheReplica(db, pool, clock);
    }
  }

  @Test
  void theAwsWrappersReadReplicaIsCancelled(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.POSTGRES);
        FreezingProxy replica = FreezingProxy.to(Driver.POSTGRES.server().port());
        HikariDataSource pool =
            Database.poolOfOne(
                withSecondHost(Driver.POSTGRES, "", replica.port())
                        .replace("jdbc:", "jdbc:aws-wrapper:")
                    + "&wrapperPlugins=readWriteSplitting&wrapperDialect=pg"
                    + "&singleWriterConnectionString=true")) {
      stopOnThePrimaryAndOnTheReplica(db, pool, clock);
      assertThat(replica.openConnections()).isPositive();
    }
  }

  private static String withSecondHost(Driver driver, String mode, int port) {
    return driver
        .url(driver.server().port())
        .replaceFirst("//([^/]*)/", mode + "//$1,127.0.0.1:" + port + "/");
  }

  private static void stopOnThePrimaryAndOnTheReplica(
      Database db, DataSource pool, ManualClock clock) {
    DataSource source = CurfewJdbc.wrap(pool);
    for (boolean readOnly : List.of(false, true, false)) {
      Request request =
          Request.start(
              () -> {
                try (Connection connection = source.getConnection()) {
                  number(connection, "select 1");
                  connection.setReadOnly(readOnly);
                  number(connection, db.driver.endless);
                }
              });
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasCauseInstanceOf(SQLTimeoutException.class);
      assertThatEnd(request.scope()).isConfirmed();
      db.awaitIdle();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aCancelThatIsRefusedAtTheConnectionLimitIsTriedAgain(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      String url = asApp(driver, driver.server().port()).replace("=app", "=app" + driver);
      execute(
          db.witness,
          "grant all on curfew.* to app"
              + driver
              + " identified by 'shared' with max_user_connections 2");
      try (HikariDataSource pool = Database.poolOfOne(url);
          Connection connection = CurfewJdbc.wrap(pool).getConnection()) {
        Request request;
        try (Connection spare = DriverManager.getConnection(url)) {
          request = Request.start(() -> number(connection, driver.endless));
          db.awaitBlocked(request);
          clock.advance(BUDGET);
          eventually("the refusal", () -> !request.scope().report().lateErrors().isEmpty());
          assertThat(spare.isValid(10)).isTrue();
        }

        request.timeout();
        assertThatEnd(request.scope()).isConfirmed();
        assertThat(number(connection, driver.brief)).isZero();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void askingForTheServersIdentityBeginsNoTransaction(Driver driver) throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = db.dataSource.getConnection()) {
      connection.setAutoCommit(false);

      assertThat(number(connection, "select @@in_transaction")).isZero();
    }
  }
}
