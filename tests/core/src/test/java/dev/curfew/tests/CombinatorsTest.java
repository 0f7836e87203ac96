package dev.curfew.tests;

import static dev.curfew.Verdict.CANCELLED;
import static dev.curfew.Verdict.FAILED;
import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.Verdict;
import dev.curfew.spi.AdapterScope;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

/** What each combinator answers, stops and discards. */
class CombinatorsTest extends CoreFixture {
  private final CompletableFuture<Object> a = new CompletableFuture<>();
  private final CompletableFuture<Object> b = new CompletableFuture<>();
  private final CompletableFuture<Object> c = new CompletableFuture<>();
  private final List<CompletableFuture<Object>> abc = List.of(a, b, c);
  private final IOException second = new IOException("second");

  @Test
  void allKeepsInputOrderAndNulls() {
    Task<List<Object>> all = Tasks.all(abc);
    c.complete("c");
    a.complete("a");
    b.complete(null);
    assertThatAnswer(all).isSuccess(Arrays.asList("a", null, "c"));
    assertThatEnd(all).isClean();
  }

  @Test
  void allFailsOnTheFirstFailureAndDiscardsItsSuccesses() {
    Lease lease = new Lease();
    Task<List<Object>> all = Tasks.all(abc);
    a.complete(lease);
    c.completeExceptionally(broken);
    assertThatAnswer(all).isFailedWith(broken).error().hasNoSuppressedExceptions();
    assertThat(b).isNotDone();
    assertThatEnd(all).isUnconfirmed();
    assertThat(lease.closes()).isOne();
  }

  @Test
  void allOfJoinsPartsOfDifferentTypesAndFailsFast() {
    Task<Integer> price = PART.fork(() -> 7);
    Task<String> name = PART.fork(() -> "kettle");
    Tasks.allOf(price, name).await();
    assertThat(price).isCompletedWithValue(7);
    assertThat(name).isCompletedWithValue("kettle");
    assertThatAnswer(Tasks.allOf(PART.forkRun(slow::pass), PART.fork(() -> raise(broken))))
        .isFailedWith(broken);
  }

  @Test
  void anyFailsOnlyWhenEveryInputHasWithTheOthersSuppressed() {
    Task<Object> any = Tasks.any(List.of(a, b));
    b.completeExceptionally(broken);
    assertThat(any).isNotDone();
    a.completeExceptionally(second);
    assertThatAnswer(any).isFailedWith(broken);
    assertThat(broken.getSuppressed()).containsExactly(second);
  }

  @Test
  void raceTakesTheFirstAnswerEvenAFailure() {
    Task<Object> race = Tasks.race(abc);
    b.completeExceptionally(broken);
    assertThatAnswer(race).isFailedWith(broken);
    assertThat(List.of(a, c)).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void quorumSucceedsWithTheFirstSuccesses() {
    Task<List<Object>> quorum = Tasks.quorum(2, abc);
    c.complete("c");
    a.complete("a");
    assertThatAnswer(quorum).isSuccess(List.of("c", "a"));
    assertThat(b).isNotDone();
  }

  @Test
  void quorumFailsAsSoonAsSuccessIsImpossible() {
    Task<List<Object>> quorum = Tasks.quorum(2, abc);
    a.completeExceptionally(broken);
    assertThat(quorum).isNotDone();
    b.completeExceptionally(second);
    assertThatAnswer(quorum).isFailedWith(broken);
    assertThat(broken.getSuppressed()).containsExactly(second);
    assertThat(c).isNotDone();
  }

  @Test
  void allAndSettleAcceptAnEmptyListAndTheOthersRefuseOne() {
    assertThatAnswer(Tasks.all(List.of())).isSuccess(List.of());
    assertThatAnswer(Tasks.settle(List.of())).isSuccess(List.of());
    assertThatThrownBy(() -> Tasks.any(List.of())).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> Tasks.race(List.of())).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> Tasks.quorum(1, List.of()))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aDroppedSuccessGoesToItsOwnCurfewsDiscardAction() {
    Curfew mirror = INLINE.withDiscard(value -> events.add("discarded " + value));
    Task<String> any = Tasks.any(List.of(mirror.fork(() -> "first"), mirror.fork(() -> "second")));
    assertThatAnswer(any).isSuccess("first");
    assertThatEnd(any).isClean();
    assertThat(events).containsExactly("discarded second");
  }

  @Test
  void theWinningValueIsNotDiscardedWhenAnotherInputHasItToo() {
    Task<Lease> task = INLINE.fork(Lease::new);
    Task<Lease> any = Tasks.any(List.of(task, task, task.copy()));
    assertThatEnd(any).isClean();
    assertThat(any.await().closes()).isZero();
  }

  @Test
  void endedCoversALoserThatRunsOnAndItsLateValueIsDiscardedOnce() {
    Lease lease = new Lease();
    Task<Lease> loser = PART.fork(() -> stuck.pass(lease));
    stuck.awaitArrivals(1);
    Task<Object> any = Tasks.any(List.of(loser, CompletableFuture.completedFuture("winner")));
    assertThatAnswer(any).isSuccess("winner");
    assertThat(hasEnded(any.scope())).isFalse();
    stuck.open();
    assertThatEnd(any).isClean();
    assertThat(lease.closes()).isOne();
  }

  @Test
  void cancellingTheResultStopsTheInputsAndDiscardsWhatHadArrived() {
    Task<Lease> done = INLINE.fork(Lease::new);
    Task<Lease> running = PART.fork(() -> slow.pass(new Lease()));
    Task<List<Lease>> all = Tasks.all(List.of(done, running));
    all.cancel(true);
    assertThatEnd(all).hasOutcome(CANCELLED);
    assertThatAnswer(running).is(CANCELLED);
    assertThat(done.await().closes()).isOne();
  }

  @Test
  void foreignInputsAreLeftAloneAtTheEnclosingDeadlineAndTheEndIsUnconfirmed(ManualClock clock) {
    Task<List<Object>> all = STOCK.call(() -> Tasks.all(abc));
    clock.advance(ms(300));
    assertThatAnswer(all).isTimedOutBy("stock");
    assertThatEnd(all).isUnconfirmed();
    assertThat(abc).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void anInputsTimeoutIsATimeoutOfTheResult(ManualClock clock) {
    Task<Void> other = PAGE.forkRun(slow::pass);
    Task<List<Void>> all = Tasks.all(List.of(other, STOCK.forkRun(slow::pass)));
    clock.advance(ms(300));
    assertThatAnswer(all).isTimedOutBy("stock");
    assertThatAnswer(other).is(CANCELLED);
  }

  @Test
  void settleGivesUpAtTheReserveAndSparesTheTasksOfOtherScopes(ManualClock clock) {
    Task<Object> shared = PART.callAsync(() -> a);
    PAGE.run(
        () -> {
          Task<Object> own = PART.fork(() -> slow.pass("own"));
          Task<List<Outcome<Object>>> settle = Tasks.settle(List.of(shared, own, b));
          clock.advance(ms(949));
          assertThat(settle).isNotDone();
          clock.advance(ms(1));
          assertThat(settle.awaitOutcome().orThrow())
              .hasSize(3)
              .allSatisfy(outcome -> assertThatOutcome(outcome).isTimedOutBy("page"));
          assertThatEnd(own).hasOutcome(TIMED_OUT);
        });
    assertThat(b).isNotDone();
    Lease lease = new Lease();
    a.complete(lease);
    assertThatAnswer(shared).isSuccess(lease);
    assertThat(lease.closes()).isZero();
  }

  @Test
  void awaitOutcomeOnASettleGetsItsPartialResults(ManualClock clock) {
    a.complete("a");
    Caller<List<Outcome<Object>>> page =
        ThreadKind.PLATFORM
            .start(() -> PAGE.call(() -> Tasks.<Object>settle(abc).awaitOutcome().orThrow()))
            .parkedIn("awaitOutcome");
    clock.advance(ms(950));
    assertThat(page.join()).map(Verdict::of).containsExactly(SUCCESS, TIMED_OUT, TIMED_OUT);
  }

  @Test
  void aCombinatorMadeInAStoppedScopeIsStoppedAndStopsItsInputs() {
    Task<Object> parent = PART.callAsync(CompletableFuture::new);
    parent.scope().cancel("gone");
    Task<Void> input = PART.forkRun(slow::pass);

    assertThatAnswer(inside(parent.scope(), () -> Tasks.any(List.of(input))))
        .isCancelledBecause("gone");
    assertThatAnswer(input).is(CANCELLED);
  }

  @Test
  void aDroppedResultOfANestedCombinatorDiscardsItsValues() {
    Lease lease = new Lease();
    Task<List<Lease>> nested = Tasks.all(List.of(INLINE.fork(() -> lease)));
    Task<Void> outer = Tasks.allOf(nested, CompletableFuture.failedFuture(broken));
    assertThatAnswer(outer).isFailedWith(broken);
    assertThatEnd(outer).hasOutcome(FAILED);
    assertThat(lease.closes()).isOne();
  }

  @Test
  void aDroppedResultOfANestedAnyGoesToTheDiscardActionOfTheCurfewThatMadeIt() {
    Task<String> nested =
        Tasks.any(
            List.of(
                INLINE.withDiscard(value -> events.add("discarded " + value)).fork(() -> "row")));
    Task<Void> outer = Tasks.allOf(nested, CompletableFuture.failedFuture(broken));
    assertThatAnswer(outer).isFailedWith(broken);
    assertThatEnd(outer).hasOutcome(FAILED);
    assertThat(events).containsExactly("discarded row");
  }

  @Test
  void aBlockedCallbackOnOneLoserDelaysNeitherTheAnswerNorTheOtherStops(ManualClock clock) {
    PAGE.run(
        () -> {
          Task<Void> first = PART.forkRun(slow::pass);
          Task<Void> second = PART.forkRun(slow::pass);
          first.whenComplete((value, error) -> stuck.block());
          Task<List<Outcome<Void>>> settle = Tasks.settle(List.of(first, second));
          clock.advance(ms(950));
          assertThat(second.scope().isStopped()).isTrue();
          assertThatAnswer(settle).is(SUCCESS);
          assertThatAnswer(second).isTimedOutBy("page");
        });
  }

  @Test
  void aDroppedNestedResultSparesAValueThatTheWinnerHoldsToo() {
    Task<Lease> shared = INLINE.fork(Lease::new);
    Task<Lease> own = INLINE.fork(Lease::new);
    Task<List<Lease>> any =
        Tasks.any(List.of(Tasks.all(List.of(shared)), Tasks.all(List.of(shared, own))));
    assertThatEnd(any).isClean();
    assertThat(List.of(shared.await().closes(), own.await().closes())).containsExactly(0, 1);
  }

  @Test
  void anInputThatHadEndedUnconfirmedLeavesTheResultUnconfirmed() {
    Task<CurfewScope> doubtful =
        INLINE.fork(
            () -> {
              AdapterScope.current().unconfirmed("no acknowledgement");
              return Curfew.current();
            });
    assertThatEnd(Tasks.all(List.of(doubtful))).isUnconfirmed();
  }

  @Test
  void aCombinatorsEndCoversTheWorkThatAComposedInputStarted(ManualClock clock) {
    Task<String> composed =
        INLINE.fork(() -> "token").thenCompose(token -> STOCK.fork(() -> stuck.pass("late")));
    stuck.awaitArrivals(1);
    Task<String> any = Tasks.any(List.of(composed, CompletableFuture.completedFuture("cached")));
    assertThatAnswer(any).isSuccess("cached");
    assertThat(hasEnded(any.scope())).isFalse();
  }

  @Test
  void aFailureThatIsSharedDoesNotCollectEveryCallersErrors(ManualClock clock) {
    CompletableFuture<Object> cached = CompletableFuture.failedFuture(broken);
    for (int i = 0; i < 2000; i++) {
      Tasks.any(List.of(cached, CompletableFuture.failedFuture(new IOException()))).awaitOutcome();
    }
    assertThat(broken.getSuppressed()).hasSize(1000);
  }

  @Test
  void whatAForeignLoserGivesLaterIsDiscardedOrAttached() {
    CompletableFuture<Object> lateValue = new CompletableFuture<>();
    CompletableFuture<Object> lateFailure = new CompletableFuture<>();
    Task<List<Object>> all =
        Tasks.all(
            List.of(
                CompletableFuture.failedFuture(broken),
                lateValue.minimalCompletionStage(),
                lateFailure.minimalCompletionStage()));
    assertThatAnswer(all).isFailedWith(broken);
    Lease lease = new Lease();
    IOException second = new IOException();
    lateValue.complete(lease);
    lateFailure.completeExceptionally(second);
    assertThatEnd(all).lateErrors().isEmpty();
    assertThat(lease.closes()).isOne();
    assertThat(broken.getSuppressed()).containsExactly(second);
  }

  @Test
  void settleDoesNotDiscardTheValuesThatItHandsOver() {
    Lease lease = new Lease();
    assertThatEnd(Tasks.settle(List.of(INLINE.fork(() -> lease)))).isClean();
    assertThat(lease.closes()).isZero();
  }

  @Test
  void aDroppedAllOfLeavesItsPartsValuesToTheirHolder() {
    Lease lease = new Lease();
    Task<Void> parts = Tasks.allOf(INLINE.fork(() -> lease));
    assertThatEnd(Tasks.any(List.of(CompletableFuture.completedFuture(null), parts))).isClean();
    assertThat(lease.closes()).isZero();
  }

  @Test
  void anInputsCancelCancelsTheResultButItsRefusalIsAFailure() {
    Task<Object> cancelled = PART.callAsync(CompletableFuture::new);
    cancelled.cancel(true);
    assertThatAnswer(Tasks.all(List.of(cancelled))).is(CANCELLED);
    Executor full =
        job -> {
          throw new RejectedExecutionException();
        };
    assertThatAnswer(Tasks.all(List.of(PART.withExecutor(full).fork(() -> 1)))).is(FAILED);
  }

  @Test
  void settleSaysThatWorkHadNotStartedOnlyWhereThatIsCertain(ManualClock clock) {
    Curfew queued = PART.withExecutor(job -> {});
    Task<Object> elsewhere = queued.fork(() -> "may yet start");
    Task<List<Outcome<Object>>> settled =
        PAGE.call(
            () ->
                Tasks.settle(
                    List.of(
                        queued.fork(() -> "never starts"),
                        PART.callAsync(CompletableFuture::new),
                        queued.fork(() -> "head").thenApply(value -> value),
                        elsewhere)));
    clock.advance(ms(950));
    assertThat(settled.await())
        .map(outcome -> ((Outcome.TimedOut<?>) outcome).error().started())
        .containsExactly(false, true, true, true);
    elsewhere.cancel(true);
  }

  @Test
  void aSettleOutsideAnyCurfewSparesDetachedTasksAndThoseOfAScope() {
    Task<Object> own = PART.callAsync(CompletableFuture::new);
    Task<Object> detached =
        PAGE.withBudget(Duration.ofHours(1)).detached().callAsync(CompletableFuture::new);
    Task<Object> ofAScope = PART.call(() -> PART.callAsync(CompletableFuture::new));
    Tasks.settle(List.of(own, detached, ofAScope)).cancel(true);
    assertThatAnswer(own).is(CANCELLED);
    assertThat(List.of(detached, ofAScope)).allMatch(task -> task.complete("still running"));
  }
}
