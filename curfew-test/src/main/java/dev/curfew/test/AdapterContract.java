package dev.curfew.test;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Curfew;
import dev.curfew.Task;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The tests that every adapter must pass. Extend it, and say how to make one call to a real peer.
 * An asynchronous adapter waits for its answer inside {@link Exchange#call}.
 *
 * <p>The clock is manual, so the grace period never passes: the adapter's cancel must do the work,
 * not its abort.
 */
@ExtendWith(CurfewExtension.class)
public abstract class AdapterContract {
  private static final Duration BUDGET = Duration.ofHours(1);
  private static final Curfew CURFEW = Curfew.of("contract", BUDGET);
  private static final Duration TIME_FOR_A_WRONG_CANCEL = Duration.ofMillis(50);
  private static final int RACES = 40;

  /** One call through the adapter, to a peer that holds its answer back until it is told. */
  public interface Exchange {
    /** Makes the call, and returns once it has the peer's answer. Otherwise it throws. */
    void call() throws Exception;

    /** Whether the peer has got the call. It must not block. */
    boolean hasArrived() throws Exception;

    /** Lets the peer answer. It is called only after the arrival, and may follow a stop. */
    void answer() throws Exception;

    /** Whether the peer has seen the call end without an answer. It must not block. */
    boolean wasStopped() throws Exception;
  }

  protected AdapterContract() {}

  /** A new exchange. All those of one test should share a client, as an application's calls do. */
  protected abstract Exchange newExchange() throws Exception;

  @Test
  public void aCallAfterTheStopIsNeverSent(ManualClock clock) throws Exception {
    Exchange late = newExchange();

    Caller caller =
        new Caller(
            () -> {
              clock.advance(BUDGET);
              return throwsFrom(late);
            });

    caller.assertEndedWith(true, "the call threw");
    assertNextCallSucceeds();
    assertThat(late.hasArrived()).as("the peer got the call").isFalse();
  }

  @Test
  public void aStopDuringTheCallEndsItAtThePeer(ManualClock clock) throws Exception {
    Exchange stalled = newExchange();
    Caller caller = new Caller(() -> throwsFrom(stalled));
    await(stalled::hasArrived, "the call has not reached the peer");

    clock.advance(BUDGET);

    caller.assertEndedWith(true, "the call threw");
    await(stalled::wasStopped, "the peer has not seen the call end");
    assertNextCallSucceeds();
  }

  @Test
  public void aStopAfterTheCallDoesNotReachTheNextOne(ManualClock clock) throws Exception {
    Exchange first = newExchange();
    Gate done = Gate.stubborn();
    Caller caller = new Caller(() -> done.pass(throwsFrom(first)));
    answerOnArrival(first);
    done.awaitArrivals(1);
    Exchange next = newExchange();
    Task<Boolean> other = CURFEW.withBudget(BUDGET.multipliedBy(2)).fork(() -> throwsFrom(next));
    await(next::hasArrived, "the next call has not reached the peer");

    clock.advance(BUDGET);
    next.answer();
    done.open();

    caller.assertEndedWith(false, "the call threw");
    assertThatAnswer(other).isSuccess(false);
  }

  @Test
  public void aCallMadeInCleanUpRuns(ManualClock clock) throws Exception {
    Exchange unlock = newExchange();

    Caller caller = new Caller(() -> inFinally(() -> clock.advance(BUDGET), unlock));
    answerOnArrival(unlock);

    caller.assertEndedWith(false, "the call threw");
  }

  @Test
  public void aCallInFlightInCleanUpGivesItsOwnResult(ManualClock clock) throws Exception {
    Exchange unlock = newExchange();
    Caller caller = new Caller(() -> inFinally(() -> {}, unlock));
    await(unlock::hasArrived, "the call has not reached the peer");

    clock.advance(BUDGET);
    Patience.await(TIME_FOR_A_WRONG_CANCEL, caller.task.ended().toCompletableFuture()::isDone);
    unlock.answer();

    caller.assertEndedWith(false, "the call threw");
  }

  @Test
  public void aStopThatRacesTheAnswerLeavesTheClientWhole(ManualClock clock) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    for (int race = 0; race < RACES; race++) {
      Exchange raced = newExchange();
      Caller caller = new Caller(() -> throwsFrom(raced));
      await(raced::hasArrived, "the call has not reached the peer");

      raced.answer();
      long stopAt = System.nanoTime() + random.nextLong(1L << random.nextInt(10, 21));
      while (System.nanoTime() < stopAt) {
        Thread.onSpinWait();
      }
      clock.advance(BUDGET);

      caller.assertEnded();
      assertNextCallSucceeds();
    }
  }

  private void assertNextCallSucceeds() throws Exception {
    Exchange next = newExchange();
    Caller caller = new Caller(() -> throwsFrom(next));
    answerOnArrival(next);
    caller.assertEndedWith(false, "the next call threw");
  }

  private static void answerOnArrival(Exchange exchange) throws Exception {
    await(exchange::hasArrived, "the call has not reached the peer");
    exchange.answer();
  }

  private static boolean throwsFrom(Exchange exchange) {
    return catchThrowable(exchange::call) != null;
  }

  private static boolean inFinally(Runnable work, Exchange cleanUp) {
    boolean threw;
    try {
      work.run();
    } finally {
      threw = throwsFrom(cleanUp);
    }
    return threw;
  }

  private static void await(Callable<Boolean> condition, String complaint) {
    Patience.require(
        () -> {
          try {
            return condition.call();
          } catch (Exception e) {
            throw new AssertionError(e);
          }
        },
        () -> complaint);
  }

  /** Work under the curfew, on another thread. What it gives is kept, even after a stop. */
  private static final class Caller {
    private final Task<?> task;
    private volatile @Nullable Boolean result;

    Caller(Callable<Boolean> work) {
      task =
          CURFEW.forkRun(
              () -> {
                result = work.call();
              });
    }

    void assertEnded() {
      assertThatEnd(task).isNotNull();
      assertThat(result).as("the work has returned").isNotNull();
    }

    void assertEndedWith(boolean expected, String meaning) {
      assertEnded();
      assertThat(result).as(meaning).isEqualTo(expected);
    }
  }
}
