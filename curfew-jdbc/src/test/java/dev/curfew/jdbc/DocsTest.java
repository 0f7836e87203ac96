package dev.curfew.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.Curfew;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.DatabaseServer;
import dev.curfew.test.FreezingProxy;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.jdbc.core.JdbcTemplate;

/** The examples of docs/jdbc.md. */
@ExtendWith(CurfewExtension.class)
class DocsTest {
  @Test
  void wrapThePool(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      HikariDataSource pool = db.pool;

      DataSource dataSource = CurfewJdbc.wrap(pool);
      JdbcTemplate jdbc = new JdbcTemplate(dataSource);
      Curfew accounts = Curfew.of("accounts", Duration.ofMillis(200));

      Long total =
          accounts.call(() -> jdbc.queryForObject("select sum(balance) from account", Long.class));

      assertThat(total).isZero();
    }
  }

  @Test
  void aCommitPastThePointOfNoReturnIsTheOutcome(ManualClock clock) throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES);
        Connection connection = db.dataSource.getConnection()) {
      connection.setAutoCommit(false);
      Request request =
          Request.start(
              () -> {
                Database.execute(connection, "update account set balance = 1");
                db.proxy.freeze();

                Curfew.current().pointOfNoReturn();
                connection.commit();
              });
      db.proxy.awaitHeld(1);
      clock.advance(Request.BUDGET);
      clock.advance(Request.COMMIT_TIME);
      db.proxy.thaw();

      assertThat(request.error()).isNull();
      assertThat(db.balance()).isEqualTo(1);
    }
  }

  @Test
  void aThrowawayServerBehindAProxy() throws Exception {
    assumeTrue(DatabaseServer.hasPostgres());
    try (DatabaseServer server = DatabaseServer.startPostgres();
        FreezingProxy link = FreezingProxy.to(server.port());
        Connection connection = DriverManager.getConnection(server.jdbcUrl(link.port()))) {
      assertThat(connection.isValid(10)).isTrue();
      link.freeze();
      assertThat(connection.isValid(1)).isFalse();
    }
  }
}
