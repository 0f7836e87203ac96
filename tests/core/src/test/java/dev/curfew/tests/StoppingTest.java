package dev.curfew.tests;

import static dev.curfew.Verdict.CANCELLED;
import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What stops a scope, and what does not. */
class StoppingTest extends CoreFixture {
  @OnEachThreadKind
  void cancelStopsTheScopeAndItsDescendantsButNotItsParentOrSibling(
      ThreadKind threads, ManualClock clock) {
    Curfew part = PART.withExecutor(threads.executor());
    PAGE.run(
        () -> {
          Task<String> sibling = part.fork(() -> stuck.pass("sibling"));
          Task<Void> child = part.fork(() -> part.forkRun(slow::pass).await());
          slow.awaitArrivals(1);
          child.scope().cancel("not needed");
          assertThatAnswer(child).isCancelledBecause("not needed");
          assertThatEnd(child).hasOutcome(CANCELLED).isClean();
          assertThat(slow.interrupts()).isOne();
          stuck.open();
          assertThat(sibling.await()).isEqualTo("sibling");
        });
  }

  @ParameterizedTest
  @EnumSource
  void whenWorkFailsItsChildrenAreCancelled(FrontEnd frontEnd) {
    AtomicReference<Task<Void>> child = new AtomicReference<>();
    assertThatOutcome(
            frontEnd.run(
                PART,
                () -> {
                  child.set(PART.forkRun(slow::pass));
                  slow.awaitArrivals(1);
                  throw broken;
                }))
        .isFailedWith(broken);
    assertThatAnswer(child.get()).is(CANCELLED);
    slow.awaitInterrupts(1);
  }

  @Test
  void stoppedIsALastingStateAndTheFirstReasonWins(ManualClock clock) {
    assertThatThrownBy(
            () ->
                STOCK.run(
                    () -> {
                      CurfewScope scope = Curfew.current();
                      scope.cancel("first");
                      scope.cancel("second");
                      clock.advance(ms(300));
                      Thread.interrupted();
                      for (int i = 0; i < 2; i++) {
                        events.add(
                            scope.isStopped()
                                + " "
                                + catchThrowableOfType(CancelledException.class, scope::checkpoint)
                                    .reason());
                      }
                    }))
        .isInstanceOfSatisfying(
            CancelledException.class, e -> assertThat(e.reason()).isEqualTo("first"));
    assertThat(events).containsExactly("true first", "true first");
  }

  @Test
  void successStopsNothingAndTheScopeEndsWhenItsChildrenHave(ManualClock clock) {
    Task<String> child = PAGE.call(() -> PART.fork(() -> slow.pass("value")));
    CurfewScope page = child.scope().parent().orElseThrow();
    assertThat(hasEnded(page)).isFalse();
    assertThat(child.scope().remaining()).contains(ms(1000));
    slow.open();
    assertThatAnswer(child).isSuccess("value");
    assertThatEnd(page).hasOutcome(SUCCESS).isClean();
  }

  @Test
  void aStopAfterSuccessReachesTheChildrenAndLeavesTheOutcome(ManualClock clock) {
    Task<Task<Void>> page = PAGE.fork(() -> PART.forkRun(slow::pass));
    Task<Void> child = page.await();
    slow.awaitArrivals(1);
    clock.advance(ms(1000));
    assertThatAnswer(child).isTimedOutBy("page");
    assertThatEnd(page).hasOutcome(SUCCESS);
    assertThat(page.await()).isSameAs(child);
  }

  @Test
  void aChildBegunUnderAnEndedScopeStillGetsItsDeadline(ManualClock clock) {
    CurfewScope ended = PAGE.call(() -> PART.call(Curfew::current));
    assertThat(hasEnded(ended)).isTrue();
    Task<Void> child = inside(ended, () -> PART.forkRun(slow::pass));
    slow.awaitArrivals(1);
    clock.advance(ms(1000));
    assertThatAnswer(child).isTimedOutBy("page").hadStarted();
    assertThatAnswer(inside(ended, () -> STOCK.fork(() -> 1))).isTimedOutBy("page").hadNotStarted();
  }

  @Test
  void anAdaptersCallUnderAnEndedScopeStillGetsItsDeadline(ManualClock clock) {
    CurfewScope ended = PAGE.call(Curfew::current);
    Caller<String> query =
        ThreadKind.PLATFORM.start(
            () -> ended.cancellable(stuck::open, () -> {}, () -> stuck.pass("rows")));
    stuck.awaitArrivals(1);
    clock.advance(ms(1000));
    assertThatAnswer(query).isTimedOutBy("page");
  }

  @Test
  void aHoldOnAnEndedScopeBringsItsStopActionsBack(ManualClock clock) {
    CurfewScope ended = PAGE.call(Curfew::current);
    try (Registration ignored = ended.hold()) {
      ended.onStop(() -> events.add("stopped"));
      clock.advance(ms(1000));
    }
    assertThat(events).containsExactly("stopped");
  }

  @Test
  void detachedWorkIgnoresTheEnclosingDeadlineAndIsNotWaitedFor(ManualClock clock) {
    AtomicReference<CurfewScope> stock = new AtomicReference<>();
    AtomicReference<Task<String>> audit = new AtomicReference<>();
    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  stock.set(Curfew.current());
                  audit.set(PAGE.detached().fork(() -> slow.pass("written")));
                  clock.advance(ms(300));
                }));
    assertThat(hasEnded(stock.get())).isTrue();
    assertThat(audit.get().scope().remaining()).contains(ms(700));
    slow.open();
    assertThatAnswer(audit.get()).isSuccess("written");
  }

  @Test
  void detachedWorkCleansUpAfterAStopWithTheSameRuntimeAndTags() {
    ManualClock clock = new ManualClock();
    try (CurfewRuntime own = CurfewRuntime.builder().clock(clock).build()) {
      timeoutOf(
          () ->
              STOCK
                  .withRuntime(own)
                  .run(
                      () -> {
                        Curfew.current().tag("order", "42");
                        clock.advance(ms(300));
                        PAGE.detached()
                            .run(
                                () ->
                                    events.add(
                                        (Curfew.current().runtime() == own)
                                            + " "
                                            + Curfew.current().report().tags()
                                            + " "
                                            + remaining()));
                      }));
    }
    assertThat(events).containsExactly("true {order=42} PT1S");
  }

  @Test
  void detachedWorkStillHasItsOwnBudget(ManualClock clock) {
    Task<Void> audit = PAGE.call(() -> STOCK.detached().forkRun(slow::pass));
    clock.advance(ms(300));
    assertThatAnswer(audit).isTimedOutBy("stock");
  }

  @Test
  void anEndedScopeNoticesThatItsParentWasCancelledAndLeavesThatOpen() {
    Task<Object> parent = PART.callAsync(CompletableFuture::new);
    CurfewScope ended = inside(parent.scope(), () -> PART.call(Curfew::current));
    ended.checkpoint();
    try (Registration ignored = parent.scope().hold()) {
      parent.scope().cancel("gone");
      assertThatThrownBy(ended::checkpoint).isInstanceOf(CancelledException.class);
      assertThat(hasEnded(parent.scope())).isFalse();
    }
  }

  @Test
  void callsNestHundredsDeep() {
    assertThat(depthOf(200)).isEqualTo(200);
  }

  private static int depthOf(int calls) {
    return calls == 0 ? 0 : PAGE.call(() -> depthOf(calls - 1)) + 1;
  }
}
