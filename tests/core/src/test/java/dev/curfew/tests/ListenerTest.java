package dev.curfew.tests;

import static dev.curfew.Verdict.PENDING;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Report;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

/** What listeners hear, in which order, and what reports say. */
class ListenerTest extends CoreFixture {
  private final Recorder recorder = new Recorder();

  @Override
  CurfewRuntime.Builder configure(CurfewRuntime.Builder builder) {
    return builder.listener(recorder);
  }

  @Test
  void workInTimeIsHeardToOpenRunAndEndWithTheChildFirst(ManualClock clock) {
    PAGE.run(() -> STOCK.run(() -> {}));
    assertThat(recorder.heard)
        .containsExactly(
            "opened page",
            "entered page",
            "opened stock",
            "entered stock",
            "left stock",
            "ended stock SUCCESS",
            "left page",
            "ended page SUCCESS");
  }

  @Test
  void aStragglerIsHeardToStopStraggleDiscardAndEnd(ManualClock clock) {
    Task<String> task = STOCK.fork(() -> stuck.pass("late"));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    clock.advance(GRACE);
    clock.advance(GRACE);
    stuck.open();
    assertThatEnd(task).hasOutcome(TIMED_OUT);
    assertThat(recorder.heard)
        .containsExactly(
            "opened stock",
            "entered stock",
            "stopped stock",
            "straggling stock",
            "left stock",
            "discarded stock",
            "ended stock TIMED_OUT");
  }

  @Test
  void workThatNeverStartsIsHeardToOpenAndEnd() {
    STOCK.withBudget(Duration.ZERO).attempt(() -> 1);
    PART.withExecutor(
            job -> {
              throw new RejectedExecutionException();
            })
        .fork(() -> 1)
        .awaitOutcome();
    assertThat(recorder.heard)
        .containsExactly(
            "opened stock",
            "stopped stock",
            "ended stock TIMED_OUT",
            "opened part",
            "ended part REJECTED");
  }

  @Test
  void aScopeEndsOnlyOnceThoughWorkComesAfterItsEnd() {
    PART.call(Curfew::current).wrap(Runnable::run).execute(() -> {});
    assertThat(recorder.heard)
        .containsOnlyOnce("ended part SUCCESS")
        .endsWith("entered part", "left part");
  }

  @Test
  void theListenerThatOpenedReturnsHearsTheRestOfThatScope() {
    Recorder own = new Recorder();
    Recorder first =
        new Recorder() {
          @Override
          public CurfewListener opened(CurfewScope scope) {
            return scope.name().equals("part") ? own : this;
          }
        };
    try (CurfewRuntime runtime =
        CurfewRuntime.builder().clock(new ManualClock()).listener(first).build()) {
      PAGE.withRuntime(runtime).run(() -> PART.run(() -> {}));
    }
    assertThat(own.heard).containsExactly("entered part", "left part", "ended part SUCCESS");
    assertThat(first.heard).containsExactly("entered page", "left page", "ended page SUCCESS");
  }

  @Test
  void aListenerForStopsOnlyHearsNothingOfWorkInTime() {
    Recorder stops =
        new Recorder() {
          @Override
          public boolean onlyStops() {
            return true;
          }
        };
    try (CurfewRuntime runtime = CurfewRuntime.builder().listener(stops).build()) {
      PART.withRuntime(runtime).run(() -> STOCK.withBudget(Duration.ZERO).attempt(() -> 1));
    }
    assertThat(stops.heard).containsExactly("stopped stock", "ended stock TIMED_OUT");
  }

  @Test
  void aListenerThatThrowsIsLoggedAndBreaksNeitherTheScopeNorTheNextListener() {
    RuntimeException failure = new IllegalStateException();
    Recorder throwing =
        new Recorder() {
          @Override
          void hear(String event) {
            throw failure;
          }
        };
    try (CurfewRuntime runtime = configure(CurfewRuntime.builder().listener(throwing)).build()) {
      assertThatOutcome(PART.withRuntime(runtime).attempt(() -> "value")).isSuccess("value");
      assertThatOutcome(STOCK.withRuntime(runtime).withBudget(Duration.ZERO).attempt(() -> 1))
          .isTimedOutBy("stock");
    }
    assertThat(recorder.heard)
        .contains("ended part SUCCESS", "stopped stock", "ended stock TIMED_OUT");
    assertThat(log.errors()).containsOnly(failure);
  }

  @Test
  void aReportGivesTheTimesFromTheOpening(ManualClock clock) {
    clock.advance(ms(5000));
    List<Runnable> queue = new ArrayList<>();
    Task<Void> task =
        PAGE.call(
            () ->
                STOCK
                    .withExecutor(queue::add)
                    .forkRun(
                        () -> {
                          clock.advance(ms(203));
                          clock.advance(ms(40));
                        }));
    Report report = task.scope().report();
    assertThat(report.outcome()).isEqualTo(PENDING);
    clock.advance(ms(100));
    queue.get(0).run();
    assertThat(report.path()).isEqualTo("page > stock");
    assertThat(report.startedAfter()).contains(ms(100));
    assertThat(report.deadlineAfter()).contains(ms(300));
    assertThat(report.timerLateness()).contains(ms(3));
    assertThat(report.stoppedAfter()).contains(ms(303));
    assertThat(report.answeredAfter()).contains(ms(303));
    assertThat(report.endedAfter()).contains(ms(343));
    assertThat(report.error()).containsInstanceOf(DeadlineExceededException.class);
  }

  @Test
  void aReportDescribesItsCurfewAndHowLongItsScopeWasOpen(ManualClock clock) {
    Bulkhead bulkhead = Bulkhead.of("one", 1, 0);
    clock.advance(ms(7));
    Report report =
        STOCK
            .withBulkhead(bulkhead)
            .call(
                () -> {
                  assertThat(Curfew.current().isOutside()).isFalse();
                  clock.advance(ms(20));
                  return Curfew.current().report();
                });
    clock.advance(ms(100));
    assertThat(report.budget()).contains(ms(300));
    assertThat(report.bulkhead()).containsSame(bulkhead);
    assertThat(report.openedAtNanos()).isEqualTo(ms(7).toNanos());
    assertThat(report.elapsed()).isEqualTo(ms(20));
    assertThat(report.confirmed()).isTrue();
  }
}
