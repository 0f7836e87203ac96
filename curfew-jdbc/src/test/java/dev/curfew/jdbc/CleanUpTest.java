package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.CLEAN_UP;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Action;
import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL in clean-up runs, within the bound, and the work's own transaction still does not commit. */
@ExtendWith(CurfewExtension.class)
class CleanUpTest {
  private static final String WRITE = "update account set balance = 1 where id = 1";

  private static String lock(Driver driver) {
    return driver == Driver.POSTGRES
        ? "select pg_try_advisory_lock(7)::int"
        : "select get_lock('job', 0)";
  }

  private static String unlock(Driver driver) {
    return driver == Driver.POSTGRES
        ? "select pg_advisory_unlock(7)::int"
        : "select release_lock('job')";
  }

  private static void assertUnlocked(Database db) throws SQLException {
    assertThat(number(db.witness, lock(db.driver))).isOne();
    number(db.witness, unlock(db.driver));
  }

  private static void writeAndCommit(Database db, Action<SQLException> between)
      throws SQLException, InterruptedException {
    try (Connection connection = db.dataSource.getConnection()) {
      connection.setAutoCommit(false);
      execute(connection, WRITE);
      between.run();
      connection.commit();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void aSessionLockIsReleasedInAFinallyEvenWithTheFlagSet(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  number(connection, lock(driver));
                  try {
                    execute(connection, driver.endless);
                  } finally {
                    Thread.currentThread().interrupt(); // as a library that was interrupted does
                    number(connection, unlock(driver));
                  }
                }
              });
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      request.timeout();
      assertThatEnd(request.scope()).isConfirmed();
      assertUnlocked(db);
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aStreamThatTheWorkLeftOpenIsCancelledBeforeTheUnlock(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  number(connection, lock(driver));
                  try {
                    Statement stream = connection.createStatement();
                    stream.setFetchSize(driver == Driver.MYSQL ? Integer.MIN_VALUE : 5);
                    stream.executeQuery(driver.stalling()).next();
                    clock.advance(BUDGET);
                  } finally {
                    number(connection, unlock(driver));
                  }
                }
              });

      assertThat(request.timeout()).hasNoCause();
      assertUnlocked(db);
      db.assertSurvived();
    }
  }

  @Test
  void aStatementThatSucceedsAfterTheStopReturnsItsResult(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      EmbeddedTest.definePause(db.witness);
      CompletableFuture<Long> result = new CompletableFuture<>();
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  result.complete(number(connection, "select pause(id) from account"));
                }
              });
      EmbeddedTest.midRead.awaitArrivals(1);
      clock.advance(BUDGET);
      EmbeddedTest.midRead.open();

      request.timeout();
      assertThat(result).isCompletedWithValue(1L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theWorksTransactionDoesNotCommitFromAFinally(boolean byAutoCommit, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      AtomicBoolean wentOn = new AtomicBoolean();
      Request request =
          Request.start(
              () -> {
                try (Connection connection = db.dataSource.getConnection()) {
                  connection.setAutoCommit(false);
                  try {
                    execute(connection, WRITE);
                    clock.advance(BUDGET);
                  } finally {
                    if (byAutoCommit) {
                      connection.setAutoCommit(true);
                    } else {
                      connection.commit();
                    }
                    wentOn.set(true);
                  }
                }
              });

      assertThat(request.timeout()).hasMessageContaining("jdbc.refusedCommit");
      assertThat(wentOn.get())
          .as("restoring auto-commit does not skip a close")
          .isEqualTo(byAutoCommit);
      assertThat(db.balance()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTransactionThatCleanUpBeginsCommits(boolean stopComesInIt, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      Request request =
          Request.start(
              () -> {
                try {
                  clock.advance(stopComesInIt ? Duration.ZERO : BUDGET);
                } finally {
                  writeAndCommit(db, () -> clock.advance(stopComesInIt ? BUDGET : Duration.ZERO));
                }
              });

      assertThat(request.timeout()).hasMessageContaining("jdbc.lastCommit=committed");
      assertThat(db.balance()).isOne();
    }
  }

  @Test
  void cleanUpThatOutlastsItsTimeIsCancelledAndItsConnectionEvicted(ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.POSTGRES)) {
      Request request =
          Request.start(
              () -> {
                Connection connection = db.dataSource.getConnection();
                try {
                  number(connection, lock(Driver.POSTGRES));
                  clock.advance(BUDGET);
                } finally {
                  execute(connection, Driver.POSTGRES.endless);
                  number(connection, unlock(Driver.POSTGRES));
                  connection.close();
                }
              });
      db.awaitBlocked(request);
      clock.advance(CLEAN_UP);

      request.timeout();
      assertThatEnd(request.scope()).isUnconfirmed();
      db.assertReplaced();
      eventually("the lock is free", () -> number(db.witness, lock(Driver.POSTGRES)) == 1);
    }
  }

  @Test
  void h2sLockWaitInCleanUpGoesOnPastTheDeadline() throws Exception {
    try (Database db = Database.open(Driver.H2);
        Connection connection = db.dataSource.getConnection()) {
      db.lock();
      Task<Void> task =
          Curfew.of("brief", Duration.ofMillis(200))
              .forkRun(
                  () ->
                      Curfew.current().shielded(() -> connection.createStatement().execute(WRITE)));
      assertThatThrownBy(task::await).isInstanceOf(DeadlineExceededException.class);
      long answered = System.nanoTime();
      eventually("the short lock timeout is over", () -> System.nanoTime() - answered > 50_000_000);
      db.unlock();

      assertThatEnd(task).isConfirmed();
      assertThat(db.balance()).isOne();
    }
  }

  @Test
  void aConnectionThatIsStillLentAtTheEndOfAStoppedScopeIsReported(ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      CompletableFuture<Connection> leaked = new CompletableFuture<>();
      Request leaking =
          Request.start(
              () -> {
                leaked.complete(db.dataSource.getConnection());
                clock.advance(BUDGET);
              });
      assertThatEnd(leaking.scope()).isUnconfirmed();
      assertThat(leaking.scope().report().toString()).contains("still lent");
      leaked.join().close();

      Request owning =
          Request.start(
              () -> {
                Curfew.current().own(db.dataSource.getConnection());
                clock.advance(BUDGET);
              });
      assertThatEnd(owning.scope()).isConfirmed();
    }
  }

  /** The clock stands still, so no clean-up runs out of time. */
  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "H2"})
  void noSqlInAFinallyIsRefusedWhereverTheStopFalls(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      Random random = new Random(12);
      int[] stopsByPhase = new int[Job.PHASES];
      long span = 1_000_000;
      for (int round = 0; round < 400; round++) {
        Job job = new Job(db);
        Task<Void> task = CURFEW.forkRun(job::run);
        LockSupport.parkNanos(random.nextLong(span));
        int phase = job.phase;
        task.scope().cancel("the sweep");

        assertThatEnd(task).isConfirmed();
        assertThat(job.refusal).as("round %d", round).isNull();
        assertThat(db.balance()).as("locks held in round %d", round).isZero();
        stopsByPhase[phase]++;
        // The span follows the job's length, so that one stop in six comes too late.
        span = Math.max(1_000, phase == Job.OVER ? span * 90 / 100 : span * 102 / 100);
      }
      assertThat(stopsByPhase[Job.WORK]).isPositive();
      assertThat(stopsByPhase[Job.CLEANING]).isPositive();
    }
  }

  /** Takes a lock in a row, works, and releases it in a transaction of its own. */
  private static final class Job {
    static final int WORK = 1;
    static final int CLEANING = 2;
    static final int OVER = 3;
    static final int PHASES = 4;

    private final Database db;
    volatile int phase;
    volatile Exception refusal;

    Job(Database db) {
      this.db = db;
    }

    void run() throws SQLException {
      db.execute("update account set balance = balance + 1");
      try {
        phase = WORK;
        db.execute(db.driver.brief);
      } finally {
        phase = CLEANING;
        release();
        phase = OVER;
      }
    }

    private void release() {
      try (Connection connection = db.dataSource.getConnection()) {
        connection.setAutoCommit(false);
        execute(connection, "update account set balance = balance - 1");
        number(connection, db.driver.brief);
        connection.commit();
      } catch (SQLException e) {
        refusal = e;
      }
    }
  }
}
