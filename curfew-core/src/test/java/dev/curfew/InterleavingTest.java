package dev.curfew;

import static dev.curfew.Exploration.explore;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Exploration.WatchedThread;
import dev.curfew.internal.task.Stages;
import dev.curfew.internal.thread.ScopeEntry;
import dev.curfew.spi.AdapterScope;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/**
 * The state machine, the handshake and the bulkhead's hand-over under many schedules, with threads
 * switched at shared reads and writes. The search is seeded. Raise {@code -Dschedules} for more.
 */
class InterleavingTest {
  private static final int SCHEDULES = Integer.getInteger("schedules", 100);

  @Test
  void anInterruptInFlightNeverReachesTheThreadsNextJob() {
    explore(
        4 * SCHEDULES,
        run -> {
          AtomicBoolean leftSet = new AtomicBoolean();
          WatchedThread worker =
              run.onWatchedThread(
                  thread -> {
                    run.curfew.attempt(run::raceWithInterrupt);
                    thread.offLimits = true;
                    leftSet.set(thread.isInterrupted());
                  });
          assertThat(leftSet).isFalse();
          return worker.interruptedByOther;
        });
  }

  @Test
  void anInterruptInFlightNeverEntersShieldedWork() {
    explore(
        SCHEDULES,
        run -> {
          AtomicBoolean inside = new AtomicBoolean();

          WatchedThread worker =
              run.onWatchedThread(
                  thread ->
                      run.curfew.attempt(
                          () -> {
                            CurfewScope scope = Curfew.current();
                            run.raceWithInterrupt();
                            return scope.shielded(() -> rollBack(thread, inside));
                          }));
          assertThat(inside).isFalse();

          return worker.interruptedByOther;
        });
  }

  private static Void rollBack(WatchedThread thread, AtomicBoolean interrupted) {
    thread.offLimits = true;
    interrupted.set(thread.isInterrupted());
    thread.offLimits = false;
    return null;
  }

  @Test
  void aCallThatReturnsAsItIsCancelledHasOneOutcomeAndLeavesNoInterrupt() {
    explore(
        SCHEDULES,
        run -> {
          AtomicReference<Outcome<String>> outcome = new AtomicReference<>();
          AtomicBoolean leftSet = new AtomicBoolean();
          run.onWatchedThread(
              thread -> {
                outcome.set(
                    run.curfew.attempt(
                        () -> {
                          CurfewScope scope = Curfew.current();
                          run.raceWith(() -> scope.cancel("racing"));
                          return "value";
                        }));
                thread.offLimits = true;
                leftSet.set(thread.isInterrupted());
              });
          assertThat(leftSet).isFalse();
          assertThat(run.discarded).hasValue(outcome.get().isSuccess() ? 0 : 1);
          return outcome.get().isSuccess();
        });
  }

  @Test
  void noCancelRunsAfterItsSectionHasBeenLeft() {
    explore(
        2 * SCHEDULES,
        run -> {
          AtomicBoolean left = new AtomicBoolean();
          AtomicReference<String> cancelled = new AtomicReference<>("never");
          Runnable cancel = () -> cancelled.set(left.get() ? "too late" : "in time");
          run.onWatchedThread(
              thread -> {
                run.curfew
                    .withoutInterrupt()
                    .attempt(
                        () ->
                            AdapterScope.current()
                                .closeUnread(cancel, () -> {}, run::raceWithCancel));
                left.set(true);
              });
          assertThat(cancelled).doesNotHaveValue("too late");
          return cancelled.get();
        });
  }

  @Test
  void workPastItsPointOfNoReturnIsNeverReportedAsStopped() {
    explore(
        SCHEDULES,
        run -> {
          AtomicBoolean paid = new AtomicBoolean();
          AtomicBoolean succeeded = new AtomicBoolean();
          Work<Boolean, RuntimeException> pay =
              () -> {
                CurfewScope scope = Curfew.current();
                run.raceWith(run::passDeadline);
                scope.pointOfNoReturn();
                return paid.getAndSet(true);
              };
          run.onWatchedThread(
              thread ->
                  succeeded.set(
                      run.curfew.attempt(() -> Curfew.inherit("payment").call(pay)).isSuccess()));
          assertThat(succeeded.get()).isEqualTo(paid.get());
          return paid.get();
        });
  }

  @Test
  void aForkThatRacesItsDeadlineAndACancelHasOneOutcomeAndOneTakerForItsValue() {
    explore(
        SCHEDULES,
        run -> {
          AtomicInteger closed = new AtomicInteger();
          Task<String> task =
              run.curfew.fork(
                  () -> {
                    Curfew.current().own(closed::incrementAndGet);
                    return "value";
                  });
          run.race(run.queued.get(0), run::passDeadline, () -> task.cancel(true));
          assertThat(received(task) + run.discarded.get()).isEqualTo(ran(task));
          assertThat(closed).hasValue(ran(task));
          assertThat(task.scope().report().outcome())
              .isEqualTo(Verdict.of(task.handle(Outcome::of).join()));
          return Verdict.of(task.handle(Outcome::of).join());
        });
  }

  @Test
  void aStageThatCompletesAsItsDeadlinePassesHasOneTakerForItsValue() {
    explore(
        SCHEDULES,
        run -> {
          CompletableFuture<String> stage = new CompletableFuture<>();
          Task<String> task = run.curfew.callAsync(() -> stage);
          run.race(() -> stage.complete("value"), run::passDeadline);
          assertThat(received(task) + run.discarded.get()).isEqualTo(stage.isCancelled() ? 0 : 1);
          return received(task);
        });
  }

  @Test
  void aChildOfAScopeThatIsEndingStillGetsItsDeadline() {
    explore(
        SCHEDULES,
        run -> {
          CompletableFuture<String> stage = new CompletableFuture<>();
          Task<String> parent = run.curfew.callAsync(() -> stage);
          Curfew inheriting = Curfew.inherit("child").withExecutor(run);
          AtomicReference<Task<String>> child = new AtomicReference<>();
          run.race(
              () -> stage.complete("value"),
              () -> {
                child.set(
                    ScopeEntry.uninterrupted(
                        Stages.scopeOf(parent), () -> inheriting.fork(() -> "never")));
              });
          boolean parentEndedFirst = parent.ended().toCompletableFuture().isDone();
          run.passDeadline();
          assertThat(child.get()).isDone();
          assertThat(child.get().handle(Outcome::of).join()).isInstanceOf(Outcome.TimedOut.class);
          return parentEndedFirst;
        });
  }

  @Test
  void aPermitIsNeitherLostNorDoubledWhenItsHandOverCrossesACancelAndANewcomer() {
    explore(
        2 * SCHEDULES,
        run -> {
          Bulkhead bulkhead = Bulkhead.of("one", 1, 2);
          Curfew limited = run.curfew.withBulkhead(bulkhead).withExecutor(Runnable::run);
          CompletableFuture<String> holder = new CompletableFuture<>();
          CompletableFuture<String> last = new CompletableFuture<>();
          limited.callAsync(() -> holder);
          Task<String> next = limited.fork(() -> "next");
          AtomicReference<Task<String>> newcomer = new AtomicReference<>();
          run.race(
              () -> holder.complete("done"),
              () -> next.cancel(true),
              () -> newcomer.set(limited.callAsync(() -> last)));
          assertThat(List.of(bulkhead.running(), bulkhead.queued())).containsExactly(1, 0);
          last.complete("done");
          assertThat(newcomer.get()).isCompletedWithValue("done");
          assertThat(bulkhead.running()).isZero();
          return received(next);
        });
  }

  @Test
  void ofTwoSuccessesThatRaceForAnyOneIsReceivedAndTheOtherDiscarded() {
    explore(
        SCHEDULES,
        run -> {
          Task<String> first = run.curfew.fork(() -> "first");
          Task<String> second = run.curfew.fork(() -> "second");
          Task<String> any = Tasks.any(List.of(first, second));
          run.race(run.queued.get(0), run.queued.get(1));
          assertThat(received(any)).isOne();
          assertThat(run.discarded).hasValue(ran(first) + ran(second) - 1);
          return any.join();
        });
  }

  private static int received(Task<?> task) {
    assertThat(task).isDone();
    return task.isCompletedExceptionally() ? 0 : 1;
  }

  private static int ran(Task<?> task) {
    return Stages.scopeOf(task).started() ? 1 : 0;
  }
}
