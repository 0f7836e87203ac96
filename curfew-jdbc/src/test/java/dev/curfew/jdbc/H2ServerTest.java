package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.FreezingProxy;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** H2 over TCP. The POM binds its servers to loopback. */
@ExtendWith(CurfewExtension.class)
class H2ServerTest {
  private Database db;
  private Server server;
  private FreezingProxy link;
  private HikariDataSource pool;
  private DataSource remote;

  @BeforeEach
  void serve() throws Exception {
    db = Database.open(Driver.H2);
    server = Server.createTcpServer("-tcpPort", "0").start();
    link = FreezingProxy.to(server.getPort());
    pool =
        Database.poolOfOne(
            "jdbc:h2:tcp://127.0.0.1:" + link.port() + "/mem:test;LOCK_TIMEOUT=600000");
    remote = CurfewJdbc.wrap(pool);
  }

  @AfterEach
  void close() throws Exception {
    pool.close();
    link.close();
    server.stop();
    db.close();
  }

  private long ask(String sql) throws SQLException {
    try (Connection connection = remote.getConnection()) {
      return number(connection, sql);
    }
  }

  @Test
  void theDeadlineStopsTheQueryAndSparesTheConnection(ManualClock clock) throws Exception {
    long session = ask("select session_id()");
    Request request = Request.start(() -> ask(Driver.H2.endless));
    db.awaitBlocked(request);
    clock.advance(BUDGET);

    assertThat(request.timeout()).hasCauseInstanceOf(SQLException.class);
    assertThatEnd(request.scope()).isConfirmed();
    assertThat(ask("select session_id()")).isEqualTo(session);
  }

  @Test
  void aCancelThatTheServerNeverNoticedDoesNotHitTheNextUseOfTheSameSql(ManualClock clock)
      throws Exception {
    EmbeddedTest.definePause(db.witness);
    String sql = "select sum(pause(id)) from account";
    Request request = Request.start(() -> ask(sql));
    EmbeddedTest.midRead.awaitArrivals(1);
    link.holdNewConnections();
    clock.advance(BUDGET);
    link.awaitHeld(1);
    link.thaw();
    eventually("the cancel has arrived", () -> link.openConnections() == 1);
    EmbeddedTest.midRead.open();
    request.timeout();

    assertThatEnd(request.scope()).isConfirmed();
    // H2 looks for a cancel once in 128 rows.
    execute(db.witness, "insert into account (id) select x from system_range(2, 1000)");
    assertThat(ask(sql)).isEqualTo(1000);
  }
}
