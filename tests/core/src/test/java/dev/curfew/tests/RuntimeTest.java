package dev.curfew.tests;

import static dev.curfew.Verdict.CANCELLED;
import static dev.curfew.Verdict.REJECTED;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Outcome;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which runtime a scope uses, and shutdown. */
class RuntimeTest extends CoreFixture {
  private final ManualClock ownClock = new ManualClock();
  private final CurfewRuntime own =
      CurfewRuntime.builder().clock(ownClock).shutdownWait(Duration.ofSeconds(30)).build();
  private final Curfew page = PAGE.withRuntime(own);

  @AfterEach
  void closeTheRuntime() {
    stuck.open();
    own.close();
  }

  @Test
  void aScopeUsesItsCurfewsRuntimeElseItsParentsElseTheGlobalOne(CurfewRuntime global) {
    assertThat(PART.call(() -> runtime())).isSameAs(global).isSameAs(CurfewRuntime.global());
    assertThat(PART.call(() -> page.call(() -> runtime()))).isSameAs(own);
    assertThat(page.call(() -> PART.fork(() -> runtime()).await())).isSameAs(own);
  }

  @Test
  void aChildOnAnotherRuntimeStillGetsItsParentsDeadline(ManualClock clock) {
    ownClock.advance(Duration.ofDays(1));
    Task<Void> child = STOCK.call(() -> page.forkRun(slow::pass));
    assertThat(child.scope().remaining()).contains(ms(300));
    clock.advance(ms(300));
    assertThatAnswer(child).isTimedOutBy("stock");
  }

  @Test
  void theRuntimeBeforeComesBackAsTheGlobalOne(CurfewRuntime before) {
    try (Registration ignored = own.makeGlobal()) {
      assertThat(CurfewRuntime.global()).isSameAs(own);
    }
    assertThat(CurfewRuntime.global()).isSameAs(before);
    own.makeGlobal();
    own.close();
    assertThat(CurfewRuntime.global()).isSameAs(before);
  }

  @ParameterizedTest
  @EnumSource
  void closeStopsRunningWorkWaitsForItAndRefusesNewWork(FrontEnd frontEnd) {
    CompletableFuture<Outcome<String>> running = frontEnd.start(page, () -> slow.pass("value"));
    slow.awaitArrivals(1);
    own.close();
    assertThat(slow.waiting()).isZero();
    assertThatOutcome(running.join()).isCancelledBecause("shutting down");
    assertThatOutcome(frontEnd.run(page, () -> events.add("ran"))).is(REJECTED);
    assertThatOutcome(frontEnd.run(page.detached(), () -> events.add("ran"))).is(REJECTED);
    assertThat(events).isEmpty();
  }

  @Test
  void closeStopsWorkThatHasNoDeadlineOrIsUnderAnotherRuntimesScope() {
    Task<Void> endless = PART.withRuntime(own).forkRun(slow::pass);
    Task<Void> nested = PART.call(() -> page.forkRun(slow::pass));
    own.close();
    assertThatAnswer(endless).is(CANCELLED);
    assertThatAnswer(nested).is(CANCELLED);
  }

  @Test
  void detachedWorkAndWorkPastItsPointOfNoReturnGoOnAndStartMoreWhileCloseWaits() {
    Task<String> audit =
        page.detached()
            .fork(
                () -> {
                  slow.pass();
                  return PART.fork(() -> "written").await();
                });
    Task<String> payment =
        page.fork(
            () -> {
              Curfew.current().pointOfNoReturn();
              slow.pass();
              return STOCK.call(() -> "paid");
            });
    Task<Void> ordinary = page.forkRun(Gate.cooperative()::pass);
    slow.awaitArrivals(2);
    Caller<Boolean> closing =
        ThreadKind.PLATFORM.start(
            () -> {
              own.close();
              return true;
            });
    assertThatAnswer(ordinary).is(CANCELLED);
    assertThatAnswer(page.fork(() -> 1)).is(REJECTED);
    assertThatAnswer(page.detached().fork(() -> 1)).isSuccess(1);
    assertThat(closing).isNotDone();
    slow.open();
    assertThatAnswer(audit).isSuccess("written");
    assertThatAnswer(payment).isSuccess("paid");
    assertThatAnswer(closing).isSuccess(true);
  }

  @Test
  void closeWaitsABoundedTimeAndThenReportsWhatIsLeft() {
    CurfewRuntime impatient = CurfewRuntime.builder().shutdownWait(ms(10)).build();
    Task<Void> task = Curfew.inherit("export").withRuntime(impatient).forkRun(stuck::pass);
    stuck.awaitArrivals(1);
    impatient.close();
    assertThat(log.messages())
        .anySatisfy(
            message -> assertThat(message).contains("export is still running", "Gate.pass"));
    stuck.open();
    assertThatEnd(task).hasOutcome(CANCELLED);
  }

  @Test
  void theThreadsAreDaemonsAndLeaveWhenTheRuntimeCloses(CurfewRuntime runtime) {
    Set<Thread> threads = threadsStartedByATimeout();
    assertThat(threads).allMatch(Thread::isDaemon);
    runtime.close();
    eventually(() -> threads.stream().noneMatch(Thread::isAlive));
  }

  @Test
  void theThreadsGoAwayWhenIdleAndComeBackWhenNeeded() {
    Set<Thread> threads = threadsStartedByATimeout();
    eventually(() -> threads.stream().noneMatch(Thread::isAlive));
    assertThatAnswer(Curfew.of("later", ms(1)).forkRun(slow::pass)).isTimedOutBy("later");
  }

  @Test
  void aChildOnAnotherRuntimeGetsWhatIsLeftOfItsParentsTimeAndReserve(ManualClock clock) {
    ownClock.advance(Duration.ofDays(1));
    clock.advance(Duration.ofHours(1));
    STOCK.run(
        () -> {
          clock.advance(ms(100));
          assertThat(page.call(() -> remaining())).isEqualTo(ms(200));
          assertThat(page.attempt(() -> remaining()).orThrow()).isEqualTo(ms(170));
          clock.advance(ms(180));
          assertThat(page.attempt(() -> remaining()).orThrow()).isEqualTo(ms(10));
        });
  }

  @Test
  void aCombinatorOutsideAnyCurfewUsesTheRuntimeOfItsFirstTask() {
    Task<Void> both = Tasks.allOf(page.fork(() -> 1), PART.fork(() -> 2));
    assertThat(both.scope().runtime()).isSameAs(own);
    assertThatEnd(both).isClean();
  }

  @Test
  void unfinishedListsEachPieceOfItsOwnWorkOnceAndOldestFirst(CurfewRuntime global) {
    page.run(
        () -> {
          ownClock.advance(ms(1));
          STOCK.run(
              () ->
                  PART.withRuntime(global)
                      .run(() -> own.unfinished().forEach(work -> events.add(work.name()))));
        });
    assertThat(events).containsExactly("page", "stock");
  }

  @Test
  void closeNeitherEndsWhatIsLeftNorReportsAStragglerAgain(
      ManualClock clock, CurfewRuntime runtime) {
    Task<Void> known = STOCK.forkRun(stuck::pass);
    Task<Void> fresh = PART.forkRun(stuck::pass);
    stuck.awaitArrivals(2);
    clock.advance(ms(300));
    clock.advance(GRACE);
    runtime.close();
    assertThat(List.of(known, fresh)).noneMatch(task -> hasEnded(task.scope()));
    assertThat(log.messages()).filteredOn(line -> line.contains("is still running")).hasSize(2);
  }

  private Set<Thread> threadsStartedByATimeout() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    assertThatEnd(PART.forkRun(slow::pass).orTimeout(1, MILLISECONDS)).hasOutcome(TIMED_OUT);
    Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
    started.removeIf(thread -> before.contains(thread) || !thread.getName().startsWith("curfew"));
    assertThat(started)
        .extracting(Thread::getName)
        .contains("curfew-timer", "curfew-stop-callback");
    return started;
  }

  private static CurfewRuntime runtime() {
    return Curfew.current().runtime();
  }
}
