package dev.curfew.tests;

import static dev.curfew.Verdict.FAILED;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Retry;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RetryTest extends CoreFixture {
  private static final Retry AT_ONCE = Retry.of(3).withBackoff(Duration.ZERO, Duration.ZERO);

  private final Retry retry = AT_ONCE.withJitter(0); // a copy, for a count of its own
  private final AtomicInteger attempts = new AtomicInteger();

  @Test
  void itStopsAtTheFirstSuccess() throws Exception {
    assertThat(
            retry.<String, Exception>call(
                () -> attempts.incrementAndGet() < 2 ? raise(broken) : "value"))
        .isEqualTo("value");
    assertThat(attempts).hasValue(2);
  }

  @Test
  void theLastFailureIsThrownWithTheEarlierOnesSuppressed() {
    Throwable last = catchThrowable(() -> retry.call(this::fail));
    assertThat(last).isInstanceOf(IOException.class).hasMessage("3");
    assertThat(last.getSuppressed()).extracting(Throwable::getMessage).containsExactly("1", "2");
  }

  @Test
  void oneExceptionThrownEveryTimeDoesNotSuppressItself() {
    assertThatThrownBy(() -> retry.call(() -> raise(broken)))
        .isSameAs(broken)
        .hasNoSuppressedExceptions();
  }

  @Test
  void thePauseDoublesUpToTheLongest(ManualClock clock) {
    Retry backing = Retry.of(5).withBackoff(ms(10), ms(35)).withJitter(0);
    Caller<Object> caller =
        ThreadKind.PLATFORM.start(
            () ->
                backing.call(
                    () -> {
                      events.add(clock.elapsed().toMillis() + " ms");
                      return fail();
                    }));
    for (int pause : List.of(10, 20, 35, 35)) {
      caller.parkedIn("call");
      int before = attempts.get();
      clock.advance(ms(pause - 1));
      caller.parkedIn("call");
      clock.advance(ms(1));
      eventually(() -> attempts.get() > before);
    }
    assertThatAnswer(caller).is(FAILED);
    assertThat(events).containsExactly("0 ms", "10 ms", "30 ms", "65 ms", "100 ms");
  }

  @Test
  void jitterShortensEachPauseByUpToItsFraction(ManualClock clock) {
    int callers = 40;
    for (int i = 0; i < callers; i++) {
      Retry jittered = Retry.of(2).withBackoff(ms(100), ms(100)).withJitter(0.5);
      ThreadKind.PLATFORM.start(() -> jittered.call(this::fail)).parkedIn("call");
    }
    clock.advance(ms(50).minusNanos(1));
    assertThat(attempts).hasValue(callers);
    clock.advance(ms(49));
    eventually(() -> attempts.get() > callers);
    clock.advance(ms(2));
    eventually(() -> attempts.get() == 2 * callers);
  }

  @Test
  void anAttemptsOwnTimeoutIsRetried(ManualClock clock) {
    int value =
        PAGE.call(
            () ->
                retry.call(
                    () ->
                        STOCK.call(
                            () -> {
                              clock.advance(ms(attempts.incrementAndGet() < 3 ? 300 : 0));
                              return attempts.get();
                            })));
    assertThat(value).isEqualTo(3);
  }

  @Test
  void anEnclosingStopIsNeverRetried(ManualClock clock) {
    DeadlineExceededException timeout =
        timeoutOf(
            () ->
                STOCK
                    .withoutInterrupt()
                    .call(
                        () ->
                            retry.call(
                                () -> {
                                  clock.advance(ms(attempts.get() == 0 ? 0 : 300));
                                  return fail();
                                })));
    assertThat(attempts).hasValue(2);
    assertThat(timeout).cause().hasMessage("2");
    assertThat(timeout.getSuppressed()).extracting(Throwable::getMessage).containsExactly("1");
  }

  @OnEachThreadKind
  void aCancelEndsAPauseAndKeepsTheFailureBeforeIt(ThreadKind threads, ManualClock clock) {
    CompletableFuture<CurfewScope> scope = new CompletableFuture<>();
    Caller<Object> caller =
        threads
            .start(
                () ->
                    PAGE.call(
                        () -> {
                          scope.complete(Curfew.current());
                          return Retry.of(3).call(() -> raise(broken));
                        }))
            .parkedIn("call");
    scope.join().cancel("the user left");
    assertThatAnswer(caller)
        .isCancelledBecause("the user left")
        .error()
        .hasSuppressedException(broken);
    assertThat(caller.leftInterrupted()).isFalse();
  }

  @Test
  void errorsRejectionsInterruptsAndWhatThePredicateRefusesAreNotRetried() {
    assertThatThrownBy(
            () ->
                retry.call(
                    () -> {
                      attempts.incrementAndGet();
                      throw new LinkageError();
                    }))
        .isInstanceOf(LinkageError.class);
    assertThatThrownBy(() -> retry.call(() -> fail(new RejectedExecutionException())))
        .isInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(
            () -> retry.when(ConnectException.class::isInstance).call(() -> fail(broken)))
        .isSameAs(broken);
    assertThatThrownBy(() -> retry.call(() -> fail(new InterruptedException())))
        .isInstanceOf(CancelledException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(attempts).hasValue(4);
  }

  @Test
  void aPaymentPastItsPointOfNoReturnIsNotRetried(ManualClock clock) {
    assertThatThrownBy(
            () ->
                PAGE.call(
                    () ->
                        retry.call(
                            () ->
                                STOCK.call(
                                    () -> {
                                      Curfew.current().pointOfNoReturn();
                                      return fail();
                                    }))))
        .hasMessage("1");
  }

  @Test
  void inAnOutageRetriesAddOnlyTheirFractionBeyondABurst() {
    Retry capped = retry.withExtraLoad(0.1);
    for (int i = 0; i < 500; i++) {
      assertThatThrownBy(() -> capped.call(this::fail)).isInstanceOf(IOException.class);
    }
    assertThat(attempts.get() - 500).isBetween(50, 60);
  }

  @Test
  void aPaymentPastItsPointOfNoReturnIsNotRetriedOutsideAnyCurfewEither() {
    Retry retry = Retry.of(3).withBackoff(Duration.ZERO, Duration.ZERO);
    assertThatThrownBy(
            () ->
                retry.call(
                    () ->
                        PAGE.call(
                            () -> {
                              Curfew.current().pointOfNoReturn();
                              events.add("paid");
                              return raise(broken);
                            })))
        .isSameAs(broken);
    assertThat(events).containsExactly("paid");
  }

  @Test
  void notEvenTheFirstAttemptStartsInAStoppedScope() {
    CurfewScope stopped = PAGE.call(Curfew::current);
    stopped.cancel("gone");
    assertThatThrownBy(() -> inside(stopped, () -> Retry.of(2).call(() -> events.add("ran"))))
        .isInstanceOf(CancelledException.class);
    assertThat(events).isEmpty();
  }

  @Test
  void aPauseThatWouldEndAtTheDeadlineIsNotBegun(ManualClock clock) {
    Retry exact = Retry.of(2).withBackoff(ms(300), ms(300)).withJitter(0);
    assertThat(timeoutOf(() -> STOCK.run(() -> exact.call(() -> raise(broken))))).hasCause(broken);
  }

  private Object fail() throws IOException {
    throw new IOException("" + attempts.incrementAndGet());
  }

  private Object fail(Exception error) throws Exception {
    attempts.incrementAndGet();
    throw error;
  }
}
