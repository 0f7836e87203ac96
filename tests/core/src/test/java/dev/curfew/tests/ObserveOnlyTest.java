package dev.curfew.tests;

import static dev.curfew.Verdict.CANCELLED;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Outcome;
import dev.curfew.Report;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Budgets are tried on real traffic, and stop nothing. */
class ObserveOnlyTest extends CoreFixture {
  private final Recorder recorder = new Recorder();

  @Override
  CurfewRuntime.Builder configure(CurfewRuntime.Builder builder) {
    return builder.observeOnly(true).listener(recorder);
  }

  @ParameterizedTest
  @EnumSource
  void aBudgetThatRunsOutIsReportedOnceAndTheWorkGoesOn(FrontEnd frontEnd, ManualClock clock) {
    CompletableFuture<Outcome<String>> answer = frontEnd.start(STOCK, () -> slow.pass("value"));
    slow.awaitArrivals(1);
    clock.advance(ms(299));
    assertThat(recorder.heard).doesNotContain("overdue stock");
    clock.advance(ms(1));
    clock.advance(ms(5000));
    slow.open();
    assertThatOutcome(answer.join()).isSuccess("value");
    assertThat(recorder.heard)
        .containsOnlyOnce("overdue stock")
        .doesNotContain("stopped stock", "straggling stock");
  }

  @Test
  void adaptersSeeNoDeadlineAndASpentBudgetStillRuns(ManualClock clock) {
    STOCK
        .withBudget(Duration.ZERO)
        .run(
            () -> {
              Curfew.current().checkpoint();
              assertThat(Curfew.current().remaining()).isEmpty();
              assertThatOutcome(PART.attempt(() -> "value")).isSuccess("value");
            });
  }

  @Test
  void workThatWasAnsweredInTimeIsNotOverdue(ManualClock clock) {
    Task<Void> child = STOCK.call(() -> PART.forkRun(stuck::pass));
    clock.advance(ms(300));
    assertThat(child.scope().parent().orElseThrow().report().overdue()).isFalse();
    assertThat(recorder.heard).noneMatch(event -> event.startsWith("overdue"));
  }

  @Test
  void aBulkheadAdmitsEverythingButABatchKeepsItsLimit(ManualClock clock) {
    Bulkhead bulkhead = Bulkhead.of("one", 1, 0);
    List<Runnable> submitted = new ArrayList<>();
    List<Task<Integer>> tasks =
        PART.withBulkhead(bulkhead)
            .withExecutor(submitted::add)
            .forkEach(List.of(1, 2, 3, 4), 3, item -> item);
    assertThat(submitted).hasSize(3);
    assertThat(bulkhead.running()).isEqualTo(3);
    tasks.get(3).cancel(true);
    submitted.forEach(Runnable::run);
    assertThat(bulkhead.running()).isZero();
  }

  @Test
  void whatTheProgramAsksForStillHappens(ManualClock clock) {
    Task<Void> cancelled = STOCK.forkRun(slow::pass);
    Task<Void> limited = STOCK.forkRun(slow::pass).orTimeout(10, MILLISECONDS);
    cancelled.cancel(true);
    clock.advance(ms(10));
    assertThatEnd(cancelled).hasOutcome(CANCELLED);
    assertThatEnd(limited).hasOutcome(TIMED_OUT);
  }

  @Test
  void aListenerForStopsOnlyHearsTheEndOfOverdueWorkAlone() {
    Recorder stops =
        new Recorder() {
          @Override
          public boolean onlyStops() {
            return true;
          }
        };
    ManualClock clock = new ManualClock();
    try (CurfewRuntime runtime =
        configure(CurfewRuntime.builder()).clock(clock).listener(stops).build()) {
      PAGE.withRuntime(runtime)
          .run(
              () ->
                  STOCK.run(
                      () -> {
                        clock.advance(ms(300));
                      }));
      eventually(() -> recorder.heard.contains("ended page SUCCESS"));
    }
    assertThat(stops.heard).containsExactly("overdue stock", "ended stock SUCCESS");
  }

  @Test
  void theReportOfOverdueWorkSaysSo(ManualClock clock, CurfewRuntime runtime) {
    Report report =
        STOCK.call(
            () -> {
              clock.advance(ms(300));
              return Curfew.current().report();
            });
    assertThat(runtime.isObserveOnly()).isTrue();
    assertThat(report.overdue()).isTrue();
  }
}
