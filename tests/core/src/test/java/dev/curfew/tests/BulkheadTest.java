package dev.curfew.tests;

import static dev.curfew.Verdict.REJECTED;
import static dev.curfew.test.CurfewAssertions.assertAllEnded;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Outcome;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** How a bulkhead behaves under overload. */
class BulkheadTest extends CoreFixture {
  private final Bulkhead bulkhead = Bulkhead.of("database", 1, 3);
  private final Curfew limited = PAGE.withBulkhead(bulkhead);

  @AfterEach
  void everyPermitComesBack() {
    stuck.open();
    eventually(() -> bulkhead.running() == 0 && bulkhead.queued() == 0);
  }

  @ParameterizedTest
  @EnumSource
  void aPermitComesBackWhenTheWorkEndsAndNotWhenItIsStopped(FrontEnd frontEnd, ManualClock clock) {
    CompletableFuture<Outcome<String>> first = frontEnd.start(limited, () -> stuck.pass("late"));
    stuck.awaitArrivals(1);
    clock.advance(ms(1000));
    CompletableFuture<Outcome<String>> next = frontEnd.start(limited, () -> "next");
    eventually(() -> bulkhead.queued() == 1);
    assertThat(bulkhead.running()).isOne();
    stuck.open();
    assertThatOutcome(first.join()).isTimedOutBy("page");
    assertThatOutcome(next.join()).isSuccess("next");
  }

  @Test
  void aPermitIsHeldForTheScopesChildrenAndResourcesToo(ManualClock clock) {
    limited.run(
        () -> {
          Curfew.current().own(stuck::pass);
          PART.forkRun(slow::pass);
        });
    assertThat(bulkhead.running()).isOne();
    slow.open();
    stuck.awaitArrivals(1);
    assertThat(bulkhead.running()).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void anEntryThatStopsWhileQueuedLeavesAtOnceAndNeverRuns(
      FrontEnd frontEnd, ManualClock clock, CurfewRuntime runtime) {
    CompletableFuture<Object> holder = takeThePermit();
    CompletableFuture<Outcome<Boolean>> queued = frontEnd.start(limited, () -> events.add("ran"));
    eventually(() -> bulkhead.queued() == 1);
    clock.advance(ms(1000));
    assertThat(bulkhead.queued()).isZero();
    assertThatOutcome(queued.join()).isTimedOutBy("page").hadNotStarted();
    holder.complete(null);
    assertAllEnded(runtime);
    assertThat(events).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aFullBulkheadRejectsWithItsName(FrontEnd frontEnd, ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    List.of("a", "b", "c").forEach(this::enqueue);
    assertThatOutcome(frontEnd.run(limited, () -> events.add("ran")))
        .is(REJECTED)
        .error()
        .hasMessageContaining("database");
    drain(holder);
    assertThat(events).containsExactly("a", "b", "c");
  }

  @Test
  void queuedWorkHoldsNoThreadAndItsBudgetRuns(ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    AtomicInteger submissions = new AtomicInteger();
    Task<Duration> task =
        limited
            .withExecutor(
                job -> {
                  submissions.incrementAndGet();
                  ThreadKind.PLATFORM.executor().execute(job);
                })
            .fork(() -> remaining());
    clock.advance(ms(400));
    assertThat(submissions).hasValue(0);
    holder.complete(null);
    assertThatAnswer(task).isSuccess(ms(600));
    assertThat(task.scope().report().startedAfter()).contains(ms(400));
  }

  @OnEachThreadKind
  void aQueuedCallThatIsInterruptedFromElsewhereLeavesTheQueue(
      ThreadKind threads, ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    Caller<Boolean> caller =
        threads.start(() -> limited.call(() -> events.add("ran"))).parkedIn("call");
    caller.thread.interrupt();
    assertThatAnswer(caller).isCancelledBecause("interrupted");
    assertThat(caller.leftInterrupted()).isTrue();
    assertThat(bulkhead.queued()).isZero();
    holder.complete(null);
  }

  @Test
  void aBurstIsServedInOrderHoweverLongItWaits(ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    List.of("a", "b", "c").forEach(this::enqueue);
    clock.advance(ms(900));
    drain(holder);
    assertThat(events).containsExactly("a", "b", "c");
  }

  @Test
  void aStandingQueueServesTheNewestFirst(ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    List.of("a", "b").forEach(this::enqueue);
    clock.advance(ms(500));
    enqueue("new");
    drain(holder);
    assertThat(events).containsExactly("new", "a", "b");
  }

  @ParameterizedTest
  @CsvSource({"250, 500, b", "251, 500, new", "250, 501, new"})
  void quickWorkKeepsAQueueWithRoomInOrderForHalfOfItsTime(
      int ran, int waited, String first, ManualClock clock) {
    CompletableFuture<Object> quick = takeThePermit();
    clock.advance(ms(ran));
    CompletableFuture<Object> holder = new CompletableFuture<>();
    Task<Object> holding = limited.callAsync(() -> holder);
    quick.complete(null);
    eventually(() -> holding.scope().report().startedAfter().isPresent());
    Task<Boolean> older = enqueue("b");
    clock.advance(ms(waited));
    Task<Boolean> newer = enqueue("new");
    holder.completeExceptionally(broken); // a failure says nothing of how long the work takes
    List.of(older, newer).forEach(Task::await);
    holding.awaitOutcome();
    assertThat(events).startsWith(first);
  }

  @Test
  void aFullStandingQueueShedsItsOldestEntry(ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    Task<Boolean> oldest = enqueue("a");
    List.of("b", "c").forEach(this::enqueue);
    clock.advance(ms(500));
    enqueue("new");
    assertThatAnswer(oldest).is(REJECTED).error().hasMessageContaining("shed");
    drain(holder);
    assertThat(events).containsExactly("new", "b", "c");
  }

  @Test
  void anEntryThatItsExecutorRefusesPassesThePermitOn(ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    Task<Integer> refused =
        limited
            .withExecutor(
                job -> {
                  throw new RejectedExecutionException();
                })
            .fork(() -> 1);
    Task<Boolean> next = enqueue("next");
    holder.complete(null);
    assertThatAnswer(refused).is(REJECTED);
    assertThatAnswer(next).isSuccess(true);
  }

  @Test
  void aLimitedBatchQueuesItsOwnItemsAndDoesNotFloodTheBulkhead(ManualClock clock) {
    List<Integer> items = IntStream.range(0, 50).boxed().toList();
    assertThatAnswer(Tasks.all(limited.forkEach(items, 2, item -> item))).isSuccess(items);
  }

  @ParameterizedTest
  @EnumSource
  void workWhoseDeadlineHasPassedDoesNotRunThoughAPermitIsFree(FrontEnd frontEnd) {
    assertThatOutcome(frontEnd.run(limited.withBudget(Duration.ZERO), () -> events.add("ran")))
        .isTimedOutBy("page")
        .hadNotStarted();
    assertThat(events).isEmpty();
  }

  @Test
  void aQueuedCallThatIsShedIsWokenAtOnce(ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    Caller<Integer> oldest =
        ThreadKind.PLATFORM.start(() -> limited.call(() -> 1)).parkedIn("call");
    List.of("b", "c").forEach(this::enqueue);
    clock.advance(ms(500));
    enqueue("new");
    assertThatAnswer(oldest).is(REJECTED);
    drain(holder);
  }

  @Test
  void anItemOfALimitedBatchThatStopsLeavesTheBulkheadsQueueThoughItIsHeld(ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    Task<Integer> item = limited.forkEach(List.of(1), 1, number -> number).get(0);
    assertThat(bulkhead).hasToString("bulkhead \"database\" (1 of 1 running, 1 of 3 queued)");
    try (Registration ignored = item.scope().hold()) {
      item.cancel(true);
      assertThat(bulkhead.queued()).isZero();
    }
    drain(holder);
  }

  @Test
  void aShedEntryMakesRoomAtOnceThoughItHasNotEnded(ManualClock clock) {
    CompletableFuture<Object> holder = takeThePermit();
    try (Registration ignored = enqueue("a").scope().hold()) {
      List.of("b", "c").forEach(this::enqueue);
      clock.advance(ms(500));
      enqueue("new");
      assertThat(bulkhead.queued()).isEqualTo(bulkhead.maxQueued());
    }
    drain(holder);
  }

  private CompletableFuture<Object> takeThePermit() {
    CompletableFuture<Object> holder = new CompletableFuture<>();
    PART.withBulkhead(bulkhead).callAsync(() -> holder);
    return holder;
  }

  private Task<Boolean> enqueue(String name) {
    return limited.fork(() -> events.add(name));
  }

  private void drain(CompletableFuture<Object> holder) {
    holder.complete(null);
    eventually(() -> bulkhead.running() == 0);
  }
}
