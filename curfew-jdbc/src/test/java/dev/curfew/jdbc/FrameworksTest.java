package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Request.BUDGET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Action;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.sql.DataSource;
import net.javacrumbs.shedlock.core.DefaultLockingTaskExecutor;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.engine.jdbc.connections.spi.AbstractDataSourceBasedMultiTenantConnectionProviderImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(CurfewExtension.class)
class FrameworksTest {
  @Entity(name = "account")
  static class Account {
    @Id int id;
    int balance;
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "H2"})
  void jdbcTemplateStopsAndRollsBack(Driver driver, ManualClock clock) throws Exception {
    try (Database db = Database.open(driver)) {
      Gate written = Gate.cooperative();
      written.open();
      JdbcTemplate jdbc = new JdbcTemplate(db.dataSource);
      TransactionTemplate transaction =
          new TransactionTemplate(new JdbcTransactionManager(db.dataSource));
      Request request =
          Request.start(
              () ->
                  transaction.executeWithoutResult(
                      status -> {
                        jdbc.update("update account set balance = ?", 1);
                        written.block();
                        jdbc.queryForList(driver.endless);
                      }));
      written.awaitArrivals(1);
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasCauseInstanceOf(QueryTimeoutException.class);
      assertThat(db.balance()).isZero();
      db.assertSurvived();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void springNeverTakesACommitOnTheWireForARollback(boolean answered, ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES)) {
      AtomicInteger completion = new AtomicInteger(-1);
      TransactionSynchronization observer =
          new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
              completion.set(status);
            }
          };
      TransactionTemplate transaction =
          new TransactionTemplate(new JdbcTransactionManager(db.dataSource));
      Request request =
          Request.start(
              () ->
                  transaction.executeWithoutResult(
                      status -> {
                        TransactionSynchronizationManager.registerSynchronization(observer);
                        new JdbcTemplate(db.dataSource).update("update account set balance = 1");
                        db.proxy.freeze();
                      }));
      db.proxy.awaitHeld(1);
      clock.advance(BUDGET);
      if (answered) {
        db.proxy.thaw();
      } else {
        clock.advance(Request.COMMIT_TIME);
      }

      assertThat(request.timeout())
          .hasMessageContaining("jdbc.lastCommit=" + (answered ? "committed" : "unknown"));
      assertThat(completion)
          .hasValue(
              answered
                  ? TransactionSynchronization.STATUS_COMMITTED
                  : TransactionSynchronization.STATUS_UNKNOWN);
    }
  }

  @Test
  void aStreamOfJdbcTemplateGivesItsConnectionBack(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      JdbcTemplate jdbc = new JdbcTemplate(db.dataSource);
      Request request =
          Request.start(() -> jdbc.queryForStream(Driver.H2.endless, (row, i) -> i).close());
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      request.timeout();
      assertThat(db.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }
  }

  @Test
  void shedLockReleasesItsLockAfterATimeout(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.POSTGRES)) {
      execute(db.witness, "drop table if exists shedlock");
      execute(
          db.witness,
          "create table shedlock (name text primary key, lock_until timestamp, locked_at timestamp, locked_by text)");
      LockProvider locks = new JdbcTemplateLockProvider(db.dataSource);
      Supplier<LockConfiguration> job =
          () -> new LockConfiguration(Instant.now(), "job", BUDGET, Duration.ZERO);
      Runnable slow = () -> new JdbcTemplate(db.dataSource).execute(Driver.POSTGRES.endless);
      Request request =
          Request.start(
              () -> new DefaultLockingTaskExecutor(locks).executeWithLock(slow, job.get()));
      db.awaitBlocked(request);
      clock.advance(BUDGET);

      request.timeout();
      assertThat(locks.lock(job.get())).isPresent();
    }
  }

  @Test
  void hibernateResetsItsTenantAndGivesTheConnectionBack(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.POSTGRES)) {
      Configuration configuration = new Configuration();
      configuration
          .getProperties()
          .put(
              "hibernate.multi_tenant_connection_provider", new SchemaForEachTenant(db.dataSource));
      try (SessionFactory hibernate = configuration.buildSessionFactory()) {
        Request request =
            Request.start(
                () -> {
                  try (Session session =
                      hibernate.withOptions().tenantIdentifier((Object) "acme").openSession()) {
                    session.inTransaction(
                        tx ->
                            session
                                .createNativeQuery(Driver.POSTGRES.endless, Object.class)
                                .list());
                  }
                });
        db.awaitBlocked(request);
        clock.advance(BUDGET);

        request.timeout();
        assertThat(db.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        db.assertSurvived();
        assertThat(new JdbcTemplate(db.pool).queryForObject("show search_path", String.class))
            .isEqualTo("public");
      }
    }
  }

  @SuppressWarnings("serial")
  private static final class SchemaForEachTenant
      extends AbstractDataSourceBasedMultiTenantConnectionProviderImpl<Object> {
    private final DataSource source;

    SchemaForEachTenant(DataSource source) {
      this.source = source;
    }

    @Override
    protected DataSource selectAnyDataSource() {
      return source;
    }

    @Override
    protected DataSource selectDataSource(Object tenant) {
      return source;
    }

    @Override
    public Connection getConnection(Object tenant) throws SQLException {
      Connection connection = source.getConnection();
      execute(connection, "set search_path = " + tenant);
      return connection;
    }

    @Override
    public void releaseConnection(Object tenant, Connection connection) throws SQLException {
      execute(connection, "set search_path = public");
      connection.close();
    }
  }

  @Test
  void hibernateStopsInAQueryAndInAFlush(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.POSTGRES)) {
      Configuration configuration = new Configuration().addAnnotatedClass(Account.class);
      configuration.getProperties().put("jakarta.persistence.nonJtaDataSource", db.dataSource);
      try (SessionFactory hibernate = configuration.buildSessionFactory()) {
        List<Action<?>> work =
            List.of(
                () ->
                    hibernate.inTransaction(
                        s -> s.createNativeQuery(Driver.POSTGRES.endless, Object.class).list()),
                () -> hibernate.inTransaction(s -> s.find(Account.class, 1).balance = 1));
        for (Action<?> action : work) {
          db.lock();
          Request request = Request.start(action);
          db.awaitBlocked(request);
          clock.advance(BUDGET);

          assertThat(request.timeout()).hasRootCauseInstanceOf(SQLException.class);
          db.unlock();
          db.assertSurvived();
          assertThat(db.balance()).isZero();
        }
      }
    }
  }
}
