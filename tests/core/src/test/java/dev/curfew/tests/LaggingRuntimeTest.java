package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertAllEnded;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewClock;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.test.Gate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What holds while the timer has not yet come by and the stop threads have not yet run. */
class LaggingRuntimeTest extends CoreFixture {
  private final AtomicLong now = new AtomicLong();
  private final Gate deliveries = Gate.stubborn();
  private final CurfewRuntime lagging = CurfewRuntime.builder().clock(new Lagging()).build();
  private final Curfew page = PAGE.withRuntime(lagging);

  @AfterEach
  void catchUp() {
    deliveries.open();
    stuck.open();
    assertAllEnded(lagging);
    lagging.close();
  }

  @Test
  void aStopIsThrownBeforeTheTimerHasComeAndLeavesNoInterrupt() {
    List<Runnable> checks =
        List.of(
            () -> Curfew.current().checkpoint(),
            () -> PART.attempt(() -> 1),
            () -> Curfew.current().cancellable(() -> {}, () -> {}, () -> 1));
    for (Runnable check : checks) {
      timeoutOf(
          () ->
              page.run(
                  () -> {
                    now.addAndGet(ms(1000).toNanos());
                    timeoutOf(check::run);
                    events.add("interrupted " + interrupted());
                  }));
    }
    assertThat(events).hasSize(checks.size()).containsOnly("interrupted false");
  }

  @Test
  void aDescendantThatNoticesTheDeadlineStopsTheScopeThatSetIt() {
    List<Runnable> queue = new ArrayList<>();
    Task<Integer> leaf =
        page.call(() -> PART.call(() -> PART.withExecutor(queue::add).fork(() -> 1)));
    CurfewScope root = leaf.scope().parent().flatMap(CurfewScope::parent).orElseThrow();
    now.set(ms(1000).toNanos());
    queue.remove(0).run();
    assertThat(root.isStopped()).isTrue();
  }

  @Test
  void aQueuedCallThatGetsItsPermitAfterItsDeadlineDoesNotRun() {
    Bulkhead bulkhead = Bulkhead.of("one", 1, 1);
    CompletableFuture<Object> holder = new CompletableFuture<>();
    PART.withBulkhead(bulkhead).callAsync(() -> holder);
    CompletableFuture<Outcome<Boolean>> queued =
        FrontEnd.CALL.start(page.withBulkhead(bulkhead), () -> events.add("ran"));
    eventually(() -> bulkhead.queued() == 1);
    now.set(ms(1000).toNanos());
    holder.complete(null);
    assertThatOutcome(queued.join()).isTimedOutBy("page").hadNotStarted();
    assertThat(events).isEmpty();
  }

  @Test
  void aCancelThatLosesToAStopStillLeavesTheTaskDone() {
    Task<Object> task = page.callAsync(CompletableFuture::new);
    now.set(ms(1000).toNanos());
    timeoutOf(task.scope()::checkpoint);
    assertThat(task.cancel(true)).isFalse();
    assertThat(task).isDone();
    assertThatAnswer(task).isTimedOutBy("page");
  }

  /** Moves without turning the wheels, and holds back the jobs of the stop threads. */
  private final class Lagging implements CurfewClock.Stepped {
    @Override
    public long nanoTime() {
      return now.get();
    }

    @Override
    public void attach(Runnable fireDue) {}

    @Override
    public Runnable track(Runnable job) {
      return () -> {
        deliveries.block();
        job.run();
      };
    }
  }
}
