package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Curfew;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewRuntime;
import dev.curfew.Report;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.Verdict;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No callback, listener or hog delays a stop. */
class BlockedCallbacksTest extends CoreFixture {
  @Test
  void moreFallbacksThanAnyOtherKindOfJobHasThreadsWaitUnderACurfewAndAllEnd(ManualClock clock) {
    List<Task<String>> answers = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      answers.add(
          STOCK
              .<String>callAsync(CompletableFuture::new)
              .exceptionally(
                  e -> PAGE.attempt(() -> slow.pass("replica")).orElseOnTimeout("none")));
    }
    clock.advance(ms(300));
    slow.awaitArrivals(600);

    clock.advance(ms(1000));

    answers.forEach(answer -> assertThatAnswer(answer).isSuccess("none"));
  }

  @Test
  void blockedCancelsDelayNeitherAbortsNorInterrupts(ManualClock clock) {
    Gate resource = Gate.stubborn();
    for (int i = 0; i < 520; i++) {
      STOCK.fork(
          () -> Curfew.current().cancellable(stuck::block, resource::open, () -> resource.pass(1)));
    }
    resource.awaitArrivals(520);
    Task<Void> other = PAGE.forkRun(slow::pass);
    CurfewRuntime runtime = other.scope().runtime();
    ThreadKind.PLATFORM.start(
        () -> {
          clock.advance(ms(300));
          return null;
        });
    stuck.awaitArrivals(512);

    other.cancel(true);
    assertThatEnd(other).hasOutcome(Verdict.CANCELLED);
    ThreadKind.PLATFORM.start(
        () -> {
          clock.advance(runtime.gracePeriod());
          return null;
        });

    resource.awaitDepartures(520);
  }

  @Test
  void everyKindOfWaiterIsAnsweredWhileACallbackOfTheSameTaskBlocks(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    List<Caller<Throwable>> waiters =
        List.of(
            ThreadKind.PLATFORM.start(() -> catchThrowable(task::join)).parkedIn("join"),
            ThreadKind.PLATFORM.start(() -> catchThrowable(task::get)).parkedIn("get"),
            ThreadKind.PLATFORM.start(() -> catchThrowable(task::await)).parkedIn("await"));
    Task<List<Object>> all = Tasks.all(List.of(task));
    task.whenComplete((value, error) -> stuck.block());
    CompletableFuture.allOf(task).whenComplete((value, error) -> stuck.block());

    clock.advance(ms(300));

    waiters.forEach(waiter -> assertThatAnswer(waiter).is(Verdict.SUCCESS));
    assertThatAnswer(all).isTimedOutBy("stock");
  }

  @Test
  void aCallerIsNotHeldByAListenerThatWantsItsLock(ManualClock clock) {
    Object client = new Object();
    Gate heard = Gate.cooperative();
    heard.open();
    CurfewListener counting =
        new CurfewListener() {
          @Override
          public void stopped(Report report) {
            heard.block();
            synchronized (client) {
              events.add("stopped");
            }
          }

          @Override
          public void ended(Report report) {
            events.add("ended");
          }
        };
    try (CurfewRuntime runtime = CurfewRuntime.builder().clock(clock).listener(counting).build()) {
      synchronized (client) {
        STOCK
            .withRuntime(runtime)
            .attempt(
                () -> {
                  Curfew.current().cancel("gone");
                  return Curfew.current().shielded(() -> awaitDeparture(heard));
                });
        events.add("returned");
      }

      eventually(() -> events.size() == 3);
      assertThat(events).containsExactly("returned", "stopped", "ended");
    }
  }

  @Test
  void oneUsersBlockedCallbackDoesNotKeepASharedAnswerFromTheNext() {
    Task<String> shared = PART.fork(() -> slow.pass("value")).shared();
    PART.callAsync(() -> shared).thenRun(stuck::block);
    Task<String> next = PART.callAsync(() -> shared);

    slow.open();

    assertThatAnswer(next).isSuccess("value");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aForkRunsWhileStoppedWorkHoldsEveryCarrier(boolean interrupts, ManualClock clock) {
    AtomicBoolean released = new AtomicBoolean();
    int carriers = Runtime.getRuntime().availableProcessors();
    AtomicInteger hogging = new AtomicInteger();
    try {
      for (int i = 0; i < carriers; i++) {
        (interrupts ? STOCK : STOCK.withoutInterrupt())
            .forkRun(
                () -> {
                  hogging.incrementAndGet();
                  while (!released.get()) {
                    Thread.onSpinWait();
                  }
                });
      }
      eventually(() -> hogging.get() == carriers);
      Task<String> before = PAGE.fork(() -> "ran");

      clock.advance(ms(300));

      assertThatAnswer(before).isSuccess("ran");
      assertThatAnswer(PAGE.fork(() -> "ran")).isSuccess("ran");
    } finally {
      released.set(true);
    }
  }

  private static boolean awaitDeparture(Gate gate) {
    gate.awaitDepartures(1);
    return true;
  }
}
