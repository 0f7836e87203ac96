package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.FrozenServerTest.jump;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.jdbc.Request.GRACE;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** COPY and large objects, which use the connection without a statement. */
@ExtendWith(CurfewExtension.class)
class DriversOwnApiTest {
  private static CopyManager copies(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCopyInThatTheStopLeftOpenIsEndedAndTheConnectionKept(boolean rollsBack, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.POSTGRES)) {
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  connection.setAutoCommit(!rollsBack);
                  copies(connection)
                      .copyIn("copy account (id) from stdin")
                      .writeToCopy(new byte[] {'2', '\n'}, 0, 2);
                  clock.advance(BUDGET);
                  if (rollsBack) {
                    connection.rollback();
                  }
                }
              });

      assertThat(request.timeout()).hasNoCause();
      db.assertSurvived();
      assertThat(number(db.witness, "select count(*) from account")).isOne();
    }
  }

  @Test
  void aCopyOutThatTheStopLeftOpenCostsTheConnection(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.POSTGRES)) {
      try (Connection connection = db.dataSource.getConnection()) {
        Request.start(
                () -> {
                  copies(connection).copyOut("copy (select generate_series(1, 1e9)) to stdout");
                  clock.advance(BUDGET);
                })
            .timeout();
      }

      db.awaitIdle();
      db.assertReplaced();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"blob", "blob's stream", "clob", "write"})
  void aLargeObjectOverAFrozenLinkFreesItsThread(String by, ManualClock clock) throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES)) {
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  connection.setAutoCommit(false);
                  ResultSet row =
                      connection.createStatement().executeQuery("select lo_from_bytea(0, 'abc')");
                  row.next();
                  InputStream in = row.getBlob(1).getBinaryStream();
                  OutputStream out = row.getBlob(1).setBinaryStream(1);
                  db.proxy.freeze();
                  switch (by) {
                    case "blob" -> row.getBlob(1).getBytes(1, 3);
                    case "blob's stream" -> in.readAllBytes();
                    case "clob" -> row.getClob(1).length();
                    default -> out.write(new byte[1_000_000]);
                  }
                }
              });
      db.proxy.awaitHeld(1);
      jump(clock, BUDGET);
      db.proxy.awaitHeld(2);
      jump(clock, GRACE);

      request.timeout();
      assertThatEnd(request.scope()).isUnconfirmed();
      db.proxy.thaw();
      db.assertReplaced();
    }
  }

  @Test
  void aCursorInAColumnIsCancelled(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.POSTGRES);
        Connection connection = db.dataSource.getConnection()) {
      connection.setAutoCommit(false);
      execute(connection, "declare slow cursor for " + Driver.POSTGRES.endless);
      ResultSet row = connection.createStatement().executeQuery("select 'slow'::refcursor");
      row.next();
      Request request = Request.start(() -> row.getObject(1));
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasCauseInstanceOf(SQLTimeoutException.class);
    }
  }

  @Test
  void aLargeObjectCanBeWrittenReadAndPassedBackInTime() throws Exception {
    try (Database db = Database.open(Driver.POSTGRES);
        Connection connection = db.dataSource.getConnection()) {
      connection.setAutoCommit(false);
      byte[] copied =
          CURFEW.call(
              () -> {
                ResultSet row = connection.createStatement().executeQuery("select lo_create(0)");
                row.next();
                try (OutputStream out = row.getBlob(1).setBinaryStream(1)) {
                  out.write(new byte[] {1, 2, 3});
                }
                var copy = connection.prepareStatement("select lo_get(?::oid)");
                copy.setBlob(1, row.getBlob(1));
                ResultSet result = copy.executeQuery();
                result.next();
                return result.getBytes(1);
              });

      assertThat(copied).containsExactly(1, 2, 3);
    }
  }
}
