package dev.curfew.micrometer;

import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.spi.Shedding;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CurfewMetricsTest {
  private static final Curfew STOCK = Curfew.of("stock", ofMillis(300));

  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final CurfewMetrics metrics = new CurfewMetrics(registry, 30);

  @RegisterExtension
  final CurfewExtension curfew = new CurfewExtension(b -> b.listener(metrics), ofSeconds(5));

  @Test
  void eachScopeIsTimedOnceUnderItsNameAndOutcome(ManualClock clock) {
    STOCK.run(() -> clock.advance(ofMillis(40)));
    STOCK.attempt(() -> Integer.parseInt("x"));
    STOCK.withBudget(ZERO).attempt(() -> 1);
    assertThatEnd(STOCK.forkRun(() -> Curfew.current().cancel("not needed")));

    assertTimer(1, 40, "curfew.scopes", "name", "stock", "outcome", "success");
    for (String outcome : List.of("failed", "timed_out", "cancelled")) {
      assertTimer(1, 0, "curfew.scopes", "name", "stock", "outcome", outcome);
    }
    assertThat(registry.get("curfew.overrun").timers()).hasSize(2);
  }

  @Test
  void stuckWorkCountsAsATimeoutAtOnceThenAsAStragglerUntilItEnds(ManualClock clock) {
    Gate gate = Gate.stubborn();
    Task<String> task = STOCK.fork(() -> gate.pass("late"));
    gate.awaitArrivals(1);

    clock.advance(ofMillis(302));
    assertTimer(1, 302, "curfew.scopes", "outcome", "timed_out");
    assertTimer(1, 2, "curfew.timer.lateness");
    assertThat(gauge("curfew.stragglers")).isZero();

    clock.advance(ofMillis(700));
    await().until(() -> gauge("curfew.stragglers") == 1);

    gate.open();
    assertThatEnd(task);
    assertThat(gauge("curfew.stragglers")).isZero();
    assertTimer(1, 700, "curfew.overrun", "name", "stock", "outcome", "timed_out");
    assertTimer(1, 302, "curfew.scopes", "outcome", "timed_out");
    assertThat(count("curfew.discarded")).isEqualTo(1);
    assertThat(count("curfew.unconfirmed")).isZero();
  }

  @Test
  void aSuccessThatIsStoppedForItsChildKeepsItsOwnTime(ManualClock clock) {
    Gate gate = Gate.cooperative();
    CurfewScope parent =
        STOCK.call(
            () -> {
              Curfew.inherit("audit").forkRun(gate::pass);
              gate.awaitArrivals(1);
              clock.advance(ofMillis(10));
              return Curfew.current();
            });
    clock.advance(ofMillis(290));
    assertThatEnd(parent);

    assertTimer(1, 10, "curfew.scopes", "name", "stock", "outcome", "success");
    assertTimer(1, 300, "curfew.scopes", "name", "audit", "outcome", "timed_out");
    assertTimer(1, 0, "curfew.timer.lateness");
  }

  @Test
  void anEndThatCouldNotBeSeenIsCounted(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    clock.advance(ofMillis(300));
    assertThatEnd(task);

    assertThat(count("curfew.unconfirmed")).isEqualTo(1);
  }

  @Test
  void aBulkheadIsFoundFromItsFirstUseAndItsQueueIsTimed(ManualClock clock) {
    Curfew limited = STOCK.withBulkhead(Bulkhead.of("warehouse", 1, 1));
    Gate gate = Gate.cooperative();
    limited.forkRun(gate::pass);
    gate.awaitArrivals(1);
    assertThat(gauge("curfew.bulkhead.running")).isEqualTo(1);

    Task<Integer> queued = limited.fork(() -> 1);
    assertThatEnd(limited.fork(() -> 2)).hasOutcome(Verdict.REJECTED);
    assertThat(gauge("curfew.bulkhead.queued")).isEqualTo(1);
    assertThat(gauge("curfew.bulkhead.limit")).isEqualTo(1);
    assertTimer(1, 0, "curfew.scopes", "outcome", "rejected");

    clock.advance(ofMillis(50));
    gate.open();
    assertThatEnd(queued);
    await()
        .untilAsserted(() -> assertTimer(2, 50, "curfew.bulkhead.wait", "bulkhead", "warehouse"));
    assertThat(gauge("curfew.bulkhead.running")).isZero();
  }

  @Test
  void refusalsAreCountedByReasonAndAnAdaptiveBulkheadAtRestHasNoLimit() {
    Curfew query = Curfew.inherit("query").withBulkhead(Bulkhead.adaptive("warehouse"));
    query.run(() -> {});
    assertThat(Shedding.refusing(query).attempt(() -> "ran").isSuccess()).isFalse();

    assertThat(gauge("curfew.bulkhead.limit")).isNaN();
    assertThat(refusals("curfew.bulkhead.refused", "backlog")).isEqualTo(1);
    assertThat(refusals("curfew.bulkhead.refused", "full")).isZero();
  }

  @Test
  void observeOnlyCountsWhatAFullBulkheadWouldHaveRefused() {
    try (CurfewRuntime observing =
        CurfewRuntime.builder().observeOnly(true).listener(new CurfewMetrics(registry)).build()) {
      Curfew query =
          Curfew.inherit("query").withRuntime(observing).withBulkhead(Bulkhead.of("one", 1, 1));
      query.run(() -> query.run(() -> query.run(() -> {})));

      assertThat(refusals("curfew.bulkhead.would.refuse", "full")).isEqualTo(1);
      assertThat(registry.find("curfew.bulkhead.refused").meters()).isEmpty();
    }
  }

  private double refusals(String meter, String reason) {
    return registry.get(meter).tag("reason", reason).functionCounter().count();
  }

  @Test
  void bulkheadsThatShareANameAreAddedUp() {
    List<Bulkhead> both = List.of(Bulkhead.of("tenant", 2, 0), Bulkhead.of("tenant", 3, 0));
    for (int i = 0; i < 4; i++) {
      Curfew.inherit("query").withBulkhead(both.get(i % 2)).run(() -> {});
    }

    assertThat(gauge("curfew.bulkhead.limit"))
        .isEqualTo(both.get(0).maxRunning() + both.get(1).maxRunning());
  }

  @Test
  void namesBuiltFromIdsShareATagAndLeaveRoomForLaterNames() {
    Random random = new Random(7);
    for (int i = 0; i < 1000; i++) {
      Curfew.inherit("order-" + i).run(() -> {});
      Curfew.inherit("user/" + new UUID(random.nextLong(), random.nextLong())).run(() -> {});
    }
    Curfew.inherit("s3").run(() -> {});

    assertThat(timer("curfew.scopes", "name", "order-9").count()).isEqualTo(1);
    assertThat(timer("curfew.scopes", "name", "order-*").count()).isEqualTo(990);
    assertThat(timer("curfew.scopes", "name", "user/*").count()).isEqualTo(990);
    assertThat(timer("curfew.scopes", "name", "s3").count()).isEqualTo(1);
    assertThat(registry.get("curfew.scopes").timers()).hasSize(23);
  }

  @Test
  void namesWithNoPatternStopAtTheLimitAndNothingGoesUncounted() {
    for (int i = 1; i <= 100; i++) {
      String name = "x".repeat(i);
      Curfew.inherit(name).withBulkhead(Bulkhead.of(name, 1, 0)).run(() -> {});
    }
    Curfew.inherit("y".repeat(1_000_000)).run(() -> {});

    assertThat(registry.get("curfew.scopes").timers()).hasSize(31);
    assertThat(registry.get("curfew.bulkhead.wait").timers()).hasSize(31);
    assertThat(timer("curfew.scopes", "name", "other").count()).isEqualTo(71);
  }

  @Test
  void observeOnlyModeCountsTheDeadlineAndTimesTheWholeWork() {
    ManualClock clock = new ManualClock();
    try (CurfewRuntime runtime =
        CurfewRuntime.builder().clock(clock).observeOnly(true).listener(metrics).build()) {
      STOCK.withRuntime(runtime).run(() -> clock.advance(ofMillis(100)));
      STOCK.withRuntime(runtime).run(() -> clock.advance(ofMillis(900)));
    }

    assertThat(count("curfew.overdue")).isEqualTo(1);
    assertTimer(2, 1000, "curfew.scopes", "outcome", "success");
  }

  @Test
  void workLeftAtShutdownIsOneStragglerWhetherOrNotItWasOneBefore() {
    ManualClock clock = new ManualClock();
    CurfewRuntime runtime =
        CurfewRuntime.builder().clock(clock).shutdownWait(ZERO).listener(metrics).build();
    Gate gate = Gate.stubborn();
    Task<?> old = STOCK.withRuntime(runtime).forkRun(gate::pass);
    gate.awaitArrivals(1);
    clock.advance(ofMillis(300));
    clock.advance(ofMillis(500));
    Task<?> fresh = STOCK.withRuntime(runtime).forkRun(gate::pass);
    gate.awaitArrivals(2);

    runtime.close();
    await().until(() -> gauge("curfew.stragglers") == 2);

    gate.open();
    assertThatEnd(old);
    assertThatEnd(fresh);
    assertThat(gauge("curfew.stragglers")).isZero();
  }

  @Test
  void aLimitOfNoNamesIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new CurfewMetrics(registry, 0))
        .withMessageContaining("maxNames is 0");
  }

  private void assertTimer(long count, double totalMillis, String name, String... tags) {
    assertThat(timer(name, tags).count()).as("the count of %s", name).isEqualTo(count);
    assertThat(timer(name, tags).totalTime(MILLISECONDS)).as(name).isEqualTo(totalMillis);
  }

  private Timer timer(String name, String... tags) {
    return registry.get(name).tags(tags).timer();
  }

  private double gauge(String name) {
    return registry.get(name).gauge().value();
  }

  private double count(String name) {
    return registry.get(name).tag("name", "stock").counter().count();
  }
}
