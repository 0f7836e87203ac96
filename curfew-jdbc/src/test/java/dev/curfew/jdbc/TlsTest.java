package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.FrozenServerTest.jump;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.GRACE;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** PostgreSQL over TLS, where closing a socket is a write. */
@ExtendWith(CurfewExtension.class)
class TlsTest {
  private static final String TLS = "&sslmode=require";

  @BeforeAll
  static void giveTheServerACertificate() throws SQLException, IOException {
    HeldCertificate held = new HeldCertificate.Builder().build();
    String url = Driver.POSTGRES.server().jdbcUrl();
    try (Connection admin = DriverManager.getConnection(url)) {
      execute(admin, "create temporary table pem (line text)");
      admin
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn(
              "copy pem from stdin",
              new StringReader(held.certificatePem() + held.privateKeyPkcs8Pem()));
      execute(admin, "copy pem to program 'umask 077; tee server.crt > server.key'");
      execute(admin, "alter system set ssl = on");
      execute(admin, "select pg_reload_conf()");
      eventually("TLS", () -> number(admin, "select current_setting('ssl')::bool::int") == 1);
    }
  }

  @Test
  void theDeadlineStopsTheQueryAndSparesTheConnection(ManualClock clock) throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES, TLS)) {
      Request request = Request.start(() -> db.execute(Driver.POSTGRES.endless));
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasCauseInstanceOf(SQLException.class);
      db.assertSurvived();
    }
  }

  /** A large parameter leaves the thread in a write, and a small one in a read. */
  @ParameterizedTest
  @ValueSource(ints = {1, 15_000_000})
  void aFrozenLinkFreesTheThreadAfterTheGracePeriod(int length, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES, TLS)) {
      Connection connection = db.dataSource.getConnection();
      PreparedStatement statement = connection.prepareStatement("select length(?)");
      statement.setString(1, "x".repeat(length));
      db.proxy.freeze();
      Request request =
          Request.start(
              () -> {
                try (connection;
                    statement) {
                  statement.execute();
                }
              });
      db.proxy.awaitHeld(1);
      eventually(
          "the socket blocks",
          () ->
              request.isIn("NioSocketImpl.park")
                  || request.isIn("Dispatcher.write0")
                  || request.isIn("Dispatcher.read0"));
      jump(clock, BUDGET);
      db.proxy.awaitHeld(2);
      jump(clock, GRACE);

      request.timeout();
      assertThatEnd(request.scope()).isUnconfirmed();
      db.proxy.thaw();
      db.assertReplaced();
    }
  }
}
