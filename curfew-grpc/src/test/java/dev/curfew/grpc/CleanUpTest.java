package dev.curfew.grpc;

import static dev.curfew.grpc.CurfewGrpc.serverInterceptor;
import static dev.curfew.grpc.Loopback.reply;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import io.grpc.Context;
import io.grpc.Status.Code;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stop spares the calls that clean-up makes. Times are long, so only the clock ends them. */
class CleanUpTest {
  private static final Curfew ORDER = Curfew.of("order", ofHours(1));

  @RegisterExtension
  static final CurfewExtension CURFEW =
      new CurfewExtension(runtime -> runtime.cleanUpTime(ofHours(2)), Duration.ofSeconds(5));

  private final Gate working = Gate.cooperative();
  private final Gate unlocking = Gate.cooperative();
  private final CompletableFuture<String> unlocked = new CompletableFuture<>();
  private Loopback locks;

  @BeforeEach
  void start() throws Exception {
    locks = Loopback.unary(this::serve);
  }

  @AfterEach
  void close() throws InterruptedException {
    working.open();
    unlocking.open();
    locks.close();
  }

  /** Answers with the hours that its caller gave it. */
  private void serve(String request, StreamObserver<String> replies) throws InterruptedException {
    long hours = Math.round(Context.current().getDeadline().timeRemaining(MINUTES) / 60.0);
    reply(replies, (request.equals("work") ? working : unlocking).pass(hours));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCallInAFinallyBlockRunsAfterTheStop(boolean blocking, ManualClock clock) {
    unlocking.open();
    Task<String> task = ORDER.fork(() -> workUnderLock(blocking));
    working.awaitArrivals(1);
    clock.advance(ofHours(1));

    assertThatAnswer(task).isTimedOutBy("order");
    assertThatAnswer(unlocked).isSuccess("2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneInFlightThereAtTheStopGivesItsOwnResult(boolean blocking, ManualClock clock) {
    working.open();
    Task<String> task = ORDER.fork(() -> workUnderLock(blocking));
    unlocking.awaitArrivals(1);
    clock.advance(ofHours(1));
    assertThatAnswer(task).isTimedOutBy("order");

    unlocking.open();
    assertThatAnswer(unlocked).isSuccess("3"); // or gRPC's own timer would have ended it
  }

  @Test
  void oneThatNeverEndsIsCancelledAfterTheCleanUpTime(ManualClock clock, CurfewRuntime runtime) {
    Task<String> task = ORDER.fork(() -> workUnderLock(true));
    working.awaitArrivals(1);
    clock.advance(ofHours(1));
    unlocking.awaitArrivals(1);
    clock.advance(runtime.cleanUpTime().plus(ofMinutes(1)));

    assertThatAnswer(unlocked).error().hasMessageContaining("DEADLINE_EXCEEDED");
    assertThatEnd(task);
  }

  @Test
  void aStoppedBlockingCallLeavesNoInterruptForTheCleanUp(ManualClock clock) {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    ORDER.fork(
        () -> {
          try {
            return locks.ask("work");
          } finally {
            interrupted.complete(Thread.currentThread().isInterrupted());
          }
        });
    working.awaitArrivals(1);
    clock.advance(ofHours(1));
    assertThatAnswer(interrupted).isSuccess(false);
  }

  @Test
  void aCallInACatchBlockRunsEvenIfTheInterruptWasRestored(ManualClock clock) {
    unlocking.open();
    ORDER.forkRun(
        () -> {
          try {
            working.pass();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            unlock(true);
          }
        });
    working.awaitArrivals(1);
    clock.advance(ofHours(1));
    assertThatAnswer(unlocked).isSuccess("2");
  }

  @Test
  void aHandlersCleanUpOutlivesItsContextAndDoesNotDelayTheStatus(ManualClock clock)
      throws Exception {
    try (var shop = Loopback.unary((order, out) -> workUnderLock(true), serverInterceptor(ORDER))) {
      Replies replies = shop.send("");
      working.awaitArrivals(1);
      clock.advance(ofHours(1));
      assertThat(replies.code()).isEqualTo(Code.DEADLINE_EXCEEDED);

      unlocking.open();
      assertThatAnswer(unlocked).isSuccess("2");
    }
  }

  @Test
  void norDoesCleanUpThatTheStopFindsUnderWay(ManualClock clock) throws Exception {
    working.open();
    try (var shop = Loopback.unary((order, out) -> workUnderLock(true), serverInterceptor(ORDER))) {
      Replies replies = shop.send("");
      unlocking.awaitArrivals(1);
      clock.advance(ofHours(1));
      assertThat(replies.code()).isEqualTo(Code.DEADLINE_EXCEEDED);

      unlocking.open();
      assertThatAnswer(unlocked).isSuccess("3");
    }
  }

  private String workUnderLock(boolean blocking) throws InterruptedException {
    try {
      return blocking ? locks.ask("work") : locks.send("work").next();
    } finally {
      unlock(blocking);
    }
  }

  private void unlock(boolean blocking) {
    try {
      unlocked.complete(blocking ? locks.ask("unlock") : locks.send("unlock").next());
    } catch (RuntimeException | InterruptedException e) {
      unlocked.completeExceptionally(new IllegalStateException("still locked: " + e));
    }
  }
}
