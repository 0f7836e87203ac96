package dev.curfew.benchmarks;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.test.DatabaseServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A few slow queries among many healthy ones, on PostgreSQL. Requests arrive on schedule whatever
 * happened to the earlier ones, and their time counts from when they were due. Needs JDK 25.
 *
 * <p>The arguments are a {@link Scenario}, the seconds for each row, 3 by default, and optionally
 * the one {@link BrownoutLimit} to run.
 */
public final class Brownout {
  private static final int PER_SECOND = 200;
  private static final int POOL_SIZE = 10;
  private static final int SLOW_EVERY = 20;
  private static final String HEALTHY = "select 1";

  /** After the last arrival, by which time every budget has run out. */
  private static final Duration SETTLE = Duration.ofMillis(450);

  private static final String OTHERS =
      " from pg_stat_activity where backend_type = 'client backend' and pid <> pg_backend_pid()";

  private enum Scenario {
    /** Slow queries sleep for 3 s, and each budget is 200 ms. */
    SLEEP,
    /** Slow queries burn CPU for 3 s. */
    CPU,
    /** Each budget is between 50 and 350 ms. */
    BUDGETS;

    String slowQuery() {
      return this == CPU
          ? "do $$ begin while clock_timestamp() < statement_timestamp() + '3 s' loop end loop; end $$"
          : "select pg_sleep(3)";
    }

    Duration budget(Random random) {
      return Duration.ofMillis(this == BUDGETS ? random.nextInt(50, 351) : 200);
    }
  }

  private final String url;
  private final Connection witness;
  private final Scenario scenario;

  private Brownout(String url, Connection witness, Scenario scenario) {
    this.url = url;
    this.witness = witness;
    this.scenario = scenario;
  }

  public static void main(String[] args) throws Exception {
    Scenario scenario =
        Scenario.valueOf(args.length > 0 ? args[0].toUpperCase(Locale.ROOT) : "SLEEP");
    int requests = PER_SECOND * (args.length > 1 ? Integer.parseInt(args[1]) : 3);
    System.out.println(
        "| Limit | Threads | Healthy, in time | Left running | Connections replaced |");
    System.out.println("|---|---|---|---|---|");
    try (DatabaseServer server = DatabaseServer.startPostgres();
        Connection witness = DriverManager.getConnection(server.jdbcUrl())) {
      Brownout brownout = new Brownout(server.jdbcUrl(), witness, scenario);
      List<BrownoutLimit> limits =
          args.length > 2
              ? List.of(BrownoutLimit.valueOf(args[2].toUpperCase(Locale.ROOT)))
              : List.of(BrownoutLimit.values());
      for (BrownoutLimit limit : limits) {
        if (limit != BrownoutLimit.STRUCTURED) {
          brownout.run(limit, false, requests);
        }
        brownout.run(limit, true, requests);
      }
    }
  }

  private void run(BrownoutLimit limit, boolean virtual, int requests) throws Exception {
    AtomicInteger opened = new AtomicInteger();
    try (ExecutorService threads =
            virtual
                ? Executors.newVirtualThreadPerTaskExecutor()
                : Executors.newCachedThreadPool();
        HikariDataSource pool = fullPool(opened)) {
      DataSource source = limit.prepare(pool);
      for (int warmUp = 0; warmUp < 100; warmUp++) {
        limit.query(source, HEALTHY, Duration.ofSeconds(10), threads);
      }
      int inTime = offerLoad(limit, source, threads, requests);
      long running = Jdbc.number(witness, "select count(*)" + OTHERS + " and state = 'active'");
      System.out.printf(
          Locale.ROOT,
          "| %s | %s | %.1f%% | %d | %d |%n",
          limit.label,
          virtual ? "virtual" : "platform",
          100.0 * inTime / (requests - requests / SLOW_EVERY),
          running,
          opened.get() - POOL_SIZE);
      threads.shutdownNow();
      Jdbc.execute(witness, "select pg_terminate_backend(pid)" + OTHERS);
    }
    Jdbc.execute(witness, "select pg_terminate_backend(pid, 1000)" + OTHERS);
  }

  /** Returns how many healthy requests were answered within their budget. */
  private int offerLoad(
      BrownoutLimit limit, DataSource source, ExecutorService threads, int requests)
      throws InterruptedException {
    AtomicInteger inTime = new AtomicInteger();
    Random random = new Random(1);
    long start = System.nanoTime();
    for (int i = 1; i <= requests; i++) {
      long due = start + i * 1_000_000_000L / PER_SECOND;
      Thread.sleep(Duration.ofNanos(due - System.nanoTime()));
      boolean slow = i % SLOW_EVERY == 0;
      Duration budget = scenario.budget(random);
      threads.submit(
          () -> {
            limit.query(source, slow ? scenario.slowQuery() : HEALTHY, budget, threads);
            boolean counts = !slow && System.nanoTime() - due <= budget.toNanos();
            return inTime.addAndGet(counts ? 1 : 0);
          });
    }
    Thread.sleep(SETTLE);
    return inTime.get();
  }

  private HikariDataSource fullPool(AtomicInteger opened) throws InterruptedException {
    PGSimpleDataSource counting =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            opened.incrementAndGet();
            return super.getConnection();
          }
        };
    counting.setUrl(url);
    HikariConfig config = new HikariConfig();
    config.setDataSource(counting);
    config.setMaximumPoolSize(POOL_SIZE);
    HikariDataSource pool = new HikariDataSource(config);
    while (pool.getHikariPoolMXBean().getIdleConnections() < POOL_SIZE) {
      Thread.sleep(5);
    }
    return pool;
  }
}
