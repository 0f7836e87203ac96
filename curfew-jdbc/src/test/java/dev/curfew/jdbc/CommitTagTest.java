package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.FrozenServerTest.jump;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.jdbc.Request.GRACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Action;
import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What was committed shows on the timeout. */
@ExtendWith(CurfewExtension.class)
class CommitTagTest {
  private static final String TAG = "jdbc.lastCommit";
  private static final String WRITE = "update account set balance = 1 where id = 1";
  private static final Curfew NESTED = Curfew.inherit("nested");

  private static String tagAfter(ManualClock clock, Action<?> work) {
    Request request =
        Request.start(
            () -> {
              work.run();
              clock.advance(BUDGET);
            });
    String tag = request.timeout().tags().get(TAG);
    assertThat(request.scope().report().tags().get(TAG)).isEqualTo(tag);
    return tag;
  }

  private static void commit(Database db, boolean readOnly, String sql) throws SQLException {
    try (Connection connection = db.dataSource.getConnection()) {
      connection.setReadOnly(readOnly);
      connection.setAutoCommit(false);
      execute(connection, sql);
      connection.commit();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          update account set balance = 1                                        | committed
          /* select */ insert into account (id) values (2) returning id         | committed
          with gone as (delete from account returning id) select * from gone    | committed
          select 1; delete from account                                         | committed
          create index on account (note)                                        | committed
          SELECT 'update' from account for update                               |
          /* update */ (select 1)                                               |
          with one as (select 1) select * from one;                             |
          set search_path = public                                              |
          """)
  void anAutoCommitWriteShowsAndAReadDoesNot(String sql, String tag, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(Driver.POSTGRES)) {
      assertThat(tagAfter(clock, () -> db.execute(sql))).isEqualTo(tag);
    }
  }

  @Test
  void theCommitOfANestedScopeShowsUnlessItOnlyRead(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      assertThat(tagAfter(clock, () -> NESTED.run(() -> commit(db, false, WRITE))))
          .isEqualTo("committed");
      assertThat(tagAfter(clock, () -> NESTED.forkRun(() -> db.execute(WRITE)).await()))
          .isEqualTo("committed");
      assertThat(tagAfter(clock, () -> NESTED.run(() -> commit(db, true, "select 1")))).isNull();
    }
  }

  @Test
  void aScopeThatWroteNothingDoesNotShowItsSiblingsCommit(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      Duration brief = Duration.ofSeconds(1);
      Throwable siblings =
          CURFEW.call(
              () -> {
                NESTED.run(() -> db.execute(WRITE));
                return catchThrowable(
                    () -> Curfew.of("sibling", brief).run(() -> clock.advance(brief)));
              });

      assertThat(siblings)
          .isInstanceOf(DeadlineExceededException.class)
          .hasMessageNotContaining(TAG);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MYSQL"})
  void aWriteIsUnknownInFlightAndLeavesNoTagOnceItIsCancelled(Driver driver, ManualClock clock)
      throws Exception {
    try (Database db = Database.open(driver)) {
      db.lock();
      Request request = Request.start(() -> db.execute(WRITE));
      db.awaitBlocked(request);
      assertThat(request.scope().report().tags()).containsEntry(TAG, "unknown");
      clock.advance(BUDGET);

      assertThat(request.timeout().tags()).doesNotContainKey(TAG);
    }
  }

  @Test
  void aWriteWhoseAnswerNeverCameStaysUnknown(ManualClock clock) throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES);
        Connection connection = db.dataSource.getConnection()) {
      db.proxy.freeze();
      Request request = Request.start(() -> execute(connection, WRITE));
      db.proxy.awaitHeld(1);
      jump(clock, BUDGET);
      db.proxy.awaitHeld(2);
      jump(clock, GRACE);

      assertThat(request.timeout().tags()).containsEntry(TAG, "unknown");
    }
  }
}
