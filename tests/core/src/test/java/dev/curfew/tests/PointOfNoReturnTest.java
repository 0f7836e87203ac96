package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A payment that went through is not reported as a timeout. */
class PointOfNoReturnTest extends CoreFixture {
  @Test
  void itThrowsIfTheScopeHasStopped(ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  clock.advance(ms(300));
                  Curfew.current().pointOfNoReturn();
                  events.add("paid");
                }));
    assertThat(events).isEmpty();
  }

  @Test
  void noLaterStopTouchesTheScopeOrThoseAroundItOnThisThread(ManualClock clock) {
    String result =
        PAGE.call(
            () -> {
              CurfewScope page = Curfew.current();
              return STOCK
                  .attempt(
                      () -> {
                        Curfew.current().onStop(() -> events.add("stopped"));
                        Curfew.current().pointOfNoReturn();
                        clock.advance(ms(5000));
                        page.cancel("the user left");
                        Curfew.current().checkpoint();
                        return interrupted() || page.isStopped() ? "touched" : "paid";
                      })
                  .orThrow();
            });
    assertThat(result).isEqualTo("paid");
    assertThat(events).isEmpty();
  }

  @Test
  void theWorksOwnFailureIsTheOutcome(ManualClock clock) {
    assertThatThrownBy(
            () ->
                PAGE.call(
                    () ->
                        STOCK.call(
                            () -> {
                              Curfew.current().pointOfNoReturn();
                              clock.advance(ms(5000));
                              throw broken;
                            })))
        .isSameAs(broken);
  }

  @Test
  void curfewsOpenedAfterwardsHaveOnlyTheirOwnBudgets(ManualClock clock) {
    STOCK.run(
        () -> {
          Curfew.current().pointOfNoReturn();
          Task<Void> receipt = PAGE.forkRun(slow::pass);
          clock.advance(ms(999));
          assertThat(receipt).isNotDone();
          assertThat(PAGE.call(() -> remaining())).isEqualTo(ms(1000));
          assertThat(PART.call(() -> Curfew.current().remaining())).isEmpty();
          clock.advance(ms(1));
          assertThatOutcome(receipt.awaitOutcome()).isTimedOutBy("page");
        });
  }

  @Test
  void childrenOpenedEarlierStillStop(ManualClock clock) {
    STOCK.run(
        () -> {
          Task<Void> earlier = PART.forkRun(slow::pass);
          PART.run(() -> Curfew.current().pointOfNoReturn());
          clock.advance(ms(300));
          assertThatOutcome(earlier.awaitOutcome()).isTimedOutBy("stock");
        });
  }

  @OnEachThreadKind
  void aTaskWaitsForItsWorkButItsParentOnAnotherThreadStillTimesOut(
      ThreadKind threads, ManualClock clock) {
    Task<Object> parent = STOCK.callAsync(CompletableFuture::new);
    Task<String> payment =
        inside(parent.scope(), () -> PART.withExecutor(threads.executor()).fork(this::pay));
    slow.awaitArrivals(1);
    clock.advance(ms(300));
    assertThatAnswer(parent).isTimedOutBy("stock");
    assertThat(payment).isNotDone();
    slow.open();
    assertThatAnswer(payment).isSuccess("paid");
  }

  @Test
  void aTaskPastItCannotBeCompletedFromOutside(ManualClock clock) {
    Task<String> payment = STOCK.fork(this::pay);
    slow.awaitArrivals(1);
    assertThat(payment.cancel(true)).isFalse();
    assertThat(payment.complete("guessed")).isFalse();
    payment.orTimeout(1, MILLISECONDS).completeOnTimeout("guessed", 2, MILLISECONDS);
    clock.advance(ms(300));
    slow.open();
    assertThatAnswer(payment).isSuccess("paid");
  }

  @Test
  void itDoesNotReachAcrossDetached(ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () ->
                    events.add(
                        PAGE.detached()
                            .call(
                                () -> {
                                  Curfew.current().pointOfNoReturn();
                                  clock.advance(ms(5000));
                                  return interrupted() ? "touched" : "paid";
                                }))));
    assertThat(events).containsExactly("paid");
  }

  @Test
  void theStartOfACallAsyncPastItIsNotInterruptedByTheCallAroundIt(ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () ->
                    PART.callAsync(
                        () -> {
                          Curfew.current().pointOfNoReturn();
                          clock.advance(ms(300));
                          return CompletableFuture.completedFuture(
                              events.add("interrupted " + interrupted()));
                        })));
    assertThat(events).containsExactly("interrupted false");
  }

  @Test
  void aTaskThatItsCallerRunsIsNotInterruptedPastItsPointOfNoReturn(ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () ->
                    INLINE.forkRun(
                        () -> {
                          Curfew.current().pointOfNoReturn();
                          clock.advance(ms(300));
                          events.add("interrupted " + interrupted());
                        })));
    assertThat(events).containsExactly("interrupted false");
  }

  @Test
  void aChildThatEndedEarlierStillHasItsDeadlineAfterTheStopHasPassedThrough(ManualClock clock) {
    Task<CurfewScope> payment =
        STOCK.call(
            () ->
                PART.fork(
                    () -> {
                      CurfewScope earlier = PART.call(Curfew::current);
                      Curfew.current().pointOfNoReturn();
                      return stuck.pass(earlier);
                    }));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    stuck.open();
    assertThat(timeoutOf(payment.await()::checkpoint).scopeName()).isEqualTo("stock");
  }

  @Test
  void aCallInAStagesFunctionDoesNotReachTheScopeThatAttachedIt(ManualClock clock) {
    List<Runnable> queue = new ArrayList<>();
    Task<Object> page =
        PAGE.callAsync(
            () -> {
              PART.withExecutor(queue::add)
                  .fork(() -> 1)
                  .thenRun(() -> PART.run(() -> Curfew.current().pointOfNoReturn()));
              return new CompletableFuture<>();
            });
    STOCK.run(queue.remove(0)::run);
    clock.advance(ms(1000));
    assertThatAnswer(page).isTimedOutBy("page");
  }

  @Test
  void itHoldsBackTheInterruptsOfOtherWorkOnThisThread(ManualClock clock) {
    List<Runnable> queue = new ArrayList<>();
    Task<Boolean> payment =
        PAGE.withExecutor(queue::add)
            .fork(
                () -> {
                  clock.advance(ms(300));
                  events.add("before " + waitIsInterrupted());
                  Curfew.current().pointOfNoReturn();
                  return events.add("past it " + briefWaitIsInterrupted());
                });
    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  queue.remove(0).run();
                  events.add("afterwards " + waitIsInterrupted());
                }));
    assertThatAnswer(payment).isSuccess(true);
    assertThat(events).containsExactly("before true", "past it false", "afterwards true");
  }

  private String pay() throws InterruptedException {
    Curfew.current().pointOfNoReturn();
    return slow.pass("paid");
  }
}
