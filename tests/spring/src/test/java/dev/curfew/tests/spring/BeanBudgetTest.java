package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.spring.Budget;
import dev.curfew.spring.Curfews;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class BeanBudgetTest extends WebFixture {
  private Stock stock;

  @BeforeEach
  void start() {
    use(App.shared(App.VIRTUAL + false));
    stock = app.bean(Stock.class);
  }

  @Test
  void theCurfewIsOutsideTheTransactionWhichRollsBack() {
    JdbcTemplate jdbc = app.bean(JdbcTemplate.class);

    Task<?> caller = Curfew.inherit("caller").forkRun(() -> stock.reserve(jdbc, probe));
    probe.gate.awaitArrivals(1);
    advance(BUDGET);

    assertThatThrownBy(caller::await)
        .isInstanceOf(DeadlineExceededException.class)
        .hasMessageContaining("Stock.reserve");
    assertThat(probe.events)
        .containsExactly("finally", "completed in BeanBudgetTest.Stock.reserve");
    assertThat(jdbc.queryForObject("select count(*) from reserved", Integer.class)).isZero();
  }

  @Test
  void aMethodsAnnotationReplacesItsClasss() {
    assertThat(stock.byClass()).contains(Duration.ofSeconds(5));
    assertThat(stock.exempt()).isEmpty();
  }

  @Test
  void aNamedCurfewBringsItsBulkhead() {
    Curfews curfews = app.bean(Curfews.class);

    assertThat(stock.named(curfews.bulkhead("one"))).isEqualTo("1 running, PT0.25S");
    assertThat(curfews.get("narrow").budget()).contains(BUDGET);
  }

  @Test
  void theBudgetCoversAReturnedFuture() {
    CompletableFuture<String> future = stock.later(probe);
    probe.gate.awaitArrivals(1);
    advance(BUDGET);

    assertThatThrownBy(future::join).hasCauseInstanceOf(TimeoutException.class);
    probe.gate.awaitInterrupts(1);
  }

  @Test
  void anAsyncMethodGetsItsOwnBudgetOnItsOwnThread() {
    CompletableFuture<Optional<Duration>> remaining =
        Curfew.of("caller", BUDGET).call(stock::inBackground);

    assertThat(remaining.join()).contains(Duration.ofSeconds(5));
  }

  @Test
  void aDetachedMethodOrNamedCurfewIgnoresItsCallersDeadline() {
    Curfew caller = Curfew.of("caller", BUDGET);
    Curfew audit = app.bean(Curfews.class).get("audit");

    assertThat(caller.call(stock::detached)).contains(Duration.ofSeconds(9));
    assertThat(caller.call(() -> audit.call(Curfew::current)).parent()).isEmpty();
  }

  @Test
  void aCheckedExceptionComesThroughAsItIs() {
    assertThatThrownBy(stock::fails).isInstanceOf(EOFException.class);
  }

  @Budget("5s")
  public static class Stock {
    @Budget("1s")
    @Transactional(rollbackFor = Exception.class)
    public void reserve(JdbcTemplate jdbc, Probe probe) throws InterruptedException {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
              probe.events.add("completed in " + Curfew.current().name());
            }
          });
      jdbc.update("insert into reserved values (1)");
      probe.work();
    }

    public Optional<Duration> byClass() {
      return Curfew.current().remaining();
    }

    @Budget(Budget.NONE)
    public Optional<Duration> exempt() {
      return Curfew.current().remaining();
    }

    @Budget(value = " 250ms ", curfew = "narrow")
    public String named(Bulkhead bulkhead) {
      return bulkhead.running() + " running, " + Curfew.current().remaining().orElseThrow();
    }

    @Budget("1s")
    public CompletableFuture<String> later(Probe probe) {
      return Styles.PRODUCER.fork(probe::work);
    }

    @Budget(value = "9s", detached = true)
    public Optional<Duration> detached() {
      return Curfew.current().remaining();
    }

    @Async
    public CompletableFuture<Optional<Duration>> inBackground() {
      return CompletableFuture.completedFuture(Curfew.current().remaining());
    }

    public void fails() throws IOException {
      throw new EOFException();
    }
  }
}
