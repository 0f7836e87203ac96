package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.GRACE;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Action;
import dev.curfew.Curfew;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

@ExtendWith(CurfewExtension.class)
class FrozenServerTest {
  private static final String WRITE = "update account set balance = 1 where id = 1";

  /** {@code advance} would wait for the cancel, which these tests hold up in a socket read. */
  static void jump(ManualClock clock, Duration time) {
    Curfew.current().threadFactory().newThread(() -> clock.advance(time)).start();
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void afterTheGracePeriodTheThreadIsFreedAndTheConnectionEvicted(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(driver)) {
      for (DataSource source :
          List.of(db.dataSource, CurfewJdbc.wrap(new DelegatingDataSource(db.pool)))) {
        Connection connection = source.getConnection();
        Statement statement = connection.createStatement();
        db.proxy.freeze();
        Request request =
            Request.start(
                () -> {
                  try (connection;
                      statement) {
                    statement.execute("select 1");
                  }
                });
        db.proxy.awaitHeld(1);
        jump(clock, BUDGET);
        db.proxy.awaitHeld(2);
        assertThat(request.isOver()).isFalse();
        jump(clock, GRACE);

        assertThat(request.timeout()).hasCauseInstanceOf(SQLException.class);
        assertThatEnd(request.scope()).isUnconfirmed();
        assertThat(db.pool.getHikariPoolMXBean().getTotalConnections()).isZero();
        db.proxy.thaw();
        db.assertReplaced();
        eventually("the cancel is over", () -> db.proxy.openConnections() == 1);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void aRollbackThatBeginsAfterTheStopHasAGracePeriodToo(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(driver)) {
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  connection.setAutoCommit(false);
                  execute(connection, WRITE);
                  db.proxy.freeze();
                  clock.advance(BUDGET);
                  connection.rollback();
                }
              });
      db.proxy.awaitHeld(1);
      clock.advance(GRACE);

      request.timeout();
      assertThatEnd(request.scope()).isUnconfirmed();
      db.proxy.thaw();
      db.assertReplaced();
      assertThat(db.balance()).isZero();
    }
  }

  /** Returns once the server has finished the statement, and the proxy holds its cancel. */
  private static Request outrunTheCancel(Database db, ManualClock clock, Action<?> write)
      throws SQLException {
    db.lock();
    Request request = Request.start(write);
    db.awaitBlocked(request);
    db.proxy.holdNewConnections();
    jump(clock, BUDGET);
    db.proxy.awaitHeld(1);
    db.unlock();
    eventually("the write", () -> db.balance() == 1);
    return request;
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void theConnectionIsNotLentWhileItsCancelIsOnTheWay(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(driver)) {
      Request request = outrunTheCancel(db, clock, () -> db.execute(WRITE));
      eventually("the fence", () -> !request.isIn("Reflection.invoke") && request.isParked());
      assertThat(db.pool.getHikariPoolMXBean().getIdleConnections()).isZero();
      db.proxy.thaw();

      request.timeout();
      db.assertWorks();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void aCancelThatOutlastsTheGracePeriodCannotHitTheNextBorrower(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(driver)) {
      Request request = outrunTheCancel(db, clock, () -> db.execute(WRITE));
      jump(clock, GRACE);
      request.timeout();

      db.lock();
      Request next = Request.start(() -> db.execute("update account set balance = 2"));
      db.proxy.thaw();
      db.awaitBlocked(next);
      eventually("the cancel has arrived", () -> db.proxy.openConnections() == 1);
      db.unlock();

      assertThat(next.error()).isNull();
      assertThat(db.balance()).isEqualTo(2);
    }
  }

  @Test
  void aCancelThatTheDriverGaveUpOnCostsTheConnection(ManualClock clock) throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES, "&cancelSignalTimeout=1")) {
      Request request = outrunTheCancel(db, clock, () -> db.execute(WRITE));

      request.timeout();
      assertThatEnd(request.scope()).isUnconfirmed();
      db.proxy.thaw();
      db.assertReplaced();
    }
  }

  @Test
  void aCloseFromAnotherThreadWaitsForTheCancelToo(ManualClock clock) throws Exception {
    try (Database db = Database.behindProxy(Driver.MARIADB)) {
      Connection connection = db.dataSource.getConnection();
      Request child = outrunTheCancel(db, clock, () -> execute(connection, WRITE));
      Request parent = Request.start(connection::close);
      eventually("the wait", () -> parent.isIn("ReentrantLock.lock"));
      assertThat(db.pool.getHikariPoolMXBean().getIdleConnections()).isZero();
      db.proxy.thaw();

      child.timeout();
      assertThat(parent.error()).isNull();
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void aConnectionThatWasDestroyedRefusesWorkAndStillCloses(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(driver);
        Connection connection = db.dataSource.getConnection()) {
      Request request = outrunTheCancel(db, clock, () -> execute(connection, WRITE));
      jump(clock, GRACE);
      request.timeout();

      assertThatThrownBy(() -> number(connection, "select 1")).isInstanceOf(SQLException.class);
    }
  }
}
