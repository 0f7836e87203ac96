package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.COMMIT_TIME;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.jdbc.Request.GRACE;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Task;
import dev.curfew.jdbc.internal.base.Reflection;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

@ExtendWith(CurfewExtension.class)
class TransactionTest {
  private static Connection begin(Database db) throws SQLException {
    Connection connection = db.dataSource.getConnection();
    connection.setAutoCommit(false);
    execute(connection, "update account set balance = 1 where id = 1");
    return connection;
  }

  @ParameterizedTest
  @EnumSource
  void aCommitInTimeCommits(Driver driver) throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = begin(db)) {
      CURFEW.run(connection::commit);
      assertThat(db.balance()).isEqualTo(1);

      execute(connection, "update account set balance = 2");
      CURFEW.run(() -> connection.setAutoCommit(true));
      assertThat(db.balance()).isEqualTo(2);
    }
  }

  /** The real object, but for the methods that are named. */
  private static <T> T except(Class<T> type, T real, Map<String, Callable<Object>> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) ->
                answers.containsKey(method.getName())
                    ? answers.get(method.getName()).call()
                    : method.getName().equals("unwrap")
                        ? proxy
                        : Reflection.invoke(method, real, args)));
  }

  @Test
  void aTimeoutThatTellsOfNoCommitIsNotFollowedByOne(ManualClock clock) throws Exception {
    Gate justBefore = Gate.stubborn();
    try (Database db = Database.open(Driver.POSTGRES);
        Connection pooled = db.pool.getConnection()) {
      BaseConnection driver = pooled.unwrap(BaseConnection.class);
      QueryExecutor real = driver.getQueryExecutor();
      QueryExecutor slow =
          except(
              QueryExecutor.class,
              real,
              Map.of(
                  "getTransactionState",
                  () -> {
                    justBefore.block();
                    return real.getTransactionState();
                  }));
      Connection held =
          except(BaseConnection.class, driver, Map.of("getQueryExecutor", () -> slow));
      Connection connection =
          CurfewJdbc.wrap(new SingleConnectionDataSource(held, false)).getConnection();
      connection.setAutoCommit(false);
      execute(connection, "update account set balance = 1");
      Task<Void> task = CURFEW.forkRun(connection::commit);
      justBefore.awaitArrivals(1);
      clock.advance(BUDGET);
      assertThatThrownBy(task::await).hasMessageNotContaining("jdbc.lastCommit");
      justBefore.open();

      assertThatEnd(task).isConfirmed();
      assertThat(db.balance()).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCommitAfterTheStopIsRefusedAndRolledBack(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      for (boolean byAutoCommit : List.of(false, true)) {
        try (Connection connection = begin(db)) {
          AtomicBoolean wentOn = new AtomicBoolean();
          Request request =
              Request.start(
                  () -> {
                    clock.advance(BUDGET);
                    if (byAutoCommit) {
                      connection.setAutoCommit(true);
                    } else {
                      connection.commit();
                    }
                    wentOn.set(true);
                  });

          assertThat(request.timeout()).hasMessageContaining("jdbc.refusedCommit=rolled back");
          assertThat(wentOn).isFalse();
          assertThat(number(connection, "select balance from account")).isZero();
        }
        db.assertSurvived();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFinallyBlockThatRestoresAutoCommitRollsBackAndReachesItsClose(
      Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver)) {
      Connection connection = begin(db);
      Request request =
          Request.start(
              () -> {
                try {
                  execute(connection, driver.endless);
                  connection.commit();
                } finally {
                  connection.setAutoCommit(true);
                  connection.close();
                }
              });
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasCauseInstanceOf(SQLException.class);
      assertThat(connection.isClosed()).isTrue();
      assertThat(db.balance()).isZero();
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void aCommitOnTheWireIsLeftAloneAndReportedAsCommitted(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(driver);
        Connection connection = begin(db)) {
      AtomicBoolean returned = new AtomicBoolean();
      db.proxy.freeze();
      Request request =
          Request.start(
              () -> {
                connection.commit();
                returned.set(true);
              });
      db.proxy.awaitHeld(1);
      clock.advance(BUDGET);
      clock.advance(COMMIT_TIME.minus(GRACE));
      assertThat(db.proxy.openConnections()).as("a cancel would be a second").isEqualTo(1);
      db.proxy.thaw();

      assertThat(request.timeout()).hasMessageContaining("jdbc.lastCommit=committed");
      assertThat(returned).isTrue();
      assertThat(db.balance()).isEqualTo(1);
      assertThatEnd(request.scope()).isConfirmed();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void aCommitThatGetsNoAnswerIsReportedAsUnknown(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(driver);
        Connection connection = begin(db)) {
      db.proxy.freeze();
      Request request = Request.start(connection::commit);
      db.proxy.awaitHeld(1);
      clock.advance(BUDGET);
      clock.advance(COMMIT_TIME);

      assertThat(request.timeout()).hasMessageContaining("jdbc.lastCommit=unknown");
      assertThatEnd(request.scope()).isUnconfirmed();
      db.proxy.thaw();
      eventually("the commit goes through after all", () -> db.balance() == 1);
    }
  }

  @Test
  void aCommitThatTheServerRejectsIsReportedAsFailed(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.POSTGRES)) {
      execute(db.witness, "alter table account add unique (balance) initially deferred");
      Request request =
          Request.start(
              () -> {
                try (Connection connection = begin(db)) {
                  execute(connection, "insert into account (id, balance) values (2, 1)");
                  connection.commit();
                } finally {
                  clock.advance(BUDGET);
                }
              });

      assertThat(request.timeout()).hasMessageContaining("jdbc.lastCommit=failed");
    }
  }

  @Test
  void aTaskThatIsAnsweredDuringItsCommitSaysUnknown(ManualClock clock) throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES);
        Connection connection = begin(db)) {
      db.proxy.freeze();
      Task<Void> task = CURFEW.forkRun(connection::commit);
      db.proxy.awaitHeld(1);
      clock.advance(BUDGET);

      assertThatThrownBy(task::await).hasMessageContaining("jdbc.lastCommit=unknown");
      db.proxy.thaw();
      assertThatEnd(task).isConfirmed();
      assertThat(task.scope().report().tags()).containsEntry("jdbc.lastCommit", "committed");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "SQLITE"})
  void aTransactionThatACancelUndidCannotSeemToCommit(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = begin(db)) {
      String write = "update account set note = (select 'x' from (" + driver.endless + ") slow)";
      Request request = Request.start(() -> execute(connection, write));
      db.awaitBlocked(request);
      clock.advance(BUDGET);
      request.timeout();
      if (driver == Driver.SQLITE) {
        execute(connection, "update account set balance = 2"); // the driver alone would commit this
      }

      assertThatThrownBy(connection::commit).isInstanceOf(SQLTransactionRollbackException.class);
      assertThat(db.balance()).isZero();
      execute(connection, "update account set balance = 3");
      connection.commit();
      assertThat(db.balance()).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionOutlivesAnInnerTimeoutBehindASavepoint(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = begin(db)) {
      Savepoint before = connection.setSavepoint();
      Request request = Request.start(() -> execute(connection, driver.endless));
      db.awaitBlocked(request);
      clock.advance(BUDGET);
      request.timeout();

      connection.rollback(before);
      connection.commit();
      assertThat(db.balance()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void restoringAutoCommitOutsideTheCurfewDoesNotCommitHalfATransaction(
      Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = begin(db)) {
      Request.start(
              () -> {
                clock.advance(BUDGET);
                execute(connection, "update account set note = 'second half'");
              })
          .timeout();

      assertThatThrownBy(() -> connection.setAutoCommit(true))
          .isInstanceOf(SQLTransactionRollbackException.class);
      assertThat(number(connection, "select balance from account")).isZero();
    }
  }

  @Test
  void whenTheRollbackFailsTooTheTimeoutCarriesBothErrors(ManualClock clock) throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES);
        Connection connection = begin(db)) {
      Request request =
          Request.start(
              () -> {
                try {
                  execute(connection, Driver.POSTGRES.endless);
                } catch (SQLException e) {
                  db.proxy.close();
                  connection.rollback();
                  throw e;
                }
              });
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      SQLException rollback = (SQLException) request.timeout().getCause();
      assertThat(rollback.getSQLState()).startsWith("08");
      assertThat(rollback.getSuppressed()).extracting("SQLState").containsExactly("57014");
    }
  }

  @Test
  void aCommitThatPostgresTurnsIntoARollbackIsNotReportedAsCommitted(ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.POSTGRES);
        Connection connection = begin(db)) {
      assertThatThrownBy(() -> execute(connection, "select 1 / 0"))
          .isInstanceOf(SQLException.class);
      Request request =
          Request.start(
              () -> {
                connection.commit();
                clock.advance(BUDGET);
              });

      assertThat(request.timeout()).hasMessageContaining("jdbc.lastCommit=failed");
      assertThat(db.balance()).isZero();
    }
  }
}
