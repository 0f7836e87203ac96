package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When a deadline falls, and what is not started. */
class TimeTest extends CoreFixture {
  @Test
  void aDeadlineFiresAtItsBudgetAndNotOneNanosecondSooner(ManualClock clock) {
    Task<Void> task = STOCK.forkRun(slow::pass);
    slow.awaitArrivals(1);
    clock.advance(ms(300).minusNanos(1));
    assertThat(task).isNotDone();
    assertThat(task.scope().remaining()).contains(Duration.ofNanos(1));
    clock.advance(Duration.ofNanos(1));
    assertThat(task).isDone();
    assertThatAnswer(task).isTimedOutBy("stock").hadStarted();
  }

  @Test
  void onTheRealClockNoDeadlineFiresEarly() {
    List<CompletableFuture<Long>> margins = new ArrayList<>();
    for (int i = 1; i <= 200; i++) {
      Duration budget = Duration.ofNanos(i * 100_003L);
      long due = System.nanoTime() + budget.toNanos();
      margins.add(
          Curfew.of("short", budget)
              .callAsync(CompletableFuture::new)
              .handle((value, error) -> System.nanoTime() - due));
    }
    assertThat(margins).allSatisfy(margin -> assertThat(margin.get(20, SECONDS)).isNotNegative());
  }

  @Test
  void theBudgetIncludesTheTimeInTheExecutorsQueue(ManualClock clock) {
    List<Runnable> queue = new ArrayList<>();
    Task<Duration> task = STOCK.withExecutor(queue::add).fork(() -> remaining());
    clock.advance(ms(120));
    queue.get(0).run();
    assertThatAnswer(task).isSuccess(ms(180));
  }

  @Test
  void theDeadlineIsTheEarlierOfTheBudgetAndTheEnclosingOne(ManualClock clock) {
    PAGE.run(
        () -> {
          assertThat(STOCK.call(() -> remaining())).isEqualTo(ms(300));
          clock.advance(ms(900));
          assertThat(STOCK.call(() -> remaining())).isEqualTo(ms(100));
          assertThat(PART.fork(() -> remaining()).await()).isEqualTo(ms(100));
        });
  }

  @Test
  void withBudgetReplacesTheBudgetAndLeavesTheOriginalAlone(ManualClock clock) {
    assertThat(STOCK.withBudget(ms(700)).call(() -> remaining())).isEqualTo(ms(700));
    assertThat(STOCK.call(() -> remaining())).isEqualTo(ms(300));
  }

  @Test
  void inheritingFromNothingGivesNoDeadline(ManualClock clock) {
    PART.run(
        () -> {
          clock.advance(Duration.ofDays(36_500));
          assertThat(Curfew.current().remaining()).isEmpty();
        });
  }

  @Test
  void checkpointNoticesADeadlineBeforeTheTimerDoes() {
    AtomicLong now = new AtomicLong();
    try (CurfewRuntime unturned = CurfewRuntime.builder().clock(now::get).build()) {
      timeoutOf(
          () ->
              STOCK
                  .withBudget(Duration.ofHours(1))
                  .withRuntime(unturned)
                  .run(
                      () -> {
                        Curfew.current().checkpoint();
                        events.add("in time");
                        now.set(Duration.ofHours(1).toNanos());
                        Curfew.current().checkpoint();
                        events.add("too late");
                      }));
    }
    assertThat(events).containsExactly("in time");
  }

  @Test
  void aStartNoticesADeadlineBeforeTheTimerDoes() {
    AtomicLong now = new AtomicLong();
    List<Runnable> queue = new ArrayList<>();
    try (CurfewRuntime unturned = CurfewRuntime.builder().clock(now::get).build()) {
      Task<Boolean> task =
          Curfew.of("hour", Duration.ofHours(1))
              .withRuntime(unturned)
              .withExecutor(queue::add)
              .fork(() -> events.add("ran"));
      now.set(Duration.ofHours(1).toNanos());
      queue.get(0).run();
      assertThatAnswer(task).isTimedOutBy("hour").hadNotStarted();
    }
    assertThat(events).isEmpty();
  }

  @Test
  void aClockMayPassThroughTheEndOfTheLongRange() {
    AtomicLong now = new AtomicLong(Long.MAX_VALUE - 5);
    try (CurfewRuntime wrapping = CurfewRuntime.builder().clock(now::get).build()) {
      Duration left =
          STOCK
              .withRuntime(wrapping)
              .call(
                  () -> {
                    now.addAndGet(ms(100).toNanos());
                    Curfew.current().checkpoint();
                    return remaining();
                  });
      assertThat(left).isEqualTo(ms(200));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aZeroOrNegativeBudgetHasPassed(FrontEnd frontEnd) {
    for (Duration budget : List.of(Duration.ZERO, ms(-1), Duration.ofSeconds(Long.MIN_VALUE))) {
      assertThatOutcome(frontEnd.run(STOCK.withBudget(budget), () -> events.add("ran")))
          .isTimedOutBy("stock")
          .hadNotStarted();
    }
    assertThat(events).isEmpty();
  }

  @Test
  void aHugeBudgetSaturates(ManualClock clock) {
    clock.advance(Duration.ofDays(1));
    Curfew.of("forever", ChronoUnit.FOREVER.getDuration())
        .run(
            () -> {
              clock.advance(Duration.ofDays(36_500));
              assertThat(remaining()).isGreaterThan(Duration.ofDays(36_500));
              assertThatOutcome(PART.attempt(() -> "fine")).isSuccess("fine");
              assertThat(STOCK.call(() -> remaining())).isEqualTo(ms(300));
            });
  }

  @Test
  void nothingStartsInAStoppedScope() {
    Task<Object> parent = PAGE.callAsync(CompletableFuture::new);
    parent.scope().cancel("gone");
    try (Registration ignored = parent.scope().enter()) {
      assertThatThrownBy(() -> STOCK.run(() -> events.add("call")))
          .isInstanceOf(CancelledException.class);
      assertThatAnswer(STOCK.fork(() -> events.add("fork"))).isCancelledBecause("gone");
      assertThatAnswer(
              STOCK.callAsync(() -> CompletableFuture.completedFuture(events.add("async"))))
          .isCancelledBecause("gone");
    }
    assertThat(events).isEmpty();
  }

  @Test
  void deadlinesOfEverySizeFireAtTheirOwnTimes(ManualClock clock) {
    Random random = new Random(1);
    List<Long> budgets =
        Stream.generate(() -> 2 + (random.nextLong() >>> (4 + random.nextInt(59))))
            .distinct()
            .limit(150)
            .toList();
    Map<Long, Task<Object>> tasks = new HashMap<>();
    budgets.forEach(
        budget ->
            tasks.put(
                budget,
                Curfew.of("any", Duration.ofNanos(budget)).callAsync(CompletableFuture::new)));
    for (long budget : budgets.stream().sorted().toList()) {
      clock.advance(Duration.ofNanos(budget - 1).minus(clock.elapsed()));
      assertThat(tasks.get(budget)).as("1 ns before %d", budget).isNotDone();
      clock.advance(Duration.ofNanos(1));
      assertThat(tasks.get(budget)).as("at %d", budget).isCompletedExceptionally();
    }
  }
}
