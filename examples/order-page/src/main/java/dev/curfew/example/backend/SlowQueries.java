package dev.curfew.example.backend;

import java.time.Duration;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** Gives the orders database its faults, with queries that really occupy the server. */
@Component
public final class SlowQueries {
  /** In the server's list of running queries, the order's id follows this. */
  public static final String LABEL = " -- order ";

  private static final String POSTGRES_SLOW = "select pg_sleep(%s / 1000.0)";
  private static final String POSTGRES_STUBBORN =
      """
      do $$ declare done timestamptz := clock_timestamp() + interval '%s ms';
      begin
        while clock_timestamp() < done loop
          begin perform pg_sleep_until(done); exception when query_canceled then null; end;
        end loop;
      end $$""";

  /** H2 looks for a cancel between rows, and so never sees one during a single long pause. */
  private static final String H2_SLOW =
      "select count(case when mod(x, 100) = 0 then pause(10) end) from system_range(1, 10 * %s)";

  private static final String H2_STUBBORN = "select pause(%s)";

  private final JdbcTemplate jdbc;
  private final Faults faults;
  private final boolean h2;

  SlowQueries(JdbcTemplate jdbc, Faults faults) {
    this.jdbc = jdbc;
    this.faults = faults;
    ConnectionCallback<String> product = c -> c.getMetaData().getDatabaseProductName();
    h2 = "H2".equals(jdbc.execute(product));
    if (h2) {
      jdbc.execute("create alias if not exists pause for 'java.lang.Thread.sleep(long)'");
    }
  }

  /** Runs a query that takes as long as the fault says, if that is any time at all. */
  public void stall(int order) {
    Duration stall = faults.stall(Dependency.ORDERS, order);
    if (!stall.isZero()) {
      String slow = h2 ? H2_SLOW : POSTGRES_SLOW;
      String stubborn = h2 ? H2_STUBBORN : POSTGRES_STUBBORN;
      String query = faults.mode(Dependency.ORDERS) == Mode.STUBBORN ? stubborn : slow;
      jdbc.execute(query.formatted(stall.toMillis()) + LABEL + order);
    }
  }
}
