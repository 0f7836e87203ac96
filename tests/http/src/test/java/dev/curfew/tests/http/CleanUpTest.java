package dev.curfew.tests.http;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.CurfewRuntime;
import dev.curfew.Task;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A stop spares the calls that clean-up makes, such as the release of a lock, and no others. */
class CleanUpTest extends Contract {
  private final CompletableFuture<String> unlocked = new CompletableFuture<>();

  @Test
  void aCallInAFinallyBlockRunsAfterTheStop(ManualClock clock) {
    Task<String> task = CALL.fork(() -> lockedGet(Reply.STALL_BEFORE_HEADERS, Reply.OK));
    awaitRequests(1);
    clock.advance(BUDGET);

    assertThatAnswer(task).isTimedOutBy("call");
    assertThatAnswer(unlocked).isSuccess(StallingServer.BODY);
    assertThat(deadlinesSent()).containsExactly("0.800", "2.000");
    awaitHangUps(1);
  }

  @Test
  void aCallInACatchBlockRunsAndTheNextOrdinaryOneIsRefused(ManualClock clock) {
    Gate work = Gate.cooperative();
    Task<String> task =
        fork(
            CALL,
            () -> {
              try {
                work.pass();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                unlock(server.uri(Reply.OK));
              }
              return client.get(server.uri(Reply.OK));
            });
    work.awaitArrivals(1);
    clock.advance(BUDGET);

    assertThatAnswer(unlocked).isSuccess(StallingServer.BODY);
    assertTimedOut(task);
    assertThat(server.requests()).hasSize(1);
  }

  @Test
  void aCallThatCleanUpHasInFlightAtTheStopGivesItsOwnResult(ManualClock clock) {
    assertSparedIn(Reply.STALL_BEFORE_HEADERS, clock);
  }

  @Test
  void soDoesOneWhoseBodyCleanUpIsReading(ManualClock clock) {
    assertSparedIn(Reply.STALL_IN_BODY, clock);
  }

  @Test
  void aCallInCleanUpThatNeverEndsIsClosedAfterTheCleanUpTime(
      ManualClock clock, CurfewRuntime runtime) throws Exception {
    Task<String> task = CALL.fork(() -> lockedGet(Reply.STALL_BEFORE_HEADERS, Reply.STALL_IN_BODY));
    awaitRequests(1);
    clock.advance(BUDGET);
    awaitRequests(2);
    assertThat(unlocked).isNotDone();

    clock.advance(runtime.cleanUpTime());
    assertThatAnswer(unlocked).error().satisfies(Contract::assertTellsOfTimeout);
    assertThatEnd(task);
    awaitHangUps(2);
    assertClientIsWhole();
  }

  @Test
  void aBodyThatTheWorkLeftOpenIsDroppedNotDrained(ManualClock clock) throws Exception {
    int calls = 0;
    for (Reply reply : List.of(Reply.STALL_IN_BODY, Reply.DRIP_BODY)) {
      Gate work = Gate.cooperative();
      Task<Integer> task =
          CALL.fork(
              () -> {
                try (InputStream body = client.open(server.uri(reply))) {
                  return work.pass(body.read());
                }
              });
      work.awaitArrivals(1);
      clock.advance(BUDGET);
      assertThatEnd(task);
      awaitHangUps(++calls);
    }
    assertClientIsWhole();
  }

  private void assertSparedIn(Reply stall, ManualClock clock) {
    Task<String> task = CALL.fork(() -> lockedGet(Reply.OK, stall));
    awaitRequests(2);
    clock.advance(BUDGET);
    assertThatAnswer(task).isTimedOutBy("call");

    server.resume();
    assertThatAnswer(unlocked).isSuccess(StallingServer.BODY);
    assertThatEnd(task);
    assertThat(server.hangUps()).isZero();
  }

  private String lockedGet(Reply work, Reply unlock) throws Exception {
    try {
      return client.get(server.uri(work));
    } finally {
      unlock(server.uri(unlock));
    }
  }

  private void unlock(URI uri) {
    try {
      unlocked.complete(client.get(uri));
    } catch (Exception e) {
      unlocked.completeExceptionally(new IllegalStateException("the lock is still held", e));
    }
  }
}
