package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Bulkhead;
import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Hedge;
import dev.curfew.Task;
import dev.curfew.Tasks;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What has ended keeps nothing alive, and is not kept alive. */
class RetentionTest extends CoreFixture {
  private static final Curfew HOUR = Curfew.of("hour", Duration.ofHours(1));

  private final List<WeakReference<Object>> watched = new CopyOnWriteArrayList<>();

  @Test
  void anEndedScopeIsDroppedByItsParentAndTheTimer() {
    watch(HOUR.call(Curfew::current));
    HOUR.run(
        () -> {
          watch(PAGE.withBudget(Duration.ofMinutes(10)).call(Curfew::current));
          watch(PART.fork(Curfew::current).orTimeout(1, TimeUnit.HOURS).await());
          watch(Tasks.settle(List.of(INLINE.fork(() -> 1))).scope());
          watch(PART.callAsync(CompletableFuture::new).scope()).cancel("stop");
          assertAllCollected();
        });
  }

  @Test
  void anEndedScopeKeepsNeitherItsWorkNorValueNorActionsNorResources() {
    Bulkhead bulkhead = Bulkhead.of("one", 1, 0);
    List<CurfewScope> kept =
        Stream.of(HOUR, HOUR.withBulkhead(bulkhead))
            .map(curfew -> curfew.fork(capturing()).scope())
            .toList();
    kept.forEach(scope -> assertThatEnd(scope).isClean());
    assertAllCollected();
    assertThat(kept).allMatch(CoreFixture::hasEnded);
  }

  @Test
  void aTaskThatStoppedInAnExecutorsQueueLetsGoOfItsWork() {
    List<Runnable> queue = new ArrayList<>();
    HOUR.withExecutor(queue::add).fork(capturing()).cancel(true);
    assertAllCollected();
    assertThat(queue).hasSize(1);
  }

  @Test
  void aCombinatorsResultDoesNotKeepTheValuesThatItDropped() {
    Task<Object> any =
        Tasks.any(List.of(INLINE.fork(() -> "winner"), INLINE.fork(() -> watch(new Object()))));
    assertAllCollected();
    assertThatAnswer(any).isSuccess("winner");
  }

  @Test
  void abandonedWaitsLeaveNothingOnATaskThatLivesLong() {
    Task<String> shared = PART.fork(() -> stuck.pass("cached"));
    for (int i = 0; i < 100; i++) {
      HOUR.run(
          () -> {
            watch(Curfew.current());
            Thread.currentThread().interrupt();
            assertThatThrownBy(shared::await).isInstanceOf(CancelledException.class);
            Thread.interrupted();
          });
    }
    assertAllCollected();
    assertThat(shared.getNumberOfDependents()).isLessThan(2);
  }

  @Test
  void aDerivedStageDoesNotKeepTheValueOfItsSource() {
    List<Runnable> queue = new ArrayList<>();
    Task<String> parsed =
        PART.withExecutor(queue::add).fork(() -> watch(new Object())).thenApply(body -> "parsed");
    queue.remove(0).run();
    assertAllCollected();
    assertThatAnswer(parsed).isSuccess("parsed");
  }

  @Test
  void aScopeThatIsCancelledAfterItsEndIsNotTakenUpByTheTimerAgain() {
    watch(HOUR.call(Curfew::current)).cancel("too late");
    assertAllCollected();
  }

  @Test
  void aHedgeThatWasAnsweredBeforeItsDelayLetsGoOfItsWork() {
    assertThatEnd(Hedge.after(Duration.ofHours(1)).fork(HOUR, capturing())).isClean();
    assertAllCollected();
  }

  @Test
  void aWaitThatGotItsAnswerIsDroppedByTheTimer() {
    Thread waiter = Thread.currentThread();
    HOUR.run(
        () -> {
          Task<Object> task =
              PART.fork(
                  () -> {
                    awaitParkedIn(waiter, "awaitOutcome");
                    return watch(new Object());
                  });
          assertThat(task.awaitOutcome().isSuccess()).isTrue();
        });
    assertAllCollected();
  }

  @Test
  void aComposedStageDoesNotKeepAForeignFutureThatHasCompleted() {
    List<CompletableFuture<Object>> foreign = new ArrayList<>();
    foreign.add(watch(new CompletableFuture<>()));
    Task<Object> composed = INLINE.fork(() -> 1).thenCompose(value -> foreign.get(0));
    foreign.remove(0).complete("done");
    assertAllCollected();
    assertThatAnswer(composed).isSuccess("done");
  }

  private Callable<Object> capturing() {
    Lease captured = watch(new Lease());
    return () -> {
      Curfew.current().onStop(captured::close);
      Curfew.current().own(watch(new Lease()));
      return watch(new Object());
    };
  }

  private <T> T watch(T object) {
    watched.add(new WeakReference<>(object));
    return object;
  }

  private void assertAllCollected() {
    assertThat(watched).isNotEmpty();
    eventually(
        () -> {
          System.gc();
          return watched.stream().allMatch(reference -> reference.refersTo(null));
        });
  }
}
