package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.IMetricsTracker;
import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.FreezingProxy;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@ExtendWith(CurfewExtension.class)
class PoolWaitTest {
  private static final String POOL_WAIT = "jdbc.waitingFor=a connection from the pool";

  private static void awaitWaiters(Database db, int count) {
    eventually(
        "the waiters", () -> db.pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == count);
  }

  @Test
  void theTimeoutNamesTheWaitForAnEmptyPool(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      try (Connection taken = db.pool.getConnection()) {
        Request request = Request.start(() -> db.execute("select 1"));
        Task<Connection> task = CURFEW.fork(db.dataSource::getConnection);
        awaitWaiters(db, 2);
        clock.advance(BUDGET);

        assertThat(request.timeout()).hasMessageContaining(POOL_WAIT);
        assertThatThrownBy(task::await).hasMessageContaining(POOL_WAIT);
        assertThatEnd(task).isConfirmed();
        awaitWaiters(db, 0);
      }
      db.assertSurvived();
    }
  }

  @Test
  void theInterruptThatEndsTheWaitDoesNotOutliveIt(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2);
        Connection taken = db.pool.getConnection()) {
      CompletableFuture<Boolean> flag = new CompletableFuture<>();
      CURFEW
          .withoutInterrupt()
          .forkRun(
              () -> {
                try {
                  db.execute("select 1");
                } finally {
                  flag.complete(Thread.currentThread().isInterrupted());
                }
              });
      awaitWaiters(db, 1);
      clock.advance(BUDGET);

      assertThat(flag.join()).isFalse();
    }
  }

  @Test
  void aLaterTimeoutDoesNotBlameThePool(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      Request request =
          Request.start(
              () -> {
                db.execute("select 1");
                clock.advance(BUDGET);
              });

      assertThat(request.timeout()).hasMessageNotContaining("pool");
    }
  }

  @Test
  void aPoolThatIsStuckValidatingFreesTheCallerAndKeepsItsConnection(ManualClock clock)
      throws Exception {
    try (Database db = Database.behindProxy(Driver.POSTGRES)) {
      long idleSince = System.nanoTime();
      eventually("Hikari wants to validate", () -> System.nanoTime() - idleSince > 520_000_000);
      db.proxy.freeze();
      Request request = Request.start(() -> db.execute("select 1"));
      db.proxy.awaitHeld(1);
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasMessageContaining(POOL_WAIT);
      db.proxy.thaw();
      assertThatEnd(request.scope()).isConfirmed();
      db.assertSurvived();
    }
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void aVirtualThreadThatIsStuckConnectingIsFreedAfterTheGracePeriod(ManualClock clock)
      throws Exception {
    try (FreezingProxy proxy = FreezingProxy.to(Driver.POSTGRES.server().port())) {
      proxy.freeze();
      DataSource unpooled =
          CurfewJdbc.wrap(new DriverManagerDataSource(Driver.POSTGRES.url(proxy.port())));
      Request request = Request.start(() -> unpooled.getConnection().close());
      eventually("the login", () -> request.isIn("SocketInputStream.read"));
      clock.advance(BUDGET);
      assertThat(request.isOver()).isFalse();
      clock.advance(Request.GRACE);

      assertThat(request.timeout()).hasMessageContaining(POOL_WAIT);
      assertThatEnd(request.scope()).isUnconfirmed();
    }
  }

  @Test
  void aConnectionThatThePoolGivesAfterTheStopIsHandedOver(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      Gate gate = Gate.stubborn();
      DataSource slow =
          new DelegatingDataSource(db.pool) {
            @Override
            public Connection getConnection() throws SQLException {
              gate.block();
              return super.getConnection();
            }
          };
      AtomicBoolean received = new AtomicBoolean();
      Task<Void> task =
          CURFEW.forkRun(
              () -> {
                try (Connection connection = CurfewJdbc.wrap(slow).getConnection()) {
                  received.set(!connection.isClosed());
                }
              });
      gate.awaitArrivals(1);
      clock.advance(BUDGET);
      gate.open();

      assertThatEnd(task).isConfirmed();
      assertThat(received).isTrue();
      db.assertSurvived();
    }
  }

  @Test
  void aConnectionThatComesBackAsALateValueIsClosed(ManualClock clock) throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      Gate gate = Gate.stubborn();
      Task<Connection> task = CURFEW.fork(() -> gate.pass(db.dataSource.getConnection()));
      gate.awaitArrivals(1);
      clock.advance(BUDGET);
      gate.open();

      assertThatEnd(task).isClean();
      assertThat(db.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }
  }

  @Test
  void aQuietPoolIsAskedOnAnotherThreadOnlyIfItWillValidate() throws Exception {
    List<Thread> borrowers = new CopyOnWriteArrayList<>();
    AtomicLong lastUse = new AtomicLong();
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl("jdbc:h2:mem:");
      pool.setMaximumPoolSize(3);
      pool.setMetricsTrackerFactory(
          (name, stats) ->
              new IMetricsTracker() {
                @Override
                public void recordConnectionAcquiredNanos(long nanos) {
                  borrowers.add(Thread.currentThread());
                }
              });
      Callable<Boolean> borrowsHere =
          () -> {
            CURFEW.run(() -> CurfewJdbc.wrap(pool).getConnection().close());
            lastUse.set(System.nanoTime());
            return borrowers.get(borrowers.size() - 1) == Thread.currentThread();
          };
      borrowsHere.call();
      eventually("Hikari wants to validate", () -> System.nanoTime() - lastUse.get() > 700_000_000);

      assertThat(borrowsHere.call()).isFalse();
      eventually("a borrow soon after another", borrowsHere);
    }
  }

  @Test
  void thePoolsOwnErrorStaysWhatItIs() throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      db.pool.close();

      assertThatThrownBy(() -> CURFEW.call(db.dataSource::getConnection))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("has been closed");
    }
  }
}
