package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.CURFEW;
import static dev.curfew.jdbc.Request.GRACE;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Task;
import dev.curfew.jdbc.internal.base.SqlAction;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The default for any driver, against a double that can be made to misbehave. */
@ExtendWith(CurfewExtension.class)
class UnknownDriverTest {
  private final Gate executing = Gate.stubborn();
  private final ReentrantLock driverLock = new ReentrantLock();
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final AtomicInteger cancels = new AtomicInteger();
  private volatile SqlAction onCancel;

  private <T> T fake(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) -> {
              calls.add(type.getSimpleName() + "." + method.getName());
              return answer(method.getName());
            }));
  }

  private Object answer(String method) throws SQLException {
    switch (method) {
      case "getConnection" -> {
        return fake(Connection.class);
      }
      case "createStatement" -> {
        return fake(Statement.class);
      }
      case "execute" -> {
        driverLock.lock();
        try {
          executing.block();
          throw new SQLException("stopped");
        } finally {
          driverLock.unlock();
        }
      }
      case "cancel" -> {
        cancels.incrementAndGet();
        onCancel.run();
      }
      case "abort" -> executing.open();
      default -> {}
    }
    return false;
  }

  private Request start() {
    DataSource dataSource = CurfewJdbc.wrap(fake(DataSource.class));
    Request request =
        Request.start(
            () -> {
              try (Connection connection = dataSource.getConnection()) {
                execute(connection, "anything");
              }
            });
    executing.awaitArrivals(1);
    return request;
  }

  @Test
  void aCancelThatIsLostIsRepeated(ManualClock clock) {
    onCancel =
        () -> {
          if (cancels.get() == 3) {
            executing.open();
          }
        };
    Request request = start();
    clock.advance(BUDGET);

    assertThat(request.timeout()).hasRootCauseMessage("stopped");
    assertThatEnd(request.scope()).isConfirmed();
    assertThat(executing.interrupts()).isZero();
    assertThat(calls).doesNotContain("Connection.abort").endsWith("Connection.close");
  }

  @Test
  void aCancelThatWaitsForTheDriversLockDelaysNoOtherDeadline(ManualClock clock) {
    onCancel =
        () -> {
          driverLock.lock();
          try {
            executing.open();
          } finally {
            driverLock.unlock();
          }
        };
    Request request = start();
    clock.advance(BUDGET);
    eventually("the cancel blocks", driverLock::hasQueuedThreads);

    Task<Void> other = CURFEW.withBudget(Duration.ofMillis(1)).forkRun(Gate.cooperative()::pass);
    clock.advance(Duration.ofMillis(1));
    assertThatAnswer(other).isTimedOutBy("request");
    assertThat(request.isOver()).isFalse();
    clock.advance(GRACE);

    request.timeout();
    assertThatEnd(request.scope()).isUnconfirmed();
    assertThat(calls).containsSubsequence("Connection.abort", "Connection.close");
  }

  @Test
  void aDriverWithNoCancelKeepsItsConnectionIfTheQueryEndsInTheGracePeriod(ManualClock clock) {
    onCancel =
        () -> {
          throw new SQLFeatureNotSupportedException();
        };
    Request request = start();
    clock.advance(BUDGET);
    eventually("the cancel", () -> cancels.get() > 0);
    executing.open();

    request.timeout();
    assertThat(calls).doesNotContain("Connection.abort");
  }

  @Test
  void aTransactionInWhichAStatementWasStoppedDoesNotCommit(ManualClock clock) throws Exception {
    onCancel = executing::open;
    try (Connection connection = CurfewJdbc.wrap(fake(DataSource.class)).getConnection()) {
      Request request = Request.start(() -> execute(connection, "anything"));
      executing.awaitArrivals(1);
      clock.advance(BUDGET);
      request.timeout();

      assertThatThrownBy(connection::commit).isInstanceOf(SQLTransactionRollbackException.class);
      assertThat(calls).contains("Connection.rollback").doesNotContain("Connection.commit");
    }
  }

  @Test
  void wrappingTouchesNothing() {
    DataSource wrapped = CurfewJdbc.wrap(fake(DataSource.class));

    assertThat(CurfewJdbc.wrap(wrapped)).isSameAs(wrapped);
    assertThat(calls).isEmpty();
  }
}
