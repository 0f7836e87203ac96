package dev.curfew.tests;

import static dev.curfew.Verdict.CANCELLED;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class StopActionTest extends CoreFixture {
  @OnEachThreadKind
  void aStopInterruptsEachOfTheScopesThreads(ThreadKind threads, ManualClock clock) {
    Task<Void> task =
        STOCK
            .withExecutor(threads.executor())
            .forkRun(
                () -> {
                  Curfew.current().wrap(threads.executor()).execute(slow::block);
                  slow.pass();
                });
    slow.awaitArrivals(2);

    clock.advance(ms(300));

    assertThatEnd(task).hasOutcome(TIMED_OUT);
    assertThat(slow.interrupts()).isEqualTo(2);
  }

  @Test
  void eachActionRunsOnceOnAPlatformThreadOfTheRuntime(ManualClock clock) {
    List<Thread> runners = new CopyOnWriteArrayList<>();
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    task.scope().onStop(() -> runners.add(Thread.currentThread()));
    task.scope().onStop(() -> runners.add(Thread.currentThread()));
    task.scope().cancel("first");
    task.scope().cancel("second");
    clock.advance(ms(300));
    assertThatEnd(task).hasOutcome(CANCELLED);
    assertThat(runners)
        .hasSize(2)
        .allMatch(
            thread ->
                ThreadKind.of(thread) == ThreadKind.PLATFORM
                    && thread.getName().startsWith("curfew"));
  }

  @Test
  void anActionThatThrowsGoesToTheReportAndSparesTheOthers() {
    RuntimeException failure = new IllegalStateException();
    Task<Object> task = PART.callAsync(CompletableFuture::new);
    task.scope().onStop(() -> events.add("before"));
    task.scope()
        .onStop(
            () -> {
              throw failure;
            });
    task.scope().onStop(() -> events.add("after"));
    task.cancel(true);
    assertThatEnd(task).lateErrors().containsExactly(failure);
    assertThat(events).containsExactlyInAnyOrder("before", "after");
  }

  @Test
  void anActionRegisteredAfterTheStopRunsAtOnce() {
    Task<Object> task = PART.callAsync(CompletableFuture::new);
    task.cancel(true);
    task.scope().onStop(() -> events.add("ran"));
    assertThat(events).containsExactly("ran");
  }

  @Test
  void anActionWhoseScopeEndsUnstoppedNeverRuns(ManualClock clock) {
    CurfewScope scope =
        STOCK.call(
            () -> {
              Curfew.current().onStop(() -> events.add("ran"));
              return Curfew.current();
            });
    try (Registration ignored = scope.hold()) {
      clock.advance(ms(300));
      assertThat(scope.isStopped()).isTrue();
    }
    assertThat(events).isEmpty();
  }

  @Test
  void aClosedRegistrationNeverRunsAndMayBeClosedAgain(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    Registration withdrawn = task.scope().onStop(() -> events.add("withdrawn"));
    task.scope().onStop(() -> events.add("kept"));
    withdrawn.close();
    withdrawn.close();
    clock.advance(ms(300));
    assertThat(events).containsExactly("kept");
  }

  @OnEachThreadKind
  void closingARegistrationWaitsForItsActionEvenIfInterrupted(ThreadKind threads) {
    Task<Object> task = PART.callAsync(CompletableFuture::new);
    Registration registration =
        task.scope()
            .onStop(
                () -> {
                  stuck.block();
                  events.add("action over");
                });
    task.cancel(true);
    stuck.awaitArrivals(1);
    Caller<Boolean> closer =
        threads
            .start(
                () -> {
                  Thread.currentThread().interrupt();
                  registration.close();
                  return events.add("closed");
                })
            .parkedIn("close");
    assertThat(hasEnded(task.scope())).isFalse();
    stuck.open();
    assertThat(closer.leftInterrupted()).isTrue();
    assertThat(events).containsExactly("action over", "closed");
  }

  @Test
  void anActionMayCloseItsOwnRegistration() {
    Task<Object> task = PART.callAsync(CompletableFuture::new);
    AtomicReference<Registration> own = new AtomicReference<>();
    own.set(
        task.scope()
            .onStop(
                () -> {
                  own.get().close();
                  events.add("closed");
                }));
    task.cancel(true);
    assertThatEnd(task).lateErrors().isEmpty();
    assertThat(events).containsExactly("closed");
  }

  @Test
  void anActionRegisteredAfterTheEndNeverRunsThoughAStopComes(ManualClock clock) {
    CurfewScope ended = PAGE.call(Curfew::current);
    ended.onStop(() -> events.add("ran"));
    ended.cancel("gone");
    clock.advance(Duration.ZERO);
    assertThat(events).isEmpty();
  }

  @Test
  void anActionRegisteredAfterTheStopDoesNotEndTheScopeUnderItsWork(ManualClock clock) {
    Task<Void> task = STOCK.forkRun(stuck::pass);
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    task.scope().onStop(() -> events.add("ran"));
    assertThat(events).containsExactly("ran");
    assertThat(hasEnded(task.scope())).isFalse();
  }
}
