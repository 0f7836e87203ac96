package dev.curfew.benchmarks;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.Curfew;
import dev.curfew.jdbc.CurfewJdbc;
import dev.curfew.test.DatabaseServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * What the wrapper adds to work that ends in time. Each operation opens its curfew, borrows a
 * connection and gives it back. {@link Costs#run} has the arguments.
 */
public final class WrapperCost {
  private static final Curfew CURFEW = Curfew.of("benchmark", Duration.ofMinutes(1));
  private static final int ROWS = 10_000;
  private static final Use SELECT_1 = connection -> Jdbc.number(connection, "select 1");

  private interface Prelude {
    void run(DataSource wrapped) throws Exception;
  }

  private interface Use {
    void run(Connection connection) throws SQLException;
  }

  private final Costs costs = new Costs("Wrapped, outside a curfew", "Under a curfew");
  private final List<HikariDataSource> pools = new ArrayList<>();

  private WrapperCost() {}

  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory("curfew");
    try (DatabaseServer postgres = DatabaseServer.startPostgres();
        DatabaseServer mariaDb = DatabaseServer.startMariaDb()) {
      WrapperCost benchmark = new WrapperCost();
      benchmark.addPostgres(benchmark.fill(postgres.jdbcUrl()));
      DataSource maria = benchmark.fill(mariaDb.jdbcUrl());
      benchmark.add("MariaDB, one row", maria, 20, read(1, 0));
      benchmark.add("MariaDB, 10,000 rows, 100 a fetch", maria, 1, read(ROWS, 100));
      benchmark.addEmbedded("H2 in memory", "jdbc:h2:mem:cost;OPTIMIZE_REUSE_RESULTS=0");
      benchmark.addEmbedded("H2 on a file", "jdbc:h2:" + folder + "/h2;OPTIMIZE_REUSE_RESULTS=0");
      benchmark.addEmbedded("SQLite", "jdbc:sqlite:" + folder + "/sqlite");
      benchmark.costs.run(args);
      benchmark.pools.forEach(HikariDataSource::close);
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
  }

  private void addPostgres(DataSource pool) {
    add("PostgreSQL, `select 1`", pool, 20, SELECT_1);
    add("PostgreSQL, 100 rows", pool, 10, read(100, 0));
    add("PostgreSQL, 1,000 rows", pool, 2, read(1000, 0));
    add("PostgreSQL, 10,000 rows, 100 a fetch", pool, 1, inTransaction(read(ROWS, 100)));
    add("PostgreSQL, an update", pool, 10, update(1, false));
    add("PostgreSQL, an update and a commit", pool, 10, inTransaction(update(1, false)));
    add("PostgreSQL, 10 updates and a commit", pool, 2, inTransaction(update(10, false)));
    add("PostgreSQL, a batch of 100", pool, 1, update(100, true));
    add("PostgreSQL, a batch of 1,000", pool, 1, update(1000, true));
    costs.add(
        "PostgreSQL, `select 1` from a quiet pool",
        turns(pool, 1, SELECT_1, wrapped -> Thread.sleep(11)));
  }

  private void addEmbedded(String name, String url) throws SQLException {
    DataSource pool = fill(url);
    add(name + ", one row", pool, 100, read(1, 0));
    add(name + ", 10,000 rows", pool, 1, read(ROWS, 0));
  }

  private DataSource fill(String url) throws SQLException {
    HikariDataSource pool = Jdbc.pool(url, 1);
    pools.add(pool);
    Jdbc.execute(pool, "create table item (id int primary key, name varchar(20), n int)");
    try (Connection connection = pool.getConnection()) {
      inTransaction(write("insert into item values (?, 'an item', 0)", ROWS, true)).run(connection);
    }
    return pool;
  }

  private void add(String name, DataSource pool, int times, Use use) {
    costs.add(name, turns(pool, times, use, wrapped -> wrapped.getConnection().close()));
  }

  /** The prelude makes the pool busy or quiet. */
  private static List<Costs.Turn> turns(DataSource pool, int times, Use use, Prelude prelude) {
    DataSource wrapped = CurfewJdbc.wrap(pool);
    return Stream.of(
            Costs.repeat(times, () -> borrow(pool, use)),
            Costs.repeat(times, () -> borrow(wrapped, use)),
            Costs.repeat(times, () -> CURFEW.run(() -> borrow(wrapped, use))))
        .<Costs.Turn>map(
            turn ->
                () -> {
                  prelude.run(wrapped);
                  return turn.take();
                })
        .toList();
  }

  private static void borrow(DataSource source, Use use) throws SQLException {
    try (Connection connection = source.getConnection()) {
      use.run(connection);
    }
  }

  private static Use read(int count, int fetchSize) {
    return connection -> {
      try (PreparedStatement query =
          connection.prepareStatement("select id, name from item where id <= " + count)) {
        query.setFetchSize(fetchSize);
        long sum = 0;
        try (ResultSet rows = query.executeQuery()) {
          while (rows.next()) {
            sum += rows.getLong(1) + rows.getString(2).length();
          }
        }
        if (sum != count * (count + 15L) / 2) {
          throw new IllegalStateException("the query gave a wrong result");
        }
      }
    };
  }

  private static Use update(int count, boolean batch) {
    return write("update item set n = n + 1 where id = ?", count, batch);
  }

  private static Use write(String sql, int count, boolean batch) {
    return connection -> {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        for (int id = 1; id <= count; id++) {
          statement.setInt(1, id);
          if (batch) {
            statement.addBatch();
          } else {
            statement.executeUpdate();
          }
        }
        if (batch) {
          statement.executeBatch();
        }
      }
    };
  }

  private static Use inTransaction(Use use) {
    return connection -> {
      connection.setAutoCommit(false);
      use.run(connection);
      connection.commit();
      connection.setAutoCommit(true);
    };
  }
}
