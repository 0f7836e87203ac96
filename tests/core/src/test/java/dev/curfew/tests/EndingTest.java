package dev.curfew.tests;

import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import dev.curfew.Report;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The real end of the work, and owned resources. */
class EndingTest extends CoreFixture {
  @Test
  void endedWaitsForTheWorkAndOverrunIsTheTimeFromTheStop(ManualClock clock) {
    Task<Void> task = STOCK.forkRun(stuck::pass);
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    clock.advance(ms(120));
    assertThat(hasEnded(task.scope())).isFalse();
    stuck.open();
    assertThatEnd(task).hasOutcome(TIMED_OUT).hasOverrun(ms(120)).isClean();
    clock.advance(ms(1000));
    assertThatEnd(task).hasOverrun(ms(120));
  }

  @Test
  void aHoldKeepsTheScopeFromEndingAndClosingItTwiceReleasesOnlyItself() {
    List<Registration> holds = new ArrayList<>();
    CurfewScope scope =
        PART.call(
            () -> {
              holds.addAll(List.of(Curfew.current().hold(), Curfew.current().hold()));
              return Curfew.current();
            });
    holds.get(0).close();
    holds.get(0).close();
    assertThat(hasEnded(scope)).isFalse();
    holds.get(1).close();
    assertThat(hasEnded(scope)).isTrue();
  }

  @Test
  void theEndCannotBeForgedThroughItsStage() {
    Task<Void> task = PART.forkRun(stuck::pass);
    task.ended().toCompletableFuture().cancel(true);
    assertThat(hasEnded(task.scope())).isFalse();
  }

  @Test
  void aCancelledForeignFutureLeavesTheEndUnconfirmedHereAndAbove(ManualClock clock) {
    Task<Task<Object>> page =
        PAGE.fork(() -> PART.call(() -> STOCK.callAsync(CompletableFuture::new)));
    Task<Object> stock = page.await();
    clock.advance(ms(300));
    assertThatEnd(stock).isUnconfirmed();
    assertThatEnd(page).hasOutcome(SUCCESS).isUnconfirmed();
  }

  @Test
  void anAdapterCanMarkTheEndUnconfirmedAndItsFirstReasonStays() {
    Task<Void> task =
        PART.forkRun(
            () -> {
              AdapterScope.current().unconfirmed("no acknowledgement");
              AdapterScope.current().unconfirmed("another");
            });
    assertThatEnd(task).isUnconfirmed();
    assertThat(task.scope().report().doubt()).contains("no acknowledgement");
  }

  @Test
  void resourcesAreClosedOnceInReverseOrderBeforeCallReturns() {
    PART.run(
        () -> {
          own("first");
          own("second");
          events.add("work");
        });
    assertThat(events).containsExactly("work", "second", "first");
  }

  @Test
  void resourcesAreClosedUninterruptedAfterAFailureOrAStop(ManualClock clock) {
    assertThatThrownBy(
            () ->
                PART.call(
                    () -> {
                      own("failed");
                      throw broken;
                    }))
        .isSameAs(broken);
    timeoutOf(
        () ->
            STOCK.run(
                () ->
                    PART.run(
                        () -> {
                          own("stopped");
                          clock.advance(ms(300));
                        })));
    assertThat(events).containsExactly("failed", "stopped");
  }

  @Test
  void resourcesAreClosedAfterTheChildrenHaveEnded() {
    CurfewScope scope =
        PART.call(
            () -> {
              own("parent's");
              PART.forkRun(
                  () -> {
                    own("child's");
                    slow.pass();
                  });
              return Curfew.current();
            });
    assertThat(events).isEmpty();
    slow.open();
    assertThatEnd(scope).isClean();
    assertThat(events).containsExactly("child's", "parent's");
  }

  @Test
  void aResourceGivenToAnEndedOrClosingScopeIsStillClosed() {
    Lease during = new Lease();
    CurfewScope ended =
        PART.call(
            () -> {
              CurfewScope scope = Curfew.current();
              scope.own(() -> scope.own(during));
              return scope;
            });
    assertThat(during.closes()).isOne();
    assertThat(ended.own(new Lease()).closes()).isOne();
  }

  @Test
  void aFailureToCloseGoesToTheReportAndSparesTheOutcomeAndTheOtherResources() {
    CurfewScope scope =
        PART.call(
            () -> {
              own("first");
              Curfew.current().own(() -> raise(broken));
              return Curfew.current();
            });
    assertThatEnd(scope).hasOutcome(SUCCESS).lateErrors().containsExactly(broken);
    assertThat(events).containsExactly("first");
  }

  @Test
  void aTaskWithNothingLeftEndsBeforeItIsAnswered(ManualClock clock) {
    List<Runnable> queue = new ArrayList<>();
    Bulkhead bulkhead = Bulkhead.of("stock", 5, 0);
    Curfew queued = STOCK.withExecutor(queue::add);
    List<Task<Boolean>> endedWhenAnswered =
        Stream.of(
                queued.fork(() -> 1),
                queued.fork(() -> raise(broken)),
                queued.withBulkhead(bulkhead).fork(() -> 1),
                STOCK.withExecutor(job -> {}).fork(() -> 1))
            .map(task -> task.handle((value, error) -> hasEnded(task.scope())))
            .toList();
    queue.forEach(Runnable::run);
    clock.advance(ms(300));
    assertThat(endedWhenAnswered).allSatisfy(ended -> assertThatAnswer(ended).isSuccess(true));
  }

  @Test
  void aResourceThatIsSlowToCloseDoesNotDelayTheTasksAnswer() {
    Task<String> task =
        PART.fork(
            () -> {
              Curfew.current().own(stuck::pass);
              return "value";
            });
    assertThatAnswer(task).isSuccess("value");
    stuck.awaitArrivals(1);
    assertThat(hasEnded(task.scope())).isFalse();
  }

  @Test
  void outsideAnyCurfewOnStopAndTagDoNothingAndOwnAndCancelThrow() {
    CurfewScope outside = Curfew.current();
    Lease lease = new Lease();
    outside.onStop(lease::close).close();
    outside.tag("order", "42").checkpoint();
    outside.pointOfNoReturn();
    assertThat(PART.call(() -> Curfew.current().report().tags())).isEmpty();
    assertThatThrownBy(() -> outside.own(lease))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("own");
    assertThatThrownBy(() -> outside.cancel("why"))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("cancel");
    assertThat(lease.closes()).isZero();
    assertThat(outside.isStopped()).isFalse();
    assertThat(outside.remaining()).isEmpty();
  }

  @Test
  void aCallbackOnEndedMayReadTheTasksAnswer() {
    Task<String> task = PART.fork(() -> slow.pass("value"));
    CompletionStage<String> read = task.ended().thenApply(report -> task.join());
    slow.open();
    assertThatAnswer(read).isSuccess("value");
  }

  @Test
  void aBlockedCallbackOnEndedDoesNotKeepATaskFromItsAnswer(ManualClock clock) {
    Task<Integer> task = STOCK.withExecutor(job -> {}).fork(() -> 1);
    task.ended().thenRun(stuck::block);
    clock.advance(ms(300));
    assertThatAnswer(task).isTimedOutBy("stock");
  }

  @Test
  void aForeignFutureBehindAComposedStageIsLeftAloneAndTheEndIsUnconfirmed(ManualClock clock) {
    CompletableFuture<Object> foreign = new CompletableFuture<>();
    Task<Object> task = STOCK.callAsync(() -> INLINE.fork(() -> 1).thenCompose(one -> foreign));
    clock.advance(ms(300));
    assertThatEnd(task).isUnconfirmed();
    assertThat(foreign).isNotDone();
  }

  @Test
  void aScopeThatIsHeldWhileItClosesItsResourcesEnds() {
    List<Registration> holds = new ArrayList<>();
    CurfewScope page =
        PAGE.call(
            () -> {
              CurfewScope scope = Curfew.current();
              scope.own(() -> holds.add(scope.hold()));
              return scope;
            });
    CompletionStage<Report> ended = page.ended();
    holds.get(0).close();
    assertThat(ended).isDone();
  }

  @Test
  void aTaskThatIsCancelledInItsQueueStillWaitsForAHold(ManualClock clock) {
    Task<Integer> queued = PAGE.withExecutor(job -> {}).fork(() -> 1);
    try (Registration ignored = queued.scope().hold()) {
      queued.cancel(true);
      clock.advance(Duration.ZERO);
      assertThat(hasEnded(queued.scope())).isFalse();
    }
    assertThatEnd(queued).isClean();
  }

  @Test
  void aReportKeepsTheFirstEightLateErrorsOnceEach() {
    List<IOException> errors = IntStream.range(0, 10).mapToObj(i -> new IOException()).toList();
    CurfewScope page = PAGE.call(Curfew::current);
    for (IOException error : errors) {
      page.own(() -> raise(error));
      page.own(() -> raise(error));
    }
    assertThat(page.report().lateErrors()).isEqualTo(errors.subList(0, 8));
  }

  @Test
  void aReportHasTheErrorThatTheCallerGot() {
    Task<Object> failed = INLINE.fork(() -> raise(broken));
    assertThatAnswer(failed).isFailedWith(broken);
    assertThat(failed.scope().report().error()).containsSame(broken);
    assertThat(INLINE.fork(() -> 1).scope().report().error()).isEmpty();
    assertThat(INLINE.withBudget(Duration.ZERO).fork(() -> 1).scope().report().error())
        .containsInstanceOf(DeadlineExceededException.class);
  }

  @Test
  void aBlockedCallbackKeepsNeitherATasksResourcesNorItsPermit(ManualClock clock) {
    Bulkhead bulkhead = Bulkhead.of("one", 1, 1);
    Lease connection = new Lease();
    Task<Lease> task =
        PAGE.withBulkhead(bulkhead).fork(() -> slow.pass(Curfew.current().own(connection)));
    task.thenRun(stuck::block);
    slow.open();
    stuck.awaitArrivals(1);
    assertThatEnd(task).isClean();
    assertThat(connection.closes()).isOne();
    assertThat(bulkhead.running()).isZero();
  }

  @Test
  void aDoubtUnderAnEndedScopeReachesTheOpenScopeAbove(ManualClock clock) {
    CurfewScope page =
        PAGE.call(
            () -> {
              CurfewScope ended = PART.call(Curfew::current);
              inside(ended, () -> STOCK.callAsync(CompletableFuture::new));
              return Curfew.current();
            });
    clock.advance(ms(300));
    assertThatEnd(page).isUnconfirmed();
  }

  private void own(String name) {
    Curfew.current().own(() -> events.add(interrupted() ? name + " interrupted" : name));
  }
}
