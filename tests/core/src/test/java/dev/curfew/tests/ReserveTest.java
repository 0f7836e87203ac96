package dev.curfew.tests;

import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Time for a fallback, and what a wait throws. */
class ReserveTest extends CoreFixture {
  @OnEachThreadKind
  void awaitOutcomeGivesUpOneReserveEarlyAndStopsTheScopesOwnWork(
      ThreadKind threads, ManualClock clock) {
    Caller<Duration> page =
        threads
            .start(
                () ->
                    PAGE.call(
                        () -> {
                          assertThatOutcome(PART.forkRun(slow::pass).awaitOutcome())
                              .isTimedOutBy("page");
                          return remaining();
                        }))
            .parkedIn("awaitOutcome");
    slow.awaitArrivals(1);
    clock.advance(ms(949));
    assertThat(slow.waiting()).isOne();
    clock.advance(ms(1));
    assertThatAnswer(page).isSuccess(ms(50));
    slow.awaitInterrupts(1);
  }

  @Test
  void awaitOutcomeLeavesAnotherScopesTaskRunning(ManualClock clock) {
    Task<String> shared = PART.fork(() -> slow.pass("cached"));
    Caller<String> page =
        ThreadKind.PLATFORM
            .start(() -> PAGE.call(() -> shared.awaitOutcome().orElseOnTimeout("unknown")))
            .parkedIn("awaitOutcome");
    clock.advance(ms(950));
    assertThatAnswer(page).isSuccess("unknown");
    slow.open();
    assertThatAnswer(shared).isSuccess("cached");
  }

  @Test
  void awaitOutcomeInsideTheReserveTakesAnAnswerThatIsThereAndWaitsForNoOther(ManualClock clock) {
    PAGE.run(
        () -> {
          Task<String> done = INLINE.fork(() -> "price");
          Task<Void> running = PART.forkRun(slow::pass);
          clock.advance(ms(960));
          assertThatOutcome(running.awaitOutcome()).isTimedOutBy("page");
          assertThatOutcome(done.awaitOutcome()).isSuccess("price");
        });
  }

  @Test
  void attemptGivesUpOneReserveEarlyAndLeavesNoInterrupt(ManualClock clock) {
    PAGE.run(
        () -> {
          Outcome<String> outcome =
              PART.attempt(
                  () -> {
                    clock.advance(ms(950));
                    return slow.pass("late");
                  });
          assertThatOutcome(outcome)
              .isTimedOutBy("page")
              .error()
              .hasCauseInstanceOf(InterruptedException.class);
          assertThat(interrupted()).isFalse();
          assertThat(remaining()).isEqualTo(ms(50));
        });
  }

  @Test
  void theDefaultReserveIsATenthOfTheScopesTimeAndFiftyMillisecondsAtMost(ManualClock clock) {
    assertThat(STOCK.call(() -> offered())).isEqualTo(ms(270));
    assertThat(PAGE.call(() -> offered())).isEqualTo(ms(950));
    assertThat(STOCK.call(() -> PAGE.call(() -> offered()))).isEqualTo(ms(270));
  }

  @Test
  void theReserveComesFromTheCurrentScopesCurfew(ManualClock clock) {
    assertThat(PAGE.withReserve(ms(400)).call(() -> offered())).isEqualTo(ms(600));
    assertThat(PAGE.withReserve(Duration.ZERO).call(() -> offered())).isEqualTo(ms(1000));
    assertThat(PAGE.call(() -> PART.withReserve(ms(400)).attempt(() -> remaining()).orThrow()))
        .isEqualTo(ms(950));
  }

  @Test
  void anAttemptsOwnBudgetIsNotShortened(ManualClock clock) {
    assertThatOutcome(STOCK.attempt(() -> remaining())).isSuccess(ms(300));
    assertThatOutcome(PAGE.call(() -> STOCK.attempt(() -> remaining()))).isSuccess(ms(300));
  }

  @Test
  void aForkedScopeGivesUpBeforeItsParentSoThatNestedFallbacksWork(ManualClock clock) {
    Caller<String> page =
        ThreadKind.PLATFORM.start(
            () ->
                PAGE.call(
                    () ->
                        PART.fork(
                                () ->
                                    PART.<String>attempt(() -> slow.pass("value"))
                                        .orElseOnTimeout("inner fallback"))
                            .awaitOutcome()
                            .orElseOnTimeout("outer fallback")));
    slow.awaitArrivals(1);
    clock.advance(ms(949));
    assertThatAnswer(page).isSuccess("inner fallback");
  }

  @Test
  void workStartedInsideTheReserveGetsHalfOfWhatRemains(ManualClock clock) {
    PAGE.run(
        () -> {
          clock.advance(ms(950));
          assertThat(offered()).isEqualTo(ms(25));
          clock.advance(ms(30));
          assertThat(offered()).isEqualTo(ms(10));
        });
  }

  @Test
  void aTaskForkedInsideTheReserveIsAwaitedForHalfOfWhatRemains(ManualClock clock) {
    Caller<Duration> page =
        ThreadKind.PLATFORM
            .start(
                () ->
                    PAGE.call(
                        () -> {
                          clock.advance(ms(960));
                          assertThatOutcome(PART.forkRun(slow::pass).awaitOutcome()).is(TIMED_OUT);
                          return remaining();
                        }))
            .parkedIn("awaitOutcome");
    slow.awaitArrivals(1);
    clock.advance(ms(19));
    assertThat(slow.waiting()).isOne();
    clock.advance(ms(1));
    assertThatAnswer(page).isSuccess(ms(20));
  }

  @OnEachThreadKind
  void awaitUsesAllTheTime(ThreadKind threads, ManualClock clock) {
    Caller<String> page =
        threads
            .start(() -> PAGE.call(() -> PART.fork(() -> slow.pass("value")).await()))
            .parkedIn("await");
    slow.awaitArrivals(1);
    clock.advance(ms(999));
    slow.open();
    assertThatAnswer(page).isSuccess("value");
  }

  @Test
  void aFallbackNeverHidesAnOuterTimeout(ManualClock clock) {
    timeoutOf(
        () ->
            PAGE.run(
                () -> {
                  Task<String> done = INLINE.fork(() -> "price");
                  Task<Void> running = PART.forkRun(slow::pass);
                  events.add(
                      timeoutOf(
                              () ->
                                  PART.attempt(
                                      () -> {
                                        clock.advance(ms(1000));
                                        return "late";
                                      }))
                          .scopeName());
                  events.add(timeoutOf(running::awaitOutcome).scopeName());
                  events.add(timeoutOf(done::awaitOutcome).scopeName());
                  events.add(timeoutOf(done::await).scopeName());
                  events.add(timeoutOf(() -> STOCK.attempt(() -> "fresh")).scopeName());
                }));
    assertThat(events).hasSize(5).containsOnly("page");
  }

  @OnEachThreadKind
  void aWaitEndsWithItsScopesStopEvenWithoutAnInterrupt(ThreadKind threads, ManualClock clock) {
    Task<String> shared = PART.fork(() -> stuck.pass("cached"));
    Caller<String> page =
        threads.start(() -> PAGE.withoutInterrupt().call(shared::await)).parkedIn("await");
    clock.advance(ms(1000));
    assertThatAnswer(page).isTimedOutBy("page");
    assertThat(shared).isNotDone();
  }

  @OnEachThreadKind
  void anInterruptFromElsewhereInAWaitStaysSetAndGivesACancellation(ThreadKind threads) {
    Task<String> task = PART.fork(() -> stuck.pass("value"));
    for (Callable<Object> wait :
        List.<Callable<Object>>of(task::await, task::awaitOutcome, () -> PART.call(task::await))) {
      Caller<Object> caller = threads.start(wait).parkedIn("park");
      caller.thread.interrupt();
      assertThatAnswer(caller).isCancelledBecause("interrupted");
      assertThat(caller.leftInterrupted()).isTrue();
    }
  }

  @OnEachThreadKind
  void anInterruptFromElsewhereInTheWorkOfACallStaysSetAndGivesACancellation(ThreadKind threads) {
    Caller<String> caller = threads.start(() -> PART.call(() -> slow.pass("value")));
    slow.awaitArrivals(1);
    caller.thread.interrupt();
    assertThatAnswer(caller)
        .isCancelledBecause("interrupted")
        .error()
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(caller.leftInterrupted()).isTrue();
  }

  @Test
  void anInterruptFromElsewhereSurvivesCallsThatFinishInTime() {
    Thread.currentThread().interrupt();
    PART.run(() -> PART.withoutInterrupt().run(() -> Curfew.current().shielded(() -> 1)));
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aBlockedCallbackOnTheTaskDoesNotUseUpTheReserve(ManualClock clock) {
    List<UnaryOperator<Task<String>>> shapes =
        List.of(task -> task, task -> task.thenApply(String::trim));
    for (UnaryOperator<Task<String>> shape : shapes) {
      Caller<String> page =
          ThreadKind.PLATFORM
              .start(
                  () ->
                      PAGE.call(
                          () -> {
                            Task<String> task = shape.apply(PART.fork(() -> slow.pass("value")));
                            task.whenComplete((value, error) -> stuck.block());
                            return task.awaitOutcome().orElseOnTimeout("fallback");
                          }))
              .parkedIn("awaitOutcome");
      clock.advance(ms(950));
      assertThatAnswer(page).isSuccess("fallback");
    }
  }

  @Test
  void norDoesOneThatIsAttachedDuringTheWaitAndSoRunsFirst(ManualClock clock) {
    for (int round = 0; round < 5; round++) {
      CompletableFuture<Task<String>> shared = new CompletableFuture<>();
      Caller<String> page =
          ThreadKind.PLATFORM
              .start(
                  () ->
                      PAGE.call(
                          () -> {
                            shared.complete(PART.fork(() -> slow.pass("value")));
                            return shared.join().awaitOutcome().orElseOnTimeout("fallback");
                          }))
              .parkedIn("awaitOutcome");
      shared.join().whenComplete((value, error) -> stuck.block());
      clock.advance(ms(950));
      assertThatAnswer(page).isSuccess("fallback");
    }
  }

  @Test
  void awaitOutcomeKeepsItsReserveOnTheSettleOfAnotherScope(ManualClock clock) {
    Task<List<Outcome<Object>>> shared = Tasks.settle(List.of(new CompletableFuture<>()));
    Caller<Boolean> caller =
        ThreadKind.PLATFORM
            .start(() -> STOCK.call(() -> shared.awaitOutcome().isSuccess()))
            .parkedIn("awaitOutcome");
    clock.advance(ms(270));
    assertThatAnswer(caller).isSuccess(false);
    shared.cancel(true);
  }

  @Test
  void aScopeWithNoDeadlineOrPastItsPointOfNoReturnNeverGivesUp(ManualClock clock) {
    Task<String> shared = PART.fork(() -> slow.pass("value"));
    Caller<String> unlimited =
        ThreadKind.PLATFORM.start(() -> PART.call(() -> shared.awaitOutcome().orThrow()));
    Caller<String> committed =
        ThreadKind.PLATFORM.start(
            () ->
                STOCK.call(
                    () -> {
                      Curfew.current().pointOfNoReturn();
                      return shared.awaitOutcome().orThrow();
                    }));
    List.of(unlimited, committed).forEach(caller -> caller.parkedIn("awaitOutcome"));
    clock.advance(Duration.ofDays(1));
    slow.open();
    assertThatAnswer(unlimited).isSuccess("value");
    assertThatAnswer(committed).isSuccess("value");
  }

  @Test
  void inAForkHalfOfWhatRemainsCountsToItsParentsGivingUpUntilThatIsPast(ManualClock clock) {
    CurfewScope fork = PAGE.call(() -> PART.fork(Curfew::current).await());
    Supplier<Duration> timeOfAnAttempt = () -> PART.attempt(() -> remaining()).orThrow();
    clock.advance(ms(930));
    assertThat(inside(fork, timeOfAnAttempt)).isEqualTo(ms(10));
    clock.advance(ms(20));
    assertThat(inside(fork, timeOfAnAttempt)).isEqualTo(ms(25));
  }

  @Test
  void awaitOutcomeOnADerivedStageStopsOnlyTheScopesOwnWork(ManualClock clock) {
    Task<Object> shared = PART.callAsync(CompletableFuture::new).thenApply(value -> value);
    CompletableFuture<Object> composed = new CompletableFuture<>();
    List<Supplier<Task<Object>>> stages =
        List.of(
            () -> shared,
            () -> INLINE.fork(() -> 1).thenCompose(value -> PART.callAsync(() -> composed)));
    for (Supplier<Task<Object>> stage : stages) {
      Caller<Outcome<Object>> caller =
          ThreadKind.PLATFORM
              .start(() -> PAGE.call(() -> stage.get().awaitOutcome()))
              .parkedIn("awaitOutcome");
      clock.advance(ms(950));
      assertThatAnswer(caller).is(SUCCESS);
      assertThatOutcome(caller.join()).isTimedOutBy("page");
    }
    eventually(composed::isCancelled);
    assertThat(shared.cancel(true)).isTrue();
  }

  private static Duration offered() {
    return PART.attempt(() -> remaining()).orThrow();
  }
}
