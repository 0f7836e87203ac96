package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.Work;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import dev.curfew.test.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** The blocking calls of the adapters' interface. */
class AdapterScopeTest extends CoreFixture {
  @Test
  void aCallThatSucceedsHandsItsValueOverThoughTheStopCameMeanwhile(ManualClock clock) {
    Task<Void> task =
        STOCK.forkRun(
            () ->
                events.add(
                    AdapterScope.current().call(stuck::open, () -> {}, () -> stuck.pass("lock"))));
    stuck.awaitArrivals(1);

    clock.advance(ms(300));

    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
    assertThat(events).containsExactly("lock");
    assertThat(stuck.interrupts()).isZero();
  }

  @OnEachThreadKind
  void anInterruptibleCallThrowsTheStopAndKeepsItsInterruptInside(
      ThreadKind threads, ManualClock clock) {
    Task<Void> task =
        STOCK
            .withExecutor(threads.executor())
            .withoutInterrupt()
            .forkRun(
                () -> {
                  timeoutOf(
                      () ->
                          AdapterScope.current()
                              .callInterruptibly(
                                  () -> {
                                    slow.block();
                                    return raise(broken);
                                  }));
                  events.add("flag " + interrupted());
                });
    slow.awaitArrivals(1);

    clock.advance(ms(300));

    assertThatEnd(task).lateErrors().containsExactly(broken);
    assertThat(events).containsExactly("flag false");
  }

  @Test
  void aCallThatMustFinishIsAbortedOnlyAfterItsPatience(ManualClock clock) {
    Task<String> task =
        STOCK.fork(
            () -> AdapterScope.current().finish(ms(30_000), stuck::open, () -> stuck.pass("done")));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));

    clock.advance(ms(29_999));
    assertThat(stuck.waiting()).isOne();
    clock.advance(ms(1));

    assertThatEnd(task).isUnconfirmed();
  }

  @Test
  void anUnreadResultIsCancelledEvenInCleanUp(ManualClock clock) {
    Work<Integer, RuntimeException> close =
        () -> AdapterScope.current().closeUnread(stuck::open, () -> {}, () -> stuck.pass(1));
    Task<Integer> task = STOCK.fork(() -> Curfew.current().shielded(close));
    stuck.awaitArrivals(1);

    clock.advance(ms(300));

    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
  }

  @Test
  void sparingHasABoundOfItsOwn(ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  AdapterScope scope = AdapterScope.current();
                  try (Registration ignored = scope.spare(ms(30_000))) {
                    clock.advance(ms(300));
                    events.add("" + scope.timeLeft().orElseThrow().toMillis());
                    clock.advance(ms(29_999));
                    events.add("" + (scope.refusal() == null));
                    clock.advance(ms(1));
                    events.add("" + (scope.refusal() == null));
                  }
                }));

    assertThat(events).containsExactly("30000", "true", "false");
  }

  @Test
  void aMarkTellsLaterWhetherItWasMadeInCleanUp() {
    List<BooleanSupplier> marks = new ArrayList<>();

    STOCK.run(
        () -> {
          try {
            marks.add(AdapterScope.current().markCleanUp());
          } finally {
            marks.add(PART.call(() -> AdapterScope.current().markCleanUp()));
          }
        });

    assertThat(marks).map(BooleanSupplier::getAsBoolean).containsExactly(false, true);
  }

  @Test
  void workThatHasLeftIsNeitherStoppedNorWaitedFor(ManualClock clock) {
    Operation request = Operation.open(STOCK);

    AdapterScope.of(request.scope())
        .workUntilLeft(
            leave -> {
              leave.close();
              request.succeed();
              events.add("ended " + hasEnded(request.scope()));
              timeoutOf(
                  () ->
                      STOCK.run(
                          () -> {
                            clock.advance(ms(300));
                            events.add("own stop " + waitIsInterrupted());
                          }));
              return null;
            });

    assertThat(events).containsExactly("ended true", "own stop true");
  }

  @Test
  void whatAStoppedScopeDoesNotGiveBackLeavesItsEndUnconfirmed(ManualClock clock) {
    Task<Void> task =
        STOCK.forkRun(
            () -> {
              AdapterScope.current().expectRelease("returned").close();
              Curfew.current().own(AdapterScope.current().expectRelease("owned"));
              AdapterScope.current().expectRelease("still lent");
              slow.pass();
            });
    slow.awaitArrivals(1);

    clock.advance(ms(300));

    assertThatEnd(task).isUnconfirmed();
    assertThat(task.scope().report().doubt()).contains("still lent");
  }

  @Test
  void aLocalTagShowsOnATimeoutThatLeavesItsScopeButNotOnItsChildren(ManualClock clock) {
    DeadlineExceededException outer =
        timeoutOf(
            () ->
                PAGE.run(
                    () -> {
                      AdapterScope.current().localTag("write", () -> "committed");
                      DeadlineExceededException inner =
                          timeoutOf(() -> STOCK.run(() -> clock.advance(ms(300))));
                      events.add(inner.tags().toString());
                      throw inner;
                    }));

    assertThat(events).containsExactly("{}");
    assertThat(outer).hasMessageContaining("page > stock {write=committed}");
  }
}
