package dev.curfew.tests;

import static dev.curfew.Verdict.FAILED;
import static dev.curfew.Verdict.REJECTED;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.Hedge;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class HedgeTest extends CoreFixture {
  private final Hedge hedge = Hedge.after(ms(50));
  private final AtomicInteger attempts = new AtomicInteger();

  @Test
  void anAnswerBeforeTheDelayStartsNoSecondAttemptEvenAFailure(ManualClock clock) {
    assertThatAnswer(hedge.fork(PAGE, attempts::incrementAndGet)).isSuccess(1);
    assertThatAnswer(
            hedge.fork(PAGE, () -> attempts.incrementAndGet() == 2 ? raise(broken) : "again"))
        .isFailedWith(broken);
    clock.advance(ms(50));
    assertThat(attempts).hasValue(2);
  }

  @OnEachThreadKind
  void theSecondAttemptStartsAfterTheDelayWithWhatIsLeftAndTheLoserStops(
      ThreadKind threads, ManualClock clock) {
    Task<Duration> task =
        hedge.fork(
            PAGE.withExecutor(threads.executor()),
            () -> attempts.incrementAndGet() == 1 ? slow.pass(null) : remaining());
    slow.awaitArrivals(1);
    clock.advance(ms(49));
    clock.advance(ms(1));
    assertThatAnswer(task).isSuccess(ms(950));
    assertThatEnd(task).isClean();
    assertThat(slow.interrupts()).isOne();
  }

  @Test
  void theFirstAttemptCanStillWinAndTheLosersLateValueIsDiscarded(ManualClock clock) {
    Lease winner = new Lease();
    Lease loser = new Lease();
    Task<Lease> task = hedged(PAGE, clock, () -> slow.pass(winner), () -> stuck.pass(loser));
    stuck.awaitArrivals(1);
    slow.open();
    assertThatAnswer(task).isSuccess(winner);
    assertThat(hasEnded(task.scope())).isFalse();
    stuck.open();
    assertThatEnd(task).isClean();
    assertThat(List.of(winner.closes(), loser.closes())).containsExactly(0, 1);
  }

  @Test
  void ifBothFailOneFailureCarriesTheOther(ManualClock clock) {
    Task<Object> task =
        hedged(
            PAGE, clock, () -> raise(slow.pass(broken)), () -> raise(slow.pass(new IOException())));
    slow.awaitArrivals(2);
    slow.open();
    assertThatAnswer(task)
        .is(FAILED)
        .error()
        .satisfies(error -> assertThat(error.getSuppressed()).hasSize(1));
  }

  @Test
  void theBudgetStopsBothAttempts(ManualClock clock) {
    Task<String> task = hedged(STOCK, clock, () -> slow.pass("first"), () -> slow.pass("second"));
    slow.awaitArrivals(2);
    clock.advance(ms(250));
    assertThatAnswer(task).isTimedOutBy("stock");
    assertThatEnd(task).isClean();
    assertThat(slow.interrupts()).isEqualTo(2);
  }

  @Test
  void theSecondAttemptNeedsAPermitOfItsOwn(ManualClock clock) {
    Bulkhead bulkhead = Bulkhead.of("one", 1, 0);
    Task<String> task =
        hedged(PAGE.withBulkhead(bulkhead), clock, () -> slow.pass("first"), () -> "second");
    slow.open();
    assertThatAnswer(task).isSuccess("first");
    assertThatEnd(task).isClean();
    assertThat(attempts).hasValue(1);
    assertThat(bulkhead.running()).isZero();
  }

  @Test
  void anAttemptPastItsPointOfNoReturnIsNotHedged(ManualClock clock) {
    Task<String> task =
        hedged(
            PAGE,
            clock,
            () -> {
              Curfew.current().pointOfNoReturn();
              return slow.pass("paid");
            },
            () -> "paid twice");
    slow.open();
    assertThatAnswer(task).isSuccess("paid");
    assertThatEnd(task).isClean();
    assertThat(attempts).hasValue(1);
  }

  @Test
  void whenEveryCallIsSlowSecondAttemptsAddOnlyTheirFractionBeyondABurst(ManualClock clock) {
    Curfew neverRuns = PAGE.withExecutor(job -> attempts.incrementAndGet());
    for (int i = 0; i < 200; i++) {
      Task<Integer> task = hedge.fork(neverRuns, () -> 1);
      clock.advance(ms(50));
      task.cancel(true);
    }
    assertThat(attempts.get() - 200).isBetween(20, 30);
  }

  @Test
  void aSecondAttemptWithNoPermitDoesNotHideTheFirstsFailure(ManualClock clock) {
    Task<Object> task =
        Hedge.after(ms(50))
            .fork(PAGE.withBulkhead(Bulkhead.of("one", 1, 0)), () -> raise(slow.pass(broken)));
    slow.awaitArrivals(1);
    clock.advance(ms(50));
    slow.open();
    assertThatAnswer(task).isFailedWith(broken);
  }

  @Test
  void aHedgeThatItsExecutorRefusesIsRejected(ManualClock clock) {
    Curfew refused =
        PAGE.withExecutor(
            job -> {
              throw new RejectedExecutionException();
            });
    assertThatAnswer(Hedge.after(ms(50)).fork(refused, () -> 1)).is(REJECTED);
  }

  /** Returns once the delay is over. The first attempt must wait at the slow gate. */
  private <T> Task<T> hedged(
      Curfew curfew, ManualClock clock, Callable<T> first, Callable<T> second) {
    Task<T> task =
        hedge.fork(curfew, () -> (attempts.incrementAndGet() == 1 ? first : second).call());
    slow.awaitArrivals(1);
    clock.advance(ms(50));
    return task;
  }
}
