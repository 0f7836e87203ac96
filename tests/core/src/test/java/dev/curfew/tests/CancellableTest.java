package dev.curfew.tests;

import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Stopping work through its resource's own cancel. */
class CancellableTest extends CoreFixture {
  private final AtomicInteger cancels = new AtomicInteger();
  private final Gate query = Gate.stubborn();
  private final AtomicReference<Thread> worker = new AtomicReference<>();

  @Test
  void unstoppedItGivesTheWorksOwnResultAndNeverCancels(ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  events.add(
                      Curfew.current()
                          .cancellable(cancels::incrementAndGet, this::abort, () -> "rows"));
                  events.add(
                      catchThrowable(
                              () ->
                                  Curfew.current()
                                      .cancellable(
                                          cancels::incrementAndGet,
                                          this::abort,
                                          () -> raise(broken)))
                          .getMessage());
                  clock.advance(ms(300));
                  clock.advance(GRACE);
                }));
    assertThat(events).containsExactly("rows", "broken");
    assertThat(cancels).hasValue(0);
  }

  @Test
  void onAStoppedScopeItThrowsWithoutRunningTheWork(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    clock.advance(ms(300));
    timeoutOf(
        () ->
            task.scope()
                .cancellable(cancels::incrementAndGet, this::abort, () -> events.add("ran")));
    assertThat(events).isEmpty();
    assertThat(cancels).hasValue(0);
  }

  @OnEachThreadKind
  void cancelIsRepeatedOneAtATimeUntilTheWorkReturnsAndThenTheStopIsThrown(
      ThreadKind threads, ManualClock clock) {
    AtomicInteger inFlight = new AtomicInteger();
    Runnable cancel =
        () -> {
          if (inFlight.incrementAndGet() > 1) {
            events.add("overlap");
          }
          if (cancels.incrementAndGet() == 3) {
            query.open();
          }
          inFlight.decrementAndGet();
        };
    Caller<Object> caller =
        threads.start(
            () ->
                STOCK.call(
                    () ->
                        Curfew.current()
                            .cancellable(cancel, this::abort, () -> raise(query.pass(broken)))));
    query.awaitArrivals(1);
    clock.advance(ms(300));
    assertThatAnswer(caller).isTimedOutBy("stock").error().cause().isSameAs(broken);
    assertThat(cancels.get()).isGreaterThanOrEqualTo(3);
    assertThat(query.interrupts()).isZero();
    assertThat(events).isEmpty();
    assertThat(caller.leftInterrupted()).isFalse();
  }

  @Test
  void aCancelThatThrowsIsRepeatedAndReported(ManualClock clock) {
    RuntimeException failure = new IllegalStateException();
    Task<String> task =
        section(
            ThreadKind.PLATFORM,
            () -> {
              if (cancels.incrementAndGet() == 1) {
                throw failure;
              }
              query.open();
            },
            this::abort,
            "rows");
    clock.advance(ms(300));
    assertThatEnd(task).isConfirmed().lateErrors().containsExactly(failure);
  }

  @OnEachThreadKind
  void theSectionIsNotLeftWhileACancelIsInFlight(ThreadKind threads, ManualClock clock) {
    Lease rows = new Lease();
    Task<Lease> task = section(threads, stuck::block, this::abort, rows);
    task.scope().cancel("stop");
    stuck.awaitArrivals(1);
    letTheQueryReturn();
    assertThat(events).isEmpty();
    stuck.open();
    assertThatEnd(task).isClean();
    assertThat(events).containsExactly("left");
    assertThat(stuck.arrivals()).isOne();
    assertThat(rows.closes()).isOne();
  }

  @Test
  void afterOneGracePeriodAbortRunsOnceAndTheEndIsUnconfirmed(ManualClock clock) {
    Task<String> task = section(ThreadKind.PLATFORM, cancels::incrementAndGet, this::abort, "rows");
    clock.advance(ms(300));
    clock.advance(GRACE.minusNanos(1));
    assertThat(events).isEmpty();
    clock.advance(Duration.ofNanos(1));
    assertThat(events).containsExactly("abort");
    clock.advance(GRACE);
    query.open();
    assertThatEnd(task).hasOutcome(TIMED_OUT).isUnconfirmed();
    assertThat(events).containsExactly("abort", "left");
  }

  @Test
  void afterAnAbortTheSectionWaitsForThatAndNotForTheBlockedCancel(ManualClock clock) {
    Gate aborting = Gate.stubborn();
    Task<String> task = section(ThreadKind.PLATFORM, stuck::block, aborting::block, "rows");
    clock.advance(ms(300));
    clock.advance(GRACE);
    aborting.awaitArrivals(1);
    letTheQueryReturn();
    assertThat(events).isEmpty();
    aborting.open();
    assertThatEnd(task).isUnconfirmed();
    assertThat(stuck.waiting()).isOne();
  }

  @Test
  void aShieldedSectionIsAbortedOneGracePeriodAfterItBeganOnAStoppedScope(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    clock.advance(ms(300));
    clock.advance(ms(400));
    Caller<String> rollback =
        ThreadKind.PLATFORM.start(
            () ->
                AdapterScope.of(task.scope()).finish(this::abort, () -> query.pass("rolled back")));
    query.awaitArrivals(1);
    clock.advance(GRACE.minusNanos(1));
    assertThat(events).isEmpty();
    clock.advance(Duration.ofNanos(1));
    assertThat(events).containsExactly("abort");
    query.open();
    assertThatAnswer(rollback).isSuccess("rolled back");
  }

  @Test
  void aShieldedSectionWithACancelIsCancelledAndKeepsItsOwnResult(ManualClock clock) {
    Task<Boolean> task =
        STOCK.fork(
            () ->
                events.add(
                    AdapterScope.current()
                        .closeUnread(query::open, this::abort, () -> query.pass("closed"))));
    query.awaitArrivals(1);
    clock.advance(ms(300));
    assertThatEnd(task).isClean();
    assertThat(events).containsExactly("closed");
  }

  @Test
  void outsideAnyCurfewItJustRunsTheWork() {
    assertThat(Curfew.current().cancellable(cancels::incrementAndGet, this::abort, () -> "rows"))
        .isEqualTo("rows");
  }

  @Test
  void aSectionThatItsCancelEndedIsNeverAborted(ManualClock clock) {
    Task<String> task =
        STOCK.fork(
            () ->
                Curfew.current()
                    .cancellable(query::open, () -> events.add("abort"), () -> query.pass("rows")));
    query.awaitArrivals(1);
    clock.advance(ms(300));
    assertThatEnd(task).isConfirmed();
    clock.advance(GRACE);
    assertThat(events).isEmpty();
  }

  @Test
  void repeatedCancelsAreSpacedFurtherAndFurtherApart(ManualClock clock) {
    List<Long> times = new CopyOnWriteArrayList<>();
    Runnable cancel = () -> times.add(System.nanoTime());
    STOCK.fork(() -> Curfew.current().cancellable(cancel, () -> {}, () -> stuck.pass("rows")));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    eventually(() -> times.size() >= 5);
    assertThat(Duration.ofNanos(times.get(4) - times.get(0)))
        .isGreaterThanOrEqualTo(ms(4 + 8 + 16 + 32));
  }

  private <T> Task<T> section(ThreadKind threads, Runnable cancel, Runnable onAbort, T value) {
    Task<T> task =
        STOCK
            .withExecutor(threads.executor())
            .fork(
                () -> {
                  worker.set(Thread.currentThread());
                  try {
                    return Curfew.current().cancellable(cancel, onAbort, () -> query.pass(value));
                  } finally {
                    events.add("left");
                  }
                });
    query.awaitArrivals(1);
    return task;
  }

  private void abort() {
    events.add("abort");
  }

  private void letTheQueryReturn() {
    query.open();
    query.awaitDepartures(1);
    awaitParkedIn(worker.get(), "cancellable");
  }
}
