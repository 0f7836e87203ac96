package dev.curfew.tests;

import static dev.curfew.Verdict.CANCELLED;
import static dev.curfew.Verdict.FAILED;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class CallAsyncTest extends CoreFixture {
  /** Records each cancel, and completes only when the test says that its work is over. */
  private final CompletableFuture<Lease> honest =
      new CompletableFuture<>() {
        @Override
        public boolean cancel(boolean interrupt) {
          events.add("cancel " + interrupt);
          return false;
        }
      };

  @Test
  void startRunsInTheNewScopeOnTheCallingThread(ManualClock clock) {
    Task<List<Object>> task =
        STOCK.callAsync(
            () ->
                CompletableFuture.completedFuture(
                    List.of(Thread.currentThread(), Curfew.current())));
    assertThat(task).isCompletedWithValue(List.of(Thread.currentThread(), task.scope()));
  }

  @Test
  void startRunsOnTheCallingThreadUnlessABulkheadQueuedIt() {
    Curfew limited = PART.withBulkhead(Bulkhead.of("one", 1, 1));
    List<Thread> starters = new CopyOnWriteArrayList<>();
    Callable<CompletionStage<Lease>> start =
        () -> {
          starters.add(Thread.currentThread());
          return honest;
        };
    limited.callAsync(start);
    Task<Lease> queued = limited.callAsync(start);
    assertThat(starters).containsExactly(Thread.currentThread());
    honest.complete(null);
    assertThatAnswer(queued).isSuccess(null);
    assertThat(starters).hasSize(2).last().isNotSameAs(Thread.currentThread());
  }

  @Test
  void aStopCancelsTheStageOnceAndItsLateValueIsDiscarded(ManualClock clock) {
    Task<Lease> task = STOCK.callAsync(() -> honest);
    clock.advance(ms(300));
    task.cancel(true);
    assertThatAnswer(task).isTimedOutBy("stock").hadStarted();
    assertThat(events).containsExactly("cancel true");
    assertThat(hasEnded(task.scope())).isFalse();
    Lease lease = new Lease();
    honest.complete(lease);
    assertThatEnd(task).isClean();
    assertThat(lease.closes()).isOne();
  }

  @Test
  void aStopDuringStartCancelsTheStageThatItThenReturns(ManualClock clock) {
    Task<Lease> task =
        STOCK.callAsync(
            () -> {
              clock.advance(ms(300));
              return honest;
            });
    assertThatAnswer(task).isTimedOutBy("stock");
    eventually(() -> !events.isEmpty());
    assertThat(events).containsExactly("cancel true");
    honest.complete(null);
  }

  @Test
  void aStagesFailureIsTheOutcomeAndItsCancelACancellation() {
    assertThatAnswer(PART.callAsync(() -> CompletableFuture.failedFuture(broken)))
        .isFailedWith(broken);
    CompletableFuture<Object> cancelled = new CompletableFuture<>();
    Task<Object> task = PART.callAsync(() -> cancelled);
    cancelled.cancel(true);
    assertThatAnswer(task).is(CANCELLED);
  }

  @Test
  void aNullStageIsAFailureThatSaysSo() {
    assertThatAnswer(PART.callAsync(() -> null))
        .is(FAILED)
        .error()
        .hasMessageContaining("returned null");
  }

  @Test
  void aStageThatCannotBeCancelledKeepsTheScopeOpenUntilItCompletes(ManualClock clock) {
    CompletableFuture<String> source = new CompletableFuture<>();
    Task<String> task = STOCK.callAsync(source::minimalCompletionStage);
    clock.advance(ms(300));
    assertThatAnswer(task).isTimedOutBy("stock");
    assertThat(hasEnded(task.scope())).isFalse();
    source.complete("late");
    assertThatEnd(task).hasOutcome(TIMED_OUT);
  }

  @Test
  void aTaskFromElsewhereIsStoppedAndWaitedFor(ManualClock clock) {
    Task<Void> inner = PART.forkRun(stuck::pass);
    Task<Void> outer = STOCK.callAsync(() -> inner);
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    assertThatAnswer(inner).isTimedOutBy("stock");
    assertThat(hasEnded(outer.scope())).isFalse();
    stuck.open();
    assertThatEnd(outer).isClean();
  }

  @Test
  void aForeignCancelThatThrowsGoesToTheReportOfTheCallThatItBelongsTo(ManualClock clock) {
    IllegalStateException failure = new IllegalStateException();
    CompletableFuture<Object> stage =
        new CompletableFuture<>() {
          @Override
          public boolean cancel(boolean mayInterruptIfRunning) {
            throw failure;
          }
        };
    Task<Object> task = STOCK.call(() -> PART.callAsync(() -> stage));
    clock.advance(ms(300));
    stage.complete(null);
    assertThatEnd(task).lateErrors().containsExactly(failure);
  }
}
