package dev.curfew.benchmarks;

import dev.curfew.benchmarks.service.Service;
import dev.curfew.benchmarks.service.Variant;
import dev.curfew.example.backend.CatalogServer;
import dev.curfew.example.backend.Dependency;
import dev.curfew.example.backend.Faults;
import dev.curfew.example.backend.Mode;
import dev.curfew.example.backend.SlowQueries;
import dev.curfew.test.DatabaseServer;
import dev.curfew.test.FreezingProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** The service and what it depends on. The catalog and the link run here, beside the load. */
final class Rig implements AutoCloseable {
  static final Duration DATABASE_TIME = Duration.ofMillis(40);
  static final Duration CATALOG_TIME = Duration.ofMillis(20);

  /** Pages a second. The database's pool is the limit, long before the CPU is. */
  static final double CAPACITY =
      Service.LIMITS.workers(Dependency.ORDERS) * 1000.0 / DATABASE_TIME.toMillis();

  private static final String OTHERS =
      " from pg_stat_activity where backend_type = 'client backend' and pid <> pg_backend_pid()";

  private final Faults faults = new Faults();
  private final DatabaseServer postgres = DatabaseServer.startPostgres();
  private final SingleConnectionDataSource observer =
      new SingleConnectionDataSource(postgres.jdbcUrl(), true);
  private final JdbcTemplate jdbc = new JdbcTemplate(observer);

  final FreezingProxy link = FreezingProxy.to(postgres.port());
  final CatalogServer catalog = new CatalogServer(faults);
  final ServiceProcess service = new ServiceProcess();

  /** The database will have the orders from 1 to this. */
  Rig(int orders) throws IOException {
    new ResourceDatabasePopulator(new ClassPathResource("schema.sql")).execute(observer);
    jdbc.update(
        """
        insert into curfew_demo_orders
        select n, n, 'customer ' || n from generate_series(1, ?) as series (n)
        on conflict do nothing""",
        orders);
    jdbc.execute("vacuum analyze");
    setServiceTimes(DATABASE_TIME, CATALOG_TIME);
  }

  /** Starts a variant, and returns its customers. Only a scenario that freezes the link uses it. */
  Customers open(Variant variant, Scenario scenario) {
    int port = scenario == Scenario.FROZEN_LINK ? link.port() : postgres.port();
    return new Customers(
        variant, service.start(variant, postgres.jdbcUrl(port), catalog.address()));
  }

  /** Stops every variant, and the queries that they have left for the next one to suffer from. */
  void reset() {
    service.stopAll();
    jdbc.execute("select pg_terminate_backend(pid)" + OTHERS);
  }

  void setServiceTimes(Duration database, Duration http) {
    service.setDatabaseTime(database);
    for (Dependency dependency : List.of(Dependency.PRICE, Dependency.STOCK, Dependency.REVIEWS)) {
      faults.setServiceTime(dependency, http);
    }
  }

  void setMode(Dependency dependency, Mode mode) {
    if (dependency == Dependency.ORDERS) {
      service.setDatabaseMode(mode);
    } else {
      faults.set(dependency, mode);
    }
  }

  /** The order of each query that PostgreSQL says it is running. */
  List<Integer> runningQueries() {
    return jdbc.query(
        "select split_part(query, ?, 2)::int"
            + OTHERS
            + " and state = 'active' and strpos(query, ?) > 0",
        (row, _) -> row.getInt(1),
        SlowQueries.LABEL,
        SlowQueries.LABEL);
  }

  @Override
  public void close() throws IOException {
    try (postgres;
        link;
        catalog;
        service) {
      observer.destroy();
    }
  }
}
