package dev.curfew.tests;

import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertAllEnded;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One outcome, and what becomes of a result that comes too late. */
class AnsweringTest extends CoreFixture {
  @ParameterizedTest
  @EnumSource
  void workThatFinishesFirstGivesItsValueEvenNull(FrontEnd frontEnd, ManualClock clock) {
    assertThatOutcome(frontEnd.run(STOCK, () -> "seven")).isSuccess("seven");
    assertThatOutcome(frontEnd.run(STOCK, () -> null)).isSuccess(null);
  }

  @Test
  void aLaterDeadlineOrCancelLeavesTheOutcomeAlone(ManualClock clock) {
    Task<String> task = STOCK.fork(() -> "seven");
    assertThatAnswer(task).isSuccess("seven");
    clock.advance(ms(300));
    task.scope().cancel("too late");
    assertThat(task.cancel(true)).isFalse();
    assertThatAnswer(task).isSuccess("seven");
    assertThatEnd(task).hasOutcome(SUCCESS).hasOverrun(Duration.ZERO);
  }

  @OnEachThreadKind
  void callRunsOnTheCallersThreadAndReturnsOnlyWhenTheWorkDoes(
      ThreadKind threads, ManualClock clock) {
    AtomicReference<Thread> worker = new AtomicReference<>();
    Caller<String> caller =
        threads.start(
            () ->
                STOCK.call(
                    () -> {
                      worker.set(Thread.currentThread());
                      return stuck.pass("late");
                    }));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    stuck.awaitInterrupts(1);
    assertThat(caller).isNotDone();
    stuck.open();
    assertThatAnswer(caller).isTimedOutBy("stock").hadStarted().error().hasNoCause();
    assertThat(worker).hasValue(caller.thread);
  }

  @ParameterizedTest
  @EnumSource
  void aLateValueIsDiscardedAndTheOutcomeStaysATimeout(
      FrontEnd frontEnd, ManualClock clock, CurfewRuntime runtime) {
    Lease lease = new Lease();
    CompletableFuture<Outcome<Lease>> answer = frontEnd.start(STOCK, () -> stuck.pass(lease));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    stuck.open();
    assertThatOutcome(answer.join()).isTimedOutBy("stock");
    assertAllEnded(runtime);
    assertThat(lease.closes()).isOne();
  }

  @Test
  void aValueInTimeIsNotDiscarded(ManualClock clock) {
    Task<Lease> task = STOCK.fork(Lease::new);
    assertThatEnd(task).isClean();
    clock.advance(ms(5000));
    assertThat(task.await().closes()).isZero();
  }

  @Test
  void theDefaultDiscardLeavesAnyOtherCloseableOpen(ManualClock clock) {
    AutoCloseable shared = () -> events.add("closed");
    timeoutOf(() -> STOCK.call(() -> late(clock, shared)));
    assertThat(events).isEmpty();
  }

  @Test
  void aDiscardActionReplacesTheDefaultAndIsNotGivenNull(ManualClock clock) {
    List<Object> discarded = new ArrayList<>();
    Lease lease = new Lease();
    timeoutOf(() -> STOCK.withDiscard(discarded::add).call(() -> late(clock, lease)));
    timeoutOf(() -> STOCK.withDiscard(discarded::add).call(() -> late(clock, null)));
    assertThat(discarded).containsExactly(lease);
    assertThat(lease.closes()).isZero();
  }

  @Test
  void aDiscardActionRunsUninterruptedAndItsFailureGoesToTheReport(ManualClock clock) {
    RuntimeException refused = new IllegalStateException();
    Curfew failing =
        STOCK.withDiscard(
            value -> {
              events.add("interrupted: " + interrupted());
              throw refused;
            });
    Task<String> task = failing.withExecutor(Runnable::run).fork(() -> late(clock, "late"));
    assertThatEnd(task).hasOutcome(TIMED_OUT).lateErrors().containsExactly(refused);
    assertThat(events).containsExactly("interrupted: false");
  }

  @Test
  void aLateExceptionOfATaskGoesToTheReport(ManualClock clock) {
    Task<Object> task = STOCK.fork(() -> raise(stuck.pass(broken)));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    stuck.open();
    assertThatEnd(task).hasOutcome(TIMED_OUT).lateErrors().containsExactly(broken);
    assertThatAnswer(task).isTimedOutBy("stock");
  }

  @Test
  void aLateExceptionOfACallIsTheCauseAndGoesToTheReport(ManualClock clock) {
    AtomicReference<CurfewScope> scope = new AtomicReference<>();
    assertThat(
            timeoutOf(
                () ->
                    STOCK.call(
                        () -> {
                          scope.set(Curfew.current());
                          return raise(late(clock, broken));
                        })))
        .cause()
        .isSameAs(broken);
    assertThatEnd(scope.get()).lateErrors().containsExactly(broken);
  }

  @Test
  void aLateExceptionStaysTheCauseThroughNestedCalls(ManualClock clock) {
    assertThat(timeoutOf(() -> STOCK.call(() -> PART.call(() -> raise(late(clock, broken))))))
        .hasMessageContaining("stock > part")
        .cause()
        .isSameAs(broken);
  }

  @Test
  void anAdapterCanHandAValueToTheDiscardActionEvenAfterTheEnd() {
    Lease lease = new Lease();
    PART.call(AdapterScope::current).discard(lease);
    PART.withDiscard(value -> events.add("discarded " + value))
        .call(AdapterScope::current)
        .discard("row");
    assertThat(lease.closes()).isOne();
    assertThat(events).containsExactly("discarded row");
  }

  @Test
  void aLateExceptionOfANestedCallReachesTheReportOfTheTaskAroundIt(ManualClock clock) {
    Task<Object> task = STOCK.fork(() -> PART.call(() -> raise(stuck.pass(broken))));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    stuck.open();
    assertThatEnd(task).lateErrors().containsExactly(broken);
  }

  private static <T> T late(ManualClock clock, T value) {
    clock.advance(ms(300));
    return value;
  }
}
