package dev.curfew.soak;

import dev.curfew.Curfew;
import dev.curfew.soak.Plan.Fault;
import dev.curfew.soak.Plan.Step;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** The service's SQL. Each method returns the request's id as the server gave it back. */
final class Store {
  private final JdbcTemplate jdbc;
  private final JdbcTemplate cursor;
  private final TransactionTemplate transaction;

  Store(DataSource dataSource, TransactionTemplate transaction) {
    this.jdbc = new JdbcTemplate(dataSource);
    this.cursor = new JdbcTemplate(dataSource);
    this.transaction = transaction;
    cursor.setFetchSize(2);
  }

  long read(Plan plan, Fault fault) {
    int id = plan.id();
    if (plan.choice(2, 8) == 0) {
      // In two fetches, of which the second has the fault.
      String last = fault.hangs() ? hang(plan) + "::text" : "''";
      String sql = "select ?, case when n = 3 then " + last + " end from generate_series(1, 3) n";
      return transaction.execute(
          status -> cursor.query(sql, (row, nth) -> row.getLong(1), id).get(2));
    }
    hangIfPlanned(plan, fault);
    return jdbc.queryForObject("select ? from product where id = ?", Long.class, id, id % 1000);
  }

  long write(Plan plan, Runnable beforeCommit) {
    int id = plan.id();
    return transaction.execute(
        status -> {
          String insert = "insert into orders values (?, ?) returning id";
          long echo = jdbc.queryForObject(insert, Long.class, id, commitSeconds(plan));
          jdbc.batchUpdate(
              "insert into line values (?, ?)",
              List.of(new Object[] {id, 1}, new Object[] {id, 2}));
          jdbc.update("update shelf set sold = sold + 1 where id = ?", id % 16);
          hangIfPlanned(plan, plan.fault());
          beforeCommit.run();
          if (plan.step() == Step.WRITE_PAST_NO_RETURN) {
            Curfew.current().pointOfNoReturn();
          }
          return echo;
        });
  }

  private void hangIfPlanned(Plan plan, Fault fault) {
    if (fault.hangs()) {
      jdbc.execute("select " + hang(plan));
    }
  }

  private static String hang(Plan plan) {
    return plan.fault() == Fault.LOCK_WAIT ? "pg_advisory_xact_lock(1)" : "pg_sleep(1e6)";
  }

  private static double commitSeconds(Plan plan) {
    return switch (plan.fault()) {
      case SLOW_COMMIT -> plan.delay().toNanos() / 1e9;
      case REJECTED_COMMIT -> -1;
      default -> 0;
    };
  }
}
