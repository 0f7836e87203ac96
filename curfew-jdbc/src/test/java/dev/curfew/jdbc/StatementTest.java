package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(CurfewExtension.class)
class StatementTest {
  private static final String WRITE = "update account set balance = 1 where id = 1";

  private interface Form {
    void run(Connection connection) throws SQLException;
  }

  @ParameterizedTest
  @EnumSource
  void theDeadlineStopsTheQueryAndSparesTheConnection(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      Request request = Request.start(() -> db.execute(driver.endless));
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout())
          .cause()
          .isInstanceOf(SQLTimeoutException.class)
          .cause()
          .isInstanceOf(DeadlineExceededException.class)
          .hasCauseInstanceOf(SQLException.class);
      assertThatEnd(request.scope()).isConfirmed();
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void everyFormOfExecuteStopsInALockWaitAndNeverCommits(Driver driver, ManualClock clock)
      throws Exception {
    List<Form> forms =
        List.of(
            c -> c.createStatement().execute(WRITE),
            c -> c.createStatement().executeUpdate(WRITE, Statement.RETURN_GENERATED_KEYS),
            c -> c.createStatement().executeLargeUpdate(WRITE),
            c -> c.prepareStatement(WRITE).execute(),
            c -> c.prepareStatement(WRITE).executeUpdate(),
            c -> c.prepareStatement(WRITE).executeLargeUpdate(),
            c -> batch(c).executeBatch(),
            c -> batch(c).executeLargeBatch());
    try (Database db = Database.open(driver)) {
      for (Form form : forms) {
        db.lock();
        Request request =
            Request.start(
                () -> {
                  try (Connection connection = db.dataSource.getConnection()) {
                    form.run(connection);
                  }
                });
        db.awaitBlocked(request);
        clock.advance(BUDGET);

        StringWriter log = new StringWriter();
        request.timeout().printStackTrace(new PrintWriter(log));
        assertThat(log.toString()).contains("Caused by").doesNotContain("secret");
        db.unlock();
        db.assertSurvived();
        assertThat(db.balance()).isZero();
      }
    }
  }

  private static Statement batch(Connection connection) throws SQLException {
    PreparedStatement batch =
        connection.prepareStatement("update account set balance = 1, note = ? where id = 1");
    batch.setString(1, "secret");
    batch.addBatch();
    return batch;
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void theRestOfALongBatchDoesNotRunOn(Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver)) {
      db.lock();
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection();
                    Statement batch = connection.createStatement()) {
                  for (int i = 0; i < 1000; i++) {
                    batch.addBatch(WRITE);
                  }
                  batch.executeBatch();
                }
              });
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      request.timeout();
      db.awaitIdle();
      db.unlock();
      db.assertWorks();
      assertThat(db.balance()).isZero();
    }
  }

  @Test
  void aProcedureCallStops(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.POSTGRES);
        Connection connection = db.dataSource.getConnection();
        CallableStatement call = connection.prepareCall("{call pg_sleep(600)}")) {
      Request request = Request.start(call::execute);
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasCauseInstanceOf(SQLException.class);
      db.awaitIdle();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStoppedTransactionGivesUpItsLocks(Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver)) {
      Gate written = Gate.cooperative();
      written.open();
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  connection.setAutoCommit(false);
                  execute(connection, WRITE);
                  written.pass();
                  execute(connection, driver.endless);
                }
              });
      written.awaitArrivals(1);
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasNoSuppressedExceptions();
      execute(db.witness, "update account set balance = balance + 10 where id = 1");
      assertThat(db.balance()).isEqualTo(10);
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @EnumSource
  void theScopeOfEachCallAppliesWhereverTheConnectionWasBorrowed(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = CURFEW.call(db.dataSource::getConnection)) {
      clock.advance(BUDGET);
      assertThat(number(connection, driver.brief)).isZero();

      Request request = Request.start(() -> number(connection, driver.endless));
      db.awaitBlocked(request);
      request.scope().cancel("the client left");

      assertThat(request.error())
          .isInstanceOf(CancelledException.class)
          .cause()
          .isExactlyInstanceOf(SQLException.class)
          .hasCauseInstanceOf(CancelledException.class);
      assertThat(number(connection, driver.brief)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStatementAfterTheStopIsNotSent(Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver)) {
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  clock.advance(BUDGET);
                  execute(connection, WRITE);
                }
              });

      assertThat(request.timeout())
          .hasCauseInstanceOf(SQLTimeoutException.class)
          .hasNoSuppressedExceptions();
      assertThat(db.balance()).isZero();
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRealErrorStaysWhatItIs(Driver driver) throws Exception {
    try (Database db = Database.open(driver)) {
      String duplicate = "insert into account (id) values (1)";
      SQLException plain = (SQLException) catchThrowable(() -> execute(db.witness, duplicate));

      assertThatThrownBy(() -> CURFEW.run(() -> db.execute(duplicate)))
          .isExactlyInstanceOf(plain.getClass())
          .hasFieldOrPropertyWithValue("SQLState", plain.getSQLState());
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  @EnabledForJreRange(min = JRE.JAVA_21)
  void anInterruptFromElsewhereStillCancelsOnTheServer(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      db.lock();
      AtomicBoolean flag = new AtomicBoolean();
      Request request =
          Request.start(
              () -> {
                try {
                  db.execute(WRITE);
                } finally {
                  flag.set(Thread.currentThread().isInterrupted());
                }
              });
      db.awaitBlocked(request);
      request.thread.interrupt();

      assertThat(request.error()).isInstanceOf(SQLException.class);
      assertThat(flag).isTrue();
      db.awaitIdle();
      db.unlock();
      assertThat(db.balance()).isZero();
      assertThatEnd(request.scope()).isUnconfirmed();
      db.assertReplaced();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  @EnabledForJreRange(min = JRE.JAVA_21)
  void anInterruptedVirtualThreadSendsNoStatementButStillRollsBack(Driver driver) throws Exception {
    try (Database db = Database.open(driver)) {
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  connection.setAutoCommit(false);
                  execute(connection, WRITE);
                  Thread.currentThread().interrupt();
                  execute(connection, driver.endless);
                }
              });

      assertThat(request.error())
          .isInstanceOf(SQLException.class)
          .hasCauseInstanceOf(InterruptedException.class)
          .hasNoSuppressedExceptions();
      assertThat(db.balance()).isZero();
      db.assertSurvived();
    }
  }

  @Test
  void mariaDbKeepsItsConnectionThroughABatchOfBlockedEntries(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.MARIADB)) {
      db.lock();
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection();
                    Statement batch = connection.createStatement()) {
                  for (int i = 0; i < 6; i++) {
                    batch.addBatch(WRITE);
                  }
                  batch.executeBatch();
                }
              });
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasCauseInstanceOf(SQLException.class);
      db.unlock();
      db.assertSurvived();
      assertThat(db.balance()).isZero();
    }
  }
}
