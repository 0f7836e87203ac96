package dev.curfew.test;

import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertAllEnded;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each assertion passes for what it describes, and fails for its nearest neighbour. */
@ExtendWith(CurfewExtension.class)
class CurfewAssertionsTest {
  private static final Curfew STOCK = Curfew.of("stock", ofMillis(300)).withExecutor(Runnable::run);

  private final IOException broken = new IOException("broken");

  @Test
  void aSuccessIsCheckedForItsValue() {
    Outcome<Integer> seven = Outcome.of(7, null);
    assertThatOutcome(seven).is(SUCCESS).isSuccess(7);
    fails("the value", () -> assertThatOutcome(seven).isSuccess(8));
    fails("TIMED_OUT", () -> assertThatOutcome(seven).hadStarted());
    fails("Expected an error", () -> assertThatOutcome(seven).error());
  }

  @Test
  void aFailureIsCheckedForItsVeryExceptionWhichIsShownIfUnexpected() {
    Outcome<Integer> failed = Outcome.of(null, broken);
    assertThatOutcome(failed).isFailedWith(broken).error().hasMessage("broken");
    fails("the error", () -> assertThatOutcome(failed).isFailedWith(new IOException("broken")));
    assertThatThrownBy(() -> assertThatOutcome(failed).isSuccess(7)).hasSuppressedException(broken);
  }

  @Test
  void aTimeoutIsCheckedForItsScopeAndWhetherItStarted(ManualClock clock) {
    Task<Integer> spent = STOCK.withBudget(Duration.ZERO).fork(() -> 7);
    Task<Void> late = STOCK.forkRun(() -> clock.advance(ofMillis(300)));
    assertThatAnswer(spent).isTimedOutBy("stock").hadNotStarted();
    assertThatAnswer(late).hadStarted();
    fails("the scope whose limit fired", () -> assertThatAnswer(spent).isTimedOutBy("page"));
    fails("started", () -> assertThatAnswer(spent).hadStarted());
    fails("started", () -> assertThatAnswer(late).hadNotStarted());
  }

  @Test
  void aCancellationIsCheckedForItsReason(ManualClock clock) {
    Task<Void> task = STOCK.forkRun(() -> Curfew.current().cancel("the user left"));
    assertThatAnswer(task).isCancelledBecause("user left");
    fails("the reason", () -> assertThatAnswer(task).isCancelledBecause("shutdown"));
  }

  @Test
  void anEndIsCheckedForItsOutcomeAndOverrun(ManualClock clock) {
    Task<Void> task = overrunBy(ofMillis(40), clock);
    assertThatEnd(task).hasOutcome(TIMED_OUT).hasOverrun(ofMillis(40)).isConfirmed().isClean();
    fails("the outcome", () -> assertThatEnd(task).hasOutcome(SUCCESS));
    fails("the overrun", () -> assertThatEnd(task).hasOverrun(ofMillis(41)));
    fails("confirmed", () -> assertThatEnd(task).isUnconfirmed());
  }

  @Test
  void anEndIsNotCleanAfterADoubtALateErrorOrStraggling(ManualClock clock) {
    Task<Void> doubted =
        STOCK.forkRun(() -> AdapterScope.current().unconfirmed("no acknowledgement"));
    Task<Void> unclosed =
        STOCK.forkRun(
            () ->
                Curfew.current()
                    .own(
                        () -> {
                          throw broken;
                        }));
    Task<Void> straggled = overrunBy(ofMillis(500), clock);
    assertThatEnd(doubted).isUnconfirmed();
    assertThatEnd(unclosed).lateErrors().containsExactly(broken);
    fails("no acknowledgement", () -> assertThatEnd(doubted).isClean());
    fails("broken", () -> assertThatEnd(unclosed).isClean());
    fails("straggled", () -> assertThatEnd(straggled).isClean());
  }

  @Test
  void assertAllEndedWaitsForWorkThatHasBeenAnswered(CurfewRuntime runtime) {
    AtomicBoolean closed = new AtomicBoolean();
    Curfew.inherit("export").fork(() -> Curfew.current().own(() -> closed.set(true))).await();
    assertAllEnded(runtime);
    assertThat(closed).isTrue();
  }

  private static Task<Void> overrunBy(Duration overrun, ManualClock clock) {
    return STOCK.forkRun(
        () -> {
          clock.advance(ofMillis(300));
          clock.advance(overrun);
        });
  }

  private static void fails(String complaint, ThrowableAssert.ThrowingCallable assertion) {
    assertThatThrownBy(assertion)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(complaint);
  }
}
