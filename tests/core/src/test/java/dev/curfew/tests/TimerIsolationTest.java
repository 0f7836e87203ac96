package dev.curfew.tests;

import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.Curfew;
import dev.curfew.CurfewClock;
import dev.curfew.CurfewRuntime;
import dev.curfew.Task;
import dev.curfew.test.Gate;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** On the real timer: nothing that blocks delays another deadline. */
class TimerIsolationTest extends CoreFixture {
  private static final Curfew BRIEF = Curfew.of("brief", ms(20));

  @Test
  void twoHundredBlockedCallbacksDelayNoOtherDeadline() {
    for (int i = 0; i < 200; i++) {
      Task<Object> task = PART.callAsync(CompletableFuture::new);
      task.whenComplete((value, error) -> stuck.block());
      task.orTimeout(1, MILLISECONDS);
    }
    stuck.awaitArrivals(200);
    anotherDeadlineStopsItsWork();
  }

  @Test
  void twoHundredBlockedStopActionsDelayNoOtherDeadline() {
    Task<Object> task = PART.callAsync(CompletableFuture::new);
    for (int i = 0; i < 200; i++) {
      task.scope().onStop(stuck::block);
    }
    task.orTimeout(1, MILLISECONDS);
    stuck.awaitArrivals(200);
    assertThatAnswer(task).is(TIMED_OUT);
    anotherDeadlineStopsItsWork();
  }

  @Test
  void anInterruptThatBlocksDelaysNeitherItsOwnAnswerNorAnotherDeadline() {
    Gate working = Gate.cooperative();
    Executor slowToInterrupt =
        job ->
            new Thread(job) {
              @Override
              public void interrupt() {
                stuck.block();
                super.interrupt();
              }
            }.start();
    Task<Void> task = PART.withExecutor(slowToInterrupt).forkRun(working::pass);
    working.awaitArrivals(1);
    task.orTimeout(1, MILLISECONDS);
    stuck.awaitArrivals(1);
    assertThatAnswer(task).is(TIMED_OUT);
    anotherDeadlineStopsItsWork();
  }

  @Test
  void aForeignCancelThatBlocksDelaysNeitherItsOwnAnswerNorAnotherDeadline() {
    CompletableFuture<Object> foreign =
        new CompletableFuture<>() {
          @Override
          public boolean cancel(boolean interrupt) {
            stuck.block();
            return super.cancel(interrupt);
          }
        };
    Task<Object> task = PART.callAsync(() -> foreign).orTimeout(1, MILLISECONDS);
    stuck.awaitArrivals(1);
    assertThatAnswer(task).is(TIMED_OUT);
    anotherDeadlineStopsItsWork();
  }

  @Test
  void aFullExecutorDelaysNoDeadline() {
    ThreadPoolExecutor full = pool(1, ThreadKind.PLATFORM);
    full.execute(stuck::block);
    assertThatAnswer(BRIEF.withExecutor(full).fork(() -> "ran"))
        .isTimedOutBy("brief")
        .hadNotStarted();
  }

  @Test
  void aFullCommonPoolDelaysNoDeadline() {
    int workers = ForkJoinPool.getCommonPoolParallelism();
    for (int i = 0; i < workers; i++) {
      ForkJoinPool.commonPool().execute(stuck::block);
    }
    stuck.awaitArrivals(workers);
    anotherDeadlineStopsItsWork();
  }

  @Test
  void virtualThreadsThatOccupyEveryCarrierDelayNoDeadline() {
    assumeTrue(ThreadKind.available().contains(ThreadKind.VIRTUAL));
    int carriers = Runtime.getRuntime().availableProcessors();
    AtomicInteger mounted = new AtomicInteger();
    AtomicBoolean release = new AtomicBoolean();
    try {
      for (int i = 0; i < carriers; i++) {
        ThreadKind.VIRTUAL
            .executor()
            .execute(
                () -> {
                  mounted.incrementAndGet();
                  while (!release.get()) {
                    Thread.onSpinWait();
                  }
                });
      }
      eventually(() -> mounted.get() == carriers);
      assertThatAnswer(BRIEF.fork(() -> "ran")).isTimedOutBy("brief").hadNotStarted();
      anotherDeadlineStopsItsWork();
    } finally {
      release.set(true);
    }
  }

  @Test
  void anErrorOnTheTimerThreadDoesNotEndAllDeadlines() {
    AtomicBoolean failed = new AtomicBoolean();
    CurfewClock failsOnce =
        () -> {
          if (Thread.currentThread().getName().equals("curfew-timer") && !failed.getAndSet(true)) {
            throw new OutOfMemoryError("a passing shortage");
          }
          return System.nanoTime();
        };
    try (CurfewRuntime runtime = CurfewRuntime.builder().clock(failsOnce).build()) {
      Curfew brief = Curfew.of("brief", ms(50)).withRuntime(runtime).withExecutor(job -> {});
      assertThatAnswer(brief.fork(() -> 1)).isTimedOutBy("brief");
      assertThat(failed).isTrue();
    }
  }

  private void anotherDeadlineStopsItsWork() {
    assertThatAnswer(ThreadKind.PLATFORM.start(() -> BRIEF.call(() -> slow.pass("late"))))
        .isTimedOutBy("brief");
    assertThatAnswer(BRIEF.callAsync(CompletableFuture::new)).isTimedOutBy("brief");
  }
}
