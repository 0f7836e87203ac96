package dev.curfew.test;

import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.diagnostics.ScopeRow;
import dev.curfew.diagnostics.ScopeRow.Phase;
import dev.curfew.diagnostics.ScopeRow.Segment;
import dev.curfew.diagnostics.ScopeTree;
import dev.curfew.diagnostics.Timeline;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The timeline is tested here because it needs the kit, which depends on it. */
class TimelineTest {
  private static final Curfew PAGE = Curfew.of("page", ofMillis(800));
  private static final Curfew STOCK = Curfew.of("stock", ofMillis(300));
  private static final Curfew EXPIRED = Curfew.of("expired", ZERO);

  private final Timeline timeline = Timeline.ofTimeouts(3);

  @RegisterExtension
  final CurfewExtension curfew = new CurfewExtension(b -> b.listener(timeline), ofSeconds(5));

  @Test
  void aTreeShowsWhatQueuedRanAndOverranAndFollowsWorkThatIsStillStuck(ManualClock clock) {
    Bulkhead one = Bulkhead.of("one", 1, 1);
    Gate price = Gate.cooperative();
    Gate stock = Gate.stubborn();
    Task<?> stuck =
        PAGE.call(
            () -> {
              Curfew.current().tag("order", "42");
              Task<?> first = Curfew.inherit("price").withBulkhead(one).forkRun(price::pass);
              Task<?> second = STOCK.withBulkhead(one).forkRun(stock::pass);
              price.awaitArrivals(1);
              clock.advance(ofMillis(100));
              price.open();
              first.await();
              stock.awaitArrivals(1);
              clock.advance(ofMillis(200));
              second.awaitOutcome();
              return second;
            });
    clock.advance(ofMillis(400));

    assertThat(onlyTree())
        .hasToString(
            """
            page    [===============A--------------------    |] success at 300 ms, not ended {order=42}
              price [=====A                                  |] success at 100 ms
              stock [.....==========A####################     ] timed out at 300 ms, still running 400 ms after its stop
            0 to 800 ms:  . queued  = running  - ending  # overrun  | deadline  A answer""");

    stock.open();
    assertThatEnd(stuck.scope().parent().orElseThrow());
    clock.advance(ofSeconds(9));

    ScopeRow row = onlyTree().rows().get(2);
    assertThat(row.summary()).isEqualTo("timed out at 300 ms, ended 400 ms after its stop");
    assertThat(row.segments())
        .containsExactly(
            new Segment(Phase.QUEUED, ZERO, ofMillis(100)),
            new Segment(Phase.RUNNING, ofMillis(100), ofMillis(300)),
            new Segment(Phase.OVERRUN, ofMillis(300), ofMillis(700)));
  }

  @Test
  void successesFailuresAndPromptCancelsAreNotKept(ManualClock clock) {
    PAGE.call(() -> STOCK.call(() -> 1));
    PAGE.attempt(() -> Integer.parseInt("x"));
    PAGE.attempt(
        () -> {
          Curfew.current().cancel("not needed");
          return 1;
        });

    assertThat(timeline.trees()).isEmpty();
  }

  @Test
  void cancelledWorkIsKeptOnceItStraggles(ManualClock clock) {
    Gate gate = Gate.stubborn();
    Task<?> task = STOCK.forkRun(gate::pass);
    gate.awaitArrivals(1);
    task.cancel(true);
    clock.advance(ofMillis(500));

    await().until(() -> !timeline.trees().isEmpty());
    assertThat(onlyTree().rows().get(0).straggled()).isTrue();
    gate.open();
  }

  @Test
  void onlyTheLatestTreesAreKeptNewestFirst() {
    for (int i = 0; i < 5; i++) {
      Curfew.of("request " + i, ZERO).attempt(() -> 1);
    }

    assertThat(timeline.trees())
        .extracting(ScopeTree::name)
        .containsExactly("request 4", "request 3", "request 2");
    assertThat(timeline.trees().get(0).rows().get(0).summary()).endsWith("never started");
  }

  @Test
  void aLargeTreeIsCutShortButKeepsTheScopeThatTimedOut(ManualClock clock) {
    PAGE.run(
        () -> {
          for (int i = 0; i < 1000; i++) {
            STOCK.call(() -> 1);
          }
          STOCK.call(() -> EXPIRED.attempt(() -> 1));
        });

    assertThat(onlyTree().rows())
        .hasSize(65)
        .last()
        .extracting(ScopeRow::name)
        .isEqualTo("expired");
    assertThat(onlyTree().toString()).contains("and 938 more");
  }

  @Test
  void aTreeFullOfTimeoutsIsBoundedToo(ManualClock clock) {
    PAGE.run(
        () -> {
          for (int i = 0; i < 1000; i++) {
            EXPIRED.attempt(() -> 1);
          }
        });

    assertThat(onlyTree().rows()).hasSize(128);
    assertThat(onlyTree().omitted()).isEqualTo(1001 - 128);
  }

  @Test
  void workBegunUnderAnEndedScopeIsATreeNamedByItsPath(ManualClock clock) {
    CurfewScope ended = PAGE.call(Curfew::current);
    try (Registration ignored = ended.enter()) {
      EXPIRED.attempt(() -> 1);
    }

    assertThat(onlyTree().name()).isEqualTo("page > expired");
  }

  @Test
  void anUnconfirmedEndSaysWhy(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    clock.advance(ofMillis(300));
    assertThatEnd(task);

    assertThat(onlyTree().rows().get(0).summary()).contains("unconfirmed: ");
  }

  @Test
  void inObserveOnlyModeTheStopThatThereWouldHaveBeenIsShown() {
    ManualClock clock = new ManualClock();
    try (CurfewRuntime runtime =
        CurfewRuntime.builder().clock(clock).observeOnly(true).listener(timeline).build()) {
      CurfewScope scope =
          STOCK
              .withRuntime(runtime)
              .call(
                  () -> {
                    clock.advance(ofMillis(450));
                    return Curfew.current();
                  });
      assertThatEnd(scope).hasOutcome(Verdict.SUCCESS);
    }

    ScopeRow row = onlyTree().rows().get(0);
    assertThat(row.summary()).isEqualTo("success at 450 ms, would have timed out at 300 ms");
    assertThat(row.segments()).endsWith(new Segment(Phase.OVERRUN, ofMillis(300), ofMillis(450)));
  }

  @Test
  void hugeBudgetsAndHostileNamesStayOnTheirOwnLine(ManualClock clock) {
    clock.advance(ofSeconds(1));
    Curfew.of("a\nforged line\u001b[2J" + "x".repeat(10_000), Duration.ofSeconds(Long.MAX_VALUE))
        .run(
            () -> {
              Curfew.current().tag("user", "b\r\nc");
              EXPIRED.attempt(() -> 1);
            });

    assertThat(onlyTree().toString())
        .hasLineCount(3)
        .hasSizeLessThan(1000)
        .contains("a?forged line?[2J", "{user=b??c}");
  }

  @Test
  void aKeptTreeHoldsNoErrorOfItsEndedScopes(ManualClock clock) {
    List<WeakReference<Exception>> errors = new ArrayList<>();
    PAGE.run(
        () -> {
          EXPIRED.attempt(() -> 1);
          STOCK.attempt(
              () -> {
                Exception error = new Exception("holds a large request");
                errors.add(new WeakReference<>(error));
                throw error;
              });
        });

    await()
        .until(
            () -> {
              System.gc();
              return errors.get(0).refersTo(null);
            });
    assertThat(onlyTree().rows()).hasSize(3);
  }

  @Test
  void aLongNameIsNotCutInsideACharacter() {
    Curfew.of("\uD83D\uDE00".repeat(150), ZERO).attempt(() -> 1);

    assertThat(onlyTree().name()).isEqualTo("\uD83D\uDE00".repeat(98) + "...");
  }

  @Test
  void aTimelineWithNoRoomIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Timeline.ofTimeouts(0))
        .withMessageContaining("capacity is 0");
  }

  private ScopeTree onlyTree() {
    assertThat(timeline.trees()).hasSize(1);
    return timeline.trees().get(0);
  }
}
