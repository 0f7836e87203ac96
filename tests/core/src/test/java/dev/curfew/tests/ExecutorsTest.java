package dev.curfew.tests;

import static dev.curfew.Verdict.REJECTED;
import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.test.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class ExecutorsTest extends CoreFixture {
  private final List<Runnable> queue = new ArrayList<>();

  @Test
  void aWrappedJobIsTheScopesWorkFromItsSubmission(ManualClock clock) {
    CurfewScope scope =
        STOCK.call(
            () -> {
              Curfew.current()
                  .wrap(queue::add)
                  .execute(
                      () -> events.add(Curfew.current().name() + " " + remaining().toMillis()));
              return Curfew.current();
            });
    clock.advance(ms(100));
    assertThat(hasEnded(scope)).isFalse();
    queue.get(0).run();
    assertThat(events).containsExactly("stock 200");
    assertThat(hasEnded(scope)).isTrue();
  }

  @Test
  void aWrappedJobAlwaysRunsEvenAfterAStop(ManualClock clock) {
    Executor wrapped = STOCK.callAsync(CompletableFuture::new).scope().wrap(queue::add);
    wrapped.execute(() -> events.add("queued before, " + waitIsInterrupted()));
    clock.advance(ms(300));
    wrapped.execute(() -> events.add("queued after, " + waitIsInterrupted()));
    queue.forEach(Runnable::run);
    assertThat(events).containsExactly("queued before, true", "queued after, true");
  }

  @Test
  void theJobsOfAWrappedServiceAreStoppedWithTheCallThatWaitsForThem(ManualClock clock) {
    ExecutorService pool = pool(2, ThreadKind.PLATFORM);
    Callable<String> job = () -> slow.pass(Curfew.current().name());
    Task<String> submitted = STOCK.fork(() -> Curfew.current().wrap(pool).submit(job).get());
    Task<?> invoked = STOCK.fork(() -> Curfew.current().wrap(pool).invokeAll(List.of(job)));
    slow.awaitArrivals(2);

    clock.advance(ms(300));

    assertThatEnd(submitted).hasOutcome(Verdict.TIMED_OUT);
    assertThatEnd(invoked).hasOutcome(Verdict.TIMED_OUT);
    assertThat(slow.interrupts()).isEqualTo(2);
  }

  @Test
  void shutdownNowGivesBackTheJobsThatNeverRanAndLetsTheirScopeEnd() {
    ExecutorService pool = pool(1, ThreadKind.PLATFORM);
    pool.execute(slow::block);
    slow.awaitArrivals(1);
    CurfewScope scope = PAGE.call(Curfew::current);
    Runnable job = () -> events.add("ran");
    scope.wrap(pool).execute(job);

    assertThat(scope.wrap(pool).shutdownNow()).containsExactly(job);
    assertThat(scope.runtime().unfinished()).isEmpty();
  }

  @Test
  void aWrappedJobThatIsRefusedOrThrowsDoesNotKeepTheScopeOpen() {
    RuntimeException refusal = new RejectedExecutionException();
    CurfewScope scope =
        PART.call(
            () -> {
              assertThatThrownBy(
                      () ->
                          Curfew.current()
                              .wrap(
                                  job -> {
                                    throw refusal;
                                  })
                              .execute(() -> {}))
                  .isSameAs(refusal);
              assertThatThrownBy(
                      () ->
                          Curfew.current()
                              .wrap(Runnable::run)
                              .execute(
                                  () -> {
                                    throw refusal;
                                  }))
                  .isSameAs(refusal);
              assertThat(hasEnded(Curfew.current())).isFalse();
              return Curfew.current();
            });
    assertThat(hasEnded(scope)).isTrue();
  }

  @Test
  void aFactorysThreadIsTheScopesWorkWhileItRuns(ManualClock clock) throws Exception {
    Task<Thread> task =
        STOCK.fork(
            () -> {
              Curfew.current().threadFactory().newThread(stuck::block).start();
              stuck.awaitArrivals(1);
              return Curfew.current()
                  .threadFactory()
                  .newThread(() -> events.add(Curfew.current().name() + " " + waitIsInterrupted()));
            });
    Thread unstarted = task.await();
    clock.advance(ms(300));
    stuck.awaitInterrupts(1);
    assertThat(hasEnded(task.scope())).isFalse();
    stuck.open();
    assertThatEnd(task).hasOutcome(SUCCESS);
    unstarted.start();
    unstarted.join();
    assertThat(events).containsExactly("stock true");
  }

  @Test
  void theDefaultExecutorUsesVirtualThreadsWhereThereAreAnyAndElseDaemons() {
    Thread worker = PART.fork(Thread::currentThread).await();
    assertThat(ThreadKind.of(worker))
        .isEqualTo(Runtime.version().feature() >= 21 ? ThreadKind.VIRTUAL : ThreadKind.PLATFORM);
    assertThat(worker.isDaemon()).isTrue();
  }

  @Test
  void theDefaultExecutorsThreadsInheritNothingFromTheirFirstCaller() {
    InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
    user.set("ada");
    try {
      assertThatAnswer(PART.fork(user::get)).isSuccess(null);
    } finally {
      user.remove();
    }
  }

  @Test
  void workThatAnExecutorRefusesAndThenRunsAnywayDoesNotRun() {
    Task<Boolean> task =
        PART.withExecutor(
                job -> {
                  queue.add(job);
                  throw new RejectedExecutionException();
                })
            .fork(() -> events.add("ran"));
    queue.get(0).run();
    assertThatAnswer(task).is(REJECTED);
    assertThat(events).isEmpty();
  }

  @Test
  void workThatAnExecutorDropsIsAnsweredAndEndedByItsDeadline(ManualClock clock) {
    Task<Integer> task = STOCK.withExecutor(job -> {}).fork(() -> 1);
    clock.advance(ms(300));
    assertThatAnswer(task).isTimedOutBy("stock").hadNotStarted();
    assertThatEnd(task).isClean();
  }
}
