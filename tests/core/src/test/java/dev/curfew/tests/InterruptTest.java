package dev.curfew.tests;

import static dev.curfew.Verdict.FAILED;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.Work;
import dev.curfew.test.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where Curfew's interrupt may be seen, and where it may not. */
class InterruptTest extends CoreFixture {
  /** The places in which interrupts are held back. */
  enum Barrier {
    SHIELDED,
    DETACHED,
    CANCELLABLE,
    WITHOUT_INTERRUPT;

    void around(Runnable code) {
      Work<Object, RuntimeException> work =
          () -> {
            code.run();
            return null;
          };
      switch (this) {
        case SHIELDED -> Curfew.current().shielded(work);
        case DETACHED -> PAGE.detached().call(work);
        case CANCELLABLE -> Curfew.current().cancellable(() -> {}, () -> {}, work);
        case WITHOUT_INTERRUPT -> PART.withoutInterrupt().call(work);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void theInterruptsOfAllEnclosingScopesAreHeldBackUntilTheBarrierIsLeft(
      Barrier barrier, ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () ->
                    PART.run(
                        () -> {
                          Throwable unused =
                              catchThrowable(
                                  () ->
                                      barrier.around(
                                          () -> {
                                            clock.advance(ms(300));
                                            noteBriefWait("inside");
                                          }));
                          noteWait("after");
                        })));
    assertThat(events).containsExactly("inside false", "after true");
  }

  @ParameterizedTest
  @EnumSource
  void aNestedCallDoesNotBringAHeldBackInterruptIn(Barrier barrier, ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () ->
                    barrier.around(
                        () -> {
                          Throwable unused =
                              catchThrowable(
                                  () ->
                                      PART.run(
                                          () -> {
                                            clock.advance(ms(300));
                                            noteBriefWait("nested");
                                          }));
                          noteBriefWait("inside");
                        })));
    assertThat(events).containsExactly("nested false", "inside false");
  }

  @ParameterizedTest
  @EnumSource(names = {"SHIELDED", "DETACHED"})
  void aPendingInterruptIsClearedOnEntryAndTheStopAppliesAgainAfterTheOutermost(
      Barrier barrier, ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  clock.advance(ms(300));
                  pollUntilInterrupted();
                  note("before");
                  barrier.around(
                      () -> {
                        barrier.around(() -> note("inner"));
                        noteBriefWait("outer");
                      });
                  noteWait("after");
                }));
    assertThat(events).containsExactly("before true", "inner false", "outer false", "after true");
  }

  @ParameterizedTest
  @EnumSource
  void aCallInsideABarrierIsStillInterruptedByItsOwnBudget(Barrier barrier, ManualClock clock) {
    PAGE.run(
        () ->
            barrier.around(
                () -> {
                  timeoutOf(
                      () ->
                          STOCK.run(
                              () -> {
                                clock.advance(ms(300));
                                noteWait("nested");
                              }));
                  note("inside");
                }));
    assertThat(events).containsExactly("nested true", "inside false");
  }

  @Test
  void shieldedRunsOnAStoppedScopeAndGivesTheWorksOwnResult(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    clock.advance(ms(300));
    assertThat(task.scope().shielded(() -> "rolled back")).isEqualTo("rolled back");
    assertThatThrownBy(() -> task.scope().shielded(() -> raise(broken))).isSameAs(broken);
  }

  @OnEachThreadKind
  void aTaskWithoutInterruptIsAnsweredAndLeftToFinish(ThreadKind threads, ManualClock clock) {
    Task<Void> task = STOCK.withoutInterrupt().withExecutor(threads.executor()).forkRun(slow::pass);
    slow.awaitArrivals(1);
    clock.advance(ms(300));
    assertThatAnswer(task).isTimedOutBy("stock");
    slow.open();
    assertThatEnd(task).lateErrors().isEmpty();
    assertThat(slow.interrupts()).isZero();
  }

  @Test
  void theInterruptIsClearedWhenTheCallReturnsUnderAScopeThatHasNotStopped(ManualClock clock) {
    PAGE.run(
        () -> {
          timeoutOf(
              () ->
                  STOCK.run(
                      () -> {
                        clock.advance(ms(300));
                        pollUntilInterrupted();
                      }));
          note("after");
        });
    assertThat(events).containsExactly("after false");
  }

  @Test
  void theNextWaitIsInterruptedTooIfTheEnclosingScopeHasStopped(ManualClock clock) {
    timeoutOf(
        () ->
            PAGE.run(
                () -> {
                  timeoutOf(
                      () ->
                          STOCK.run(
                              () -> {
                                clock.advance(ms(1000));
                                slow.pass();
                              }));
                  noteWait("after");
                }));
    assertThat(events).containsExactly("after true");
  }

  @OnEachThreadKind
  void theInterruptCannotReachTheThreadsNextJob(ThreadKind threads, ManualClock clock) {
    List<Runnable> jobs = new ArrayList<>();
    STOCK.withExecutor(jobs::add).forkRun(slow::block);
    Caller<Boolean> worker =
        threads.start(
            () -> {
              jobs.get(0)
                  .run(); // a bare loop, since a ThreadPoolExecutor would clear the flag itself
              return interrupted();
            });
    slow.awaitArrivals(1);
    clock.advance(ms(300));
    assertThatAnswer(worker).isSuccess(false);
  }

  @Test
  void enterTakesTheScopesInterruptAndClosingItClearsIt(ManualClock clock) {
    CurfewScope scope = STOCK.callAsync(CompletableFuture::new).scope();
    try (Registration ignored = scope.enter()) {
      assertThat(Curfew.current()).isSameAs(scope);
      clock.advance(ms(300));
      pollUntilInterrupted();
      note("stopped inside");
      assertThat(hasEnded(scope)).isFalse();
    }
    note("closed");
    try (Registration ignored = scope.enter()) {
      noteWait("entered late");
    }
    assertThat(events).containsExactly("stopped inside true", "closed false", "entered late true");
  }

  @Test
  void anEnterThatIsNeverClosedEndsWithTheCallAroundIt(ManualClock clock) {
    CurfewScope other = STOCK.callAsync(CompletableFuture::new).scope();
    PAGE.run(
        () -> {
          other.enter();
          clock.advance(ms(300));
          pollUntilInterrupted();
        });
    assertThat(interrupted()).isFalse();
    assertThatEnd(other).hasOutcome(TIMED_OUT);
  }

  @Test
  void closingAnEnterOnAnotherThreadOrOutOfOrderIsRefused() {
    CurfewScope scope = PART.call(Curfew::current);
    try (Registration outer = scope.enter();
        Registration ignored = scope.enter()) {
      assertThatThrownBy(outer::close).isInstanceOf(IllegalStateException.class);
      assertThat(ThreadKind.PLATFORM.start(() -> catchThrowable(outer::close)).join())
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("thread");
    }
  }

  @Test
  void anInterruptFromElsewhereStaysSetAfterATaskOrACloseHasThrownIt() {
    Task<Object> task = INLINE.fork(() -> raise(new InterruptedException()));
    assertThat(Thread.interrupted()).as("after a task").isTrue();
    assertThatAnswer(task).is(FAILED);
    PAGE.run(() -> Curfew.current().own(() -> raise(new InterruptedException())));
    assertThat(Thread.interrupted()).as("after a close").isTrue();
  }

  @Test
  void closingAnEnterAgainLeavesWhatIsCurrentAlone() {
    Registration entered = STOCK.call(Curfew::current).enter();
    entered.close();
    PAGE.run(
        () -> {
          entered.close();
          assertThat(Curfew.current().name()).isEqualTo("page");
        });
  }

  private static void pollUntilInterrupted() {
    while (!Thread.currentThread().isInterrupted()) {
      Thread.onSpinWait();
    }
  }

  private void noteWait(String where) {
    events.add(where + " " + waitIsInterrupted());
  }

  private void noteBriefWait(String where) {
    events.add(where + " " + briefWaitIsInterrupted());
  }

  private void note(String where) {
    events.add(where + " " + interrupted());
  }
}
