package dev.curfew.tests;

import static dev.curfew.Bulkhead.Reason.BACKLOG;
import static dev.curfew.Bulkhead.Reason.FULL;
import static dev.curfew.Bulkhead.Reason.TOO_LATE;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.spi.Shedding;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Unless a test says otherwise, a call takes 100 ms, so a pool of four answers 40 a second. */
class AdaptiveBulkheadTest {
  private static final int NO_LIMIT = Integer.MAX_VALUE;

  private final Bulkhead bulkhead = Bulkhead.adaptive("stock");
  private final ManualClock clock = new ManualClock();
  private final CurfewRuntime runtime = CurfewRuntime.builder().clock(clock).build();
  private final Curfew bare = Curfew.of("stock", ofMillis(500)).withRuntime(runtime);
  private final Curfew stock = bare.withBulkhead(bulkhead);
  private final SimulatedService service = new SimulatedService(clock, stock);

  @AfterEach
  void everyPermitComesBack() {
    clock.advance(Duration.ofSeconds(1));
    await().pollInterval(ofMillis(1)).until(() -> bulkhead.running() + bulkhead.queued() == 0);
    runtime.close();
  }

  @Test
  void withoutItAnOverloadedPoolAnswersAlmostNothing() {
    SimulatedService unlimited = new SimulatedService(clock, bare).withPool(4);
    unlimited.offer(120, 2);
    assertThat(unlimited.offer(120, 2)).isLessThan(4);
  }

  @ParameterizedTest
  @ValueSource(ints = {120, 400})
  void anOverloadedPoolStaysUsefullyBusy(int rate) {
    service.withPool(4).offer(20, 1);
    service.offer(rate, 2);
    assertThat(service.offer(rate, 4)).isGreaterThan(38);
    assertThat(bulkhead.maxRunning()).isBetween(3, 12);
    assertThat(bulkhead.maxQueued()).as("so that refusals come at once").isLessThan(10);
    assertThat(bulkhead.refused(FULL)).isPositive();
  }

  @Test
  void overloadedProcessorsStayUsefullyBusyEvenFromTheFirstCall() {
    service.withProcessors(2).taking(random -> 50).offer(120, 3);
    assertThat(service.offer(120, 4)).isGreaterThan(36);
  }

  @Test
  void theLimitFollowsCapacityThatHalvesAndReturns() {
    service.withPool(8).offer(40, 1);
    service.offer(240, 3);
    service.withPool(4).offer(240, 1);
    assertThat(service.offer(240, 2)).isGreaterThan(36);
    service.withPool(8).offer(240, 1);
    assertThat(service.offer(240, 2)).isGreaterThan(72);
  }

  @Test
  void theLimitFollowsWorkThatBecomesSlower() {
    overload();
    service.taking(random -> 300).offer(120, 4);
    assertThat(service.offer(120, 6)).isGreaterThan(0.85 * 4 / 0.3);
  }

  @Test
  void theLimitIsLiftedAfterTheOverload() {
    overload();
    service.offer(20, 1);
    long refused = refusals();
    service.offer(20, 4);
    assertThat(refusals()).isEqualTo(refused);
    assertThat(bulkhead.maxRunning()).isEqualTo(NO_LIMIT);
  }

  @Test
  void aDependencyThatWasDownIsTriedAndRecovers() {
    service.offer(100, 1);
    service.taking(random -> 60_000).offer(100, 5);
    assertThat(bulkhead.running()).isLessThan(20);
    assertThat(bulkhead.refused(TOO_LATE)).as("and not left to time out").isGreaterThan(100);
    service.taking(random -> 100).offer(100, 2);
    long refused = refusals();
    assertThat(service.offer(100, 2)).isGreaterThan(80);
    assertThat(refusals()).isEqualTo(refused);
  }

  @Test
  void workThatNeverEndsDoesNotKeepTheRestOutForGood() {
    overload();
    service.offer(1, 0.5);
    Gate stuck = Gate.stubborn();
    List<Task<String>> stubborn = new ArrayList<>();
    for (int i = bulkhead.maxRunning(); i > 0; i--) {
      stubborn.add(stock.fork(() -> stuck.pass("late")));
    }
    stuck.awaitArrivals(stubborn.size());
    service.offer(120, 2);
    assertThat(service.offer(120, 2)).isGreaterThan(36);
    stuck.open();
    stubborn.forEach(task -> assertThat(task.awaitOutcome()).isInstanceOf(Outcome.TimedOut.class));
  }

  static Stream<Named<ToDoubleFunction<Random>>> healthyWork() {
    return Stream.of(
        Named.of("a third hangs", random -> random.nextInt(3) == 0 ? 60_000 : 30),
        Named.of("most hangs", random -> random.nextInt(5) > 0 ? 60_000 : 30),
        Named.of("widely spread", random -> 150 * Math.exp(random.nextGaussian())),
        Named.of("most of the budget", random -> 430 + 40 * random.nextGaussian()));
  }

  @ParameterizedTest
  @MethodSource("healthyWork")
  void slowOrHangingWorkWithNoQueueIsNeverLimited(ToDoubleFunction<Random> work) {
    service.offer(100, 2);
    service.taking(work).offer(100, 6);
    assertThat(refusals()).isZero();
    assertThat(bulkhead.maxRunning()).isEqualTo(NO_LIMIT);
  }

  @Test
  void aColdStartAPauseAndABurstRefuseNothing() {
    service.withPool(100).taking(random -> 900).offer(100, 1);
    service.taking(random -> 100).offer(100, 2);
    service.pause(Duration.ofSeconds(1));
    service.burst(100);
    service.offer(100, 1);
    service.burst(300);
    service.offer(100, 1);
    assertThat(refusals()).isZero();
  }

  @Test
  void workWithLessTimeThanAnyHasNeededIsRefusedAndTriedAgainLater() {
    service.offer(20, 1);
    Curfew hurried = stock.withBudget(ofMillis(20));
    for (int i = 0; i < 3; i++) {
      Task<String> tried = hurried.callAsync(CompletableFuture::new);
      clock.advance(ofMillis(20));
      assertThat(tried.awaitOutcome()).isInstanceOf(Outcome.TimedOut.class);
    }
    assertThatThrownBy(() -> hurried.call(() -> "ran"))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("too little time");
    assertThat(bulkhead.refused(TOO_LATE)).isOne();

    clock.advance(ofMillis(500));
    assertThat(hurried.call(() -> "quick now")).isEqualTo("quick now");
    assertThat(hurried.call(() -> "and again")).isEqualTo("and again");
  }

  @Test
  void workWithNoDeadlineIsNeverLimited() {
    SimulatedService patient =
        new SimulatedService(
                clock, Curfew.inherit("batch").withRuntime(runtime).withBulkhead(bulkhead))
            .withPool(4);
    patient.offer(120, 2);
    patient.withPool(1000).offer(1e-9, 0.2);
    assertThat(refusals()).isZero();
  }

  @Test
  void observeOnlyCountsTheExcessAndRefusesNothing() {
    try (CurfewRuntime observing = CurfewRuntime.builder().clock(clock).observeOnly(true).build()) {
      SimulatedService observed = new SimulatedService(clock, stock.withRuntime(observing));
      observed.withPool(4).offer(20, 2);
      assertThat(bulkhead.wouldHaveRefused(FULL)).isZero();
      observed.offer(120, 5);
      assertThat(bulkhead.wouldHaveRefused(FULL)).as("of an excess of 400").isBetween(280L, 440L);
      assertThat(refusals()).isZero();
      assertThat(bulkhead.queued()).isZero();

      assertThat(Shedding.refusing(stock.withRuntime(observing)).call(() -> "ran"))
          .isEqualTo("ran");
      assertThat(bulkhead.wouldHaveRefused(BACKLOG)).isOne();
      observed.withPool(1000).offer(1e-9, 0.2);
    }
  }

  @Test
  void aServerCanRefuseThroughTheBulkhead() {
    assertThatThrownBy(() -> Shedding.refusing(stock).call(() -> "ran"))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("backlog");
    assertThat(bulkhead.refused(BACKLOG)).isOne();
    assertThat(stock.call(() -> "ran")).isEqualTo("ran");
  }

  private void overload() {
    service.withPool(4).offer(20, 1);
    service.offer(120, 4);
    assertThat(bulkhead.maxRunning()).isLessThan(NO_LIMIT);
  }

  private long refusals() {
    return bulkhead.refused(FULL) + bulkhead.refused(TOO_LATE);
  }
}
