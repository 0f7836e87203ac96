package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.test.AdapterContract;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Every adapter's contract. A call waits on PostgreSQL for a lock that the test holds. */
class ContractTest extends AdapterContract {
  private final HikariDataSource pool = new HikariDataSource();
  private final DataSource source = CurfewJdbc.wrap(pool);
  private Connection holder;
  private int lastKey = 1_000;

  @BeforeEach
  void connect() throws SQLException {
    String url = Driver.POSTGRES.server().jdbcUrl();
    holder = DriverManager.getConnection(url);
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(2);
  }

  @AfterEach
  void close() throws SQLException {
    pool.close();
    if (holder != null) {
      holder.close();
    }
  }

  @Override
  protected Exchange newExchange() throws SQLException {
    int key = ++lastKey;
    execute(holder, "select pg_advisory_lock(" + key + ")");
    return new Exchange() {
      @Override
      public void call() throws SQLException {
        try (Connection connection = source.getConnection()) {
          execute(connection, "select pg_advisory_xact_lock(" + key + ")");
        }
      }

      @Override
      public boolean hasArrived() throws SQLException {
        return number(holder, "select count(*) from pg_locks where not granted and objid = " + key)
            > 0;
      }

      @Override
      public void answer() throws SQLException {
        execute(holder, "select pg_advisory_unlock(" + key + ")");
      }

      @Override
      public boolean wasStopped() throws SQLException {
        return !hasArrived();
      }
    };
  }
}
