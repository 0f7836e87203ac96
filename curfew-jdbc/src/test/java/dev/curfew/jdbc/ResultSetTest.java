package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.CancelledException;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(CurfewExtension.class)
class ResultSetTest {
  private static ResultSet stream(Driver driver, Connection connection) throws SQLException {
    if (driver == Driver.H2) {
      execute(connection, "set lazy_query_execution true");
    }
    connection.setAutoCommit(false);
    Statement statement = connection.createStatement();
    statement.setFetchSize(driver == Driver.MYSQL ? Integer.MIN_VALUE : 5);
    return statement.executeQuery(driver.stalling());
  }

  private static Request startReading(Database db) {
    AtomicInteger read = new AtomicInteger();
    Request request =
        Request.start(
            () -> {
              try (Connection connection = db.dataSource.getConnection();
                  ResultSet rows = stream(db.driver, connection)) {
                while (rows.next()) {
                  read.incrementAndGet();
                }
              }
            });
    eventually("some rows", () -> read.get() >= (db.driver.isEmbedded() ? 500 : 400));
    if (db.driver == Driver.H2) {
      eventually("the fetch", () -> request.isIn("fetchNextRow"));
    } else {
      db.awaitBlocked(request);
    }
    return request;
  }

  @ParameterizedTest
  @EnumSource
  void theDeadlineStopsAFetch(Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver)) {
      Request request = startReading(db);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasNoSuppressedExceptions();
      assertThatEnd(request.scope()).isConfirmed();
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  @EnabledForJreRange(min = JRE.JAVA_21)
  void anInterruptFromElsewhereInAFetchLeavesNoQueryAndNoDeadConnection(
      Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver)) {
      Request request = startReading(db);
      eventually("the read", () -> request.isIn("NioSocketImpl.park"));
      request.thread.interrupt();

      assertThat(request.error()).isInstanceOfAny(SQLException.class, CancelledException.class);
      db.awaitIdle();
      db.assertWorks();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStreamThatIsAbandonedAfterTheStopIsNotDrained(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      for (String by : List.of("rows", "statement", "rollback", "connection")) {
        Request request =
            Request.start(
                () -> {
                  try (Connection connection = db.dataSource.getConnection()) {
                    ResultSet rows = stream(driver, connection);
                    rows.next();
                    clock.advance(BUDGET);
                    switch (by) {
                      case "rows" -> rows.close();
                      case "statement" -> rows.getStatement().close();
                      case "rollback" -> connection.rollback();
                      default -> {}
                    }
                  }
                });

        assertThat(request.timeout()).as(by).hasNoCause();
        assertThatEnd(request.scope()).isConfirmed();
        db.assertSurvived();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStoppedStreamIsClosedSoThatNobodyReadsOnPastAGap(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = db.dataSource.getConnection();
        ResultSet rows = stream(driver, connection)) {
      Request.start(
              () -> {
                rows.next();
                rows.next();
                clock.advance(BUDGET);
                rows.next();
              })
          .timeout();

      assertThat(rows.isClosed()).isTrue();
      assertThatThrownBy(rows::next).isInstanceOf(SQLException.class);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aQueryThatSucceededHandsOverItsRowAfterTheStop(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      for (int fetchSize : new int[] {0, 5}) {
        AtomicInteger read = new AtomicInteger();
        Request.start(
                () -> {
                  try (Connection connection = db.dataSource.getConnection();
                      Statement statement = connection.createStatement()) {
                    statement.setFetchSize(fetchSize);
                    ResultSet rows = statement.executeQuery("select 7");
                    clock.advance(BUDGET);
                    rows.next();
                    int value = rows.getInt(1);
                    read.set(rows.next() ? -1 : value);
                  }
                })
            .timeout();

        assertThat(read).hasValue(7);
        db.assertSurvived();
      }
    }
  }

  @Test
  void aLongLoopOverRowsInMemoryStopsToo(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2);
        Connection connection = db.dataSource.getConnection();
        ResultSet rows =
            connection.createStatement().executeQuery("select x from system_range(1, 5000)")) {
      Request request =
          Request.start(
              () -> {
                clock.advance(BUDGET);
                count(rows);
              });

      assertThat(request.timeout()).hasCauseInstanceOf(SQLTimeoutException.class);
      assertThat(rows.getRow()).isEqualTo(999);
    }
  }

  /** MariaDB's driver reads the rest of a stream before it sends another statement. */
  @Test
  void aStreamThatAnotherStatementsCancelCutShortDoesNotEndNormally(ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.MARIADB);
        Connection connection = db.dataSource.getConnection();
        ResultSet rows = stream(Driver.MARIADB, connection)) {
      Request request = Request.start(() -> number(connection, "select 1"));
      eventually("the read", () -> request.isIn("fetchRemaining"));
      db.awaitBlocked(request);
      clock.advance(BUDGET);
      request.timeout();

      assertThatThrownBy(() -> count(rows)).isInstanceOf(SQLException.class);
    }
  }

  @Test
  void aStreamThatWasReadWholeOutlivesAnotherStatementsCancel(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.MARIADB);
        Connection connection = db.dataSource.getConnection();
        Statement statement = connection.createStatement()) {
      statement.setFetchSize(5);
      ResultSet rows = statement.executeQuery("select seq from seq_1_to_600");
      Request request = Request.start(() -> number(connection, Driver.MARIADB.endless));
      db.awaitBlocked(request);
      clock.advance(BUDGET);
      request.timeout();

      assertThat(count(rows)).isEqualTo(600);
    }
  }

  @Test
  void aStreamOutlivesTheDeadlineOfTheCurfewThatReturnedIt(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.MARIADB);
        Connection connection = db.dataSource.getConnection();
        Statement statement = connection.createStatement()) {
      statement.setFetchSize(5);
      ResultSet rows = CURFEW.call(() -> statement.executeQuery("select seq from seq_1_to_600"));
      clock.advance(BUDGET);
      number(connection, "select 1");

      assertThat(count(rows)).isEqualTo(600);
    }
  }

  private static int count(ResultSet rows) throws SQLException {
    int count = 0;
    while (rows.next()) {
      count++;
    }
    return count;
  }
}
