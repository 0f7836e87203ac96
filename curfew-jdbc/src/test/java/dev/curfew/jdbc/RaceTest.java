package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.util.ClockSource;
import com.zaxxer.hikari.util.ConcurrentBag;
import dev.curfew.Task;
import dev.curfew.jdbc.internal.base.Reflection;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A stop at a random moment near the start or the end of a statement. The clock stands still, so no
 * abort can cover for a lost cancel. Each round begins as the last one's next borrower.
 */
@ExtendWith(CurfewExtension.class)
class RaceTest {
  private static final int ROUNDS = 500;

  @ParameterizedTest
  @EnumSource
  void noCancelIsLostAtTheStart(Driver driver, ManualClock clock) throws Exception {
    assertThat(race(driver, driver.endless)).as("cancels that reached a query").isPositive();
  }

  @ParameterizedTest
  @EnumSource
  void noCancelStraysAtTheEnd(Driver driver, ManualClock clock) throws Exception {
    race(driver, "select 1");
  }

  /** Returns how many rounds ended with an error from the driver. */
  private static int race(Driver driver, String sql) throws Exception {
    int cancelled = 0;
    Random random = new Random(4);
    try (Database db = Database.open(driver)) {
      for (int round = 0; round < ROUNDS; round++) {
        CountDownLatch ready = new CountDownLatch(1);
        AtomicBoolean go = new AtomicBoolean();
        long headStart = random.nextInt(50_000);
        Task<Void> task =
            CURFEW.forkRun(
                () -> {
                  try (Connection connection = db.dataSource.getConnection();
                      PreparedStatement statement = connection.prepareStatement(sql)) {
                    ready.countDown();
                    while (!go.get()) {
                      Thread.onSpinWait();
                    }
                    spin(headStart);
                    statement.execute();
                  }
                });
        ready.await();
        go.set(true);
        spin(random.nextInt(driver.isEmbedded() ? 80_000 : 200_000));
        task.scope().cancel("the race");

        try (Connection next = db.dataSource.getConnection()) {
          assertThat(number(next, driver.brief)).as("round %d", round).isZero();
        }
        assertThatEnd(task).isConfirmed();
        cancelled +=
            task.scope().report().lateErrors().stream().anyMatch(RaceTest::hasDriversError) ? 1 : 0;
      }
      db.assertSurvived();
    }
    return cancelled;
  }

  private static boolean hasDriversError(Throwable error) {
    return error.getCause() == null
        ? error instanceof SQLException
        : hasDriversError(error.getCause());
  }

  @Test
  void noConnectionLeaksWhenTheStopRacesTheBorrow(ManualClock clock) throws Exception {
    Random random = new Random(4);
    try (Database db = Database.open(Driver.H2)) {
      for (int round = 0; round < ROUNDS; round++) {
        DataSource source = CurfewJdbc.wrap(db.pool);
        Connection taken = db.pool.getConnection();
        if (round % 2 == 0) {
          taken.close();
          makeStale(db.pool);
        }
        Task<Void> task = CURFEW.forkRun(() -> source.getConnection().close());
        spin(random.nextInt(200_000));
        taken.close();
        spin(random.nextInt(100_000));
        task.scope().cancel("the race");
        assertThatEnd(task).isConfirmed();
      }
      db.assertSurvived();
    }
  }

  /** The wrapper borrows on another thread if the pool's idle connection looks this old. */
  private static void makeStale(HikariDataSource pool) throws ReflectiveOperationException {
    Field bag = Reflection.field(HikariPool.class, "connectionBag");
    for (Object entry : ((ConcurrentBag<?>) bag.get(pool.getHikariPoolMXBean())).values()) {
      Field lastAccessed = Reflection.field(entry.getClass(), "lastAccessed");
      lastAccessed.setLong(entry, ClockSource.plusMillis(ClockSource.currentTime(), -1_000));
    }
  }

  private static void spin(long nanos) {
    for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
      Thread.onSpinWait();
    }
  }
}
