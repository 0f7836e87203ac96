package dev.curfew.tests;

import static dev.curfew.Verdict.FAILED;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import dev.curfew.test.ManualClock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is thrown, and which outcome it counts as. */
class ErrorsTest extends CoreFixture {
  @Test
  void everyBlockingFormThrowsTheUncheckedTimeout(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    clock.advance(ms(300));
    assertThat(
            List.of(
                timeoutOf(() -> STOCK.run(() -> clock.advance(ms(300)))),
                timeoutOf(() -> STOCK.withBudget(Duration.ZERO).call(() -> 1)),
                timeoutOf(task::await),
                timeoutOf(task.awaitOutcome()::orThrow),
                timeoutOf(task.scope()::checkpoint)))
        .allSatisfy(timeout -> assertThat(timeout.scopeName()).isEqualTo("stock"));
  }

  @Test
  void aFutureFailsWithATimeoutExceptionCausedByIt(ManualClock clock) {
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    Task<Throwable> handled = task.handle((value, error) -> error);
    clock.advance(ms(300));
    assertThat(handled.join())
        .isInstanceOf(TimeoutException.class)
        .hasMessageContaining("stock")
        .hasCauseInstanceOf(DeadlineExceededException.class);
    assertThatThrownBy(task::get)
        .isInstanceOf(ExecutionException.class)
        .hasCauseInstanceOf(TimeoutException.class);
    assertThatThrownBy(task::join)
        .isInstanceOf(CompletionException.class)
        .hasCauseInstanceOf(TimeoutException.class);
    assertThat(task).isNotCancelled();
  }

  @Test
  void aTimeoutNamesTheLimitThePathTheBudgetAndTheTags(ManualClock clock) {
    DeadlineExceededException timeout =
        timeoutOf(
            () ->
                PAGE.run(
                    () -> {
                      Curfew.current().tag("order", "42");
                      STOCK.run(
                          () ->
                              PART.run(
                                  () -> {
                                    Curfew.current().tag("sku", "A-7");
                                    clock.advance(ms(300));
                                  }));
                    }));
    assertThat(timeout.scopeName()).isEqualTo("stock");
    assertThat(timeout)
        .hasMessageContainingAll("page > stock > part", "300 ms", "order=42", "sku=A-7");
  }

  @Test
  void theNearestTagWinsAndDoesNotReachTheParent(ManualClock clock) {
    PAGE.run(
        () -> {
          Curfew.current().tag("who", "page").tag("order", "42");
          assertThat(PART.call(() -> Curfew.current().tag("who", "part").report().tags()))
              .containsOnly(entry("who", "part"), entry("order", "42"));
          assertThat(Curfew.current().report().tags()).containsEntry("who", "page");
        });
  }

  @Test
  void usersTextCannotAddALineToAMessage() {
    assertThatThrownBy(
            () ->
                Curfew.inherit("a\nb").run(() -> Curfew.current().tag("c\r", "d\n").cancel("e\nf")))
        .isInstanceOf(CancelledException.class)
        .message()
        .doesNotContain("\n", "\r");
  }

  @Test
  void aTimeoutThatEscapesFromWorkThatRanHasStarted(ManualClock clock) {
    Task<Object> neverStarted = STOCK.withBudget(Duration.ZERO).fork(Object::new);
    for (FrontEnd frontEnd : FrontEnd.values()) {
      assertThatOutcome(frontEnd.run(PAGE, neverStarted::await)).isTimedOutBy("stock").hadStarted();
      assertThatOutcome(frontEnd.run(PAGE, neverStarted::get)).isTimedOutBy("stock").hadStarted();
    }
    assertThatAnswer(neverStarted).hadNotStarted();
  }

  @Test
  void aTimeoutKeepsItsTextWhenSerialized() throws Exception {
    DeadlineExceededException timeout =
        timeoutOf(() -> STOCK.withBudget(Duration.ZERO).call(() -> 1));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(timeout);
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      DeadlineExceededException copy = (DeadlineExceededException) in.readObject();
      assertThat(copy).hasMessage(timeout.getMessage());
      assertThatOutcome(PART.attempt(() -> raise(copy))).isTimedOutBy("stock").hadStarted();
    }
  }

  @Test
  void awaitThrowsAnUncheckedExceptionAsItIsAndWrapsACheckedOne() {
    RuntimeException unchecked = new IllegalStateException();
    assertThatThrownBy(PART.fork(() -> raise(unchecked))::await).isSameAs(unchecked);
    assertThatThrownBy(PART.attempt(() -> raise(unchecked))::orThrow).isSameAs(unchecked);
    assertThatThrownBy(PART.fork(() -> raise(broken))::await)
        .isInstanceOf(CompletionException.class)
        .cause()
        .isSameAs(broken);
    assertThatThrownBy(PART.attempt(() -> raise(broken))::orThrow)
        .isInstanceOf(CompletionException.class)
        .cause()
        .isSameAs(broken);
  }

  @Test
  void callThrowsACheckedExceptionAsItIs() {
    assertThatThrownBy(() -> PART.call(() -> raise(broken))).isSameAs(broken);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "CALL")
  void theWorksOwnTimeoutRefusalOrCancellationIsAFailure(FrontEnd frontEnd) {
    for (Exception own :
        List.of(
            new TimeoutException(),
            new RejectedExecutionException(),
            new CancellationException())) {
      assertThatOutcome(frontEnd.run(PART, () -> raise(own))).isFailedWith(own);
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "CALL")
  void aNestedRefusalIsAFailure(FrontEnd frontEnd) {
    Curfew refusing =
        PART.withExecutor(
            job -> {
              throw new RejectedExecutionException();
            });
    assertThatOutcome(frontEnd.run(PART, () -> refusing.fork(() -> 1).await()))
        .is(FAILED)
        .error()
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void aNestedRefusalIsStillAFailureThroughStagesAndCopies() {
    Task<Object> task =
        PART.fork(
            () ->
                PART.withExecutor(
                        job -> {
                          throw new RejectedExecutionException();
                        })
                    .fork(() -> 1)
                    .await());
    assertThatAnswer(task.thenApply(value -> value)).is(FAILED);
    assertThatAnswer(task.copy()).is(FAILED);
    assertThatAnswer(PART.callAsync(() -> task)).is(FAILED);
  }

  @Test
  void aChildGetsItsParentsKindOfStop(ManualClock clock) {
    Task<Object> timedOut = STOCK.callAsync(CompletableFuture::new);
    Task<Object> cancelled = STOCK.callAsync(CompletableFuture::new);
    Task<Void> first = inside(timedOut.scope(), () -> PAGE.forkRun(slow::pass));
    Task<Void> second = inside(cancelled.scope(), () -> PAGE.forkRun(slow::pass));
    cancelled.scope().cancel("the user left");
    clock.advance(ms(300));
    assertThatAnswer(first).isTimedOutBy("stock");
    assertThatAnswer(second).isCancelledBecause("the user left");
  }

  @Test
  void eachFallbackCoversOnlyItsOwnOutcomes() {
    Outcome<String> timedOut = STOCK.withBudget(Duration.ZERO).attempt(() -> "value");
    Outcome<String> rejected = new Outcome.Rejected<>(new RejectedExecutionException());
    Outcome<String> cancelled = Outcome.of(null, new CancellationException());
    Outcome<String> failed =
        Outcome.of(null, new CompletionException(new ExecutionException(broken)));

    assertThat(Outcome.of("value", null).orElseOnTimeout("fallback")).isEqualTo("value");
    assertThat(timedOut.orElseOnTimeout("fallback")).isEqualTo("fallback");
    assertThatThrownBy(() -> rejected.orElseOnTimeout("fallback"))
        .isInstanceOf(RejectedExecutionException.class);
    assertThat(timedOut.orElseIfUnavailable("fallback")).isEqualTo("fallback");
    assertThat(rejected.orElseIfUnavailable("fallback")).isEqualTo("fallback");
    assertThatThrownBy(() -> cancelled.orElseIfUnavailable("fallback"))
        .isInstanceOf(CancelledException.class);
    assertThatThrownBy(() -> failed.orElseIfUnavailable("fallback")).cause().isSameAs(broken);
    assertThat(failed.orElseGet(Throwable::getMessage)).isEqualTo("broken");
    assertThat(List.of(timedOut, rejected, cancelled, failed)).noneMatch(Outcome::isSuccess);
  }

  @Test
  void aCurfewsTagIsThereBeforeTheWorkStartsAndBeatsAnInheritedOne(ManualClock clock) {
    Curfew tagged = STOCK.withTag("host", "east");
    assertThat(timeoutOf(() -> tagged.withBudget(Duration.ZERO).call(() -> 1)))
        .hasMessageContaining("host=east");
    PAGE.withTag("host", "west")
        .withTag("order", "42")
        .run(
            () -> {
              for (Curfew curfew : List.of(tagged, tagged.detached())) {
                assertThat(curfew.call(Curfew::current).report().tags())
                    .containsOnly(entry("host", "east"), entry("order", "42"));
              }
            });
    assertThat(STOCK.call(Curfew::current).report().tags()).isEmpty();
  }

  @Test
  void untagTakesOffOnlyTheScopesOwnTag(ManualClock clock) {
    PAGE.run(
        () -> {
          Curfew.current().tag("phase", "page");
          CurfewScope part =
              PART.call(() -> Curfew.current().tag("phase", "pool wait").tag("sql", "select"));
          List.of("phase", "phase", "sql").forEach(AdapterScope.of(part)::untag);
          assertThat(part.report().tags()).containsOnly(entry("phase", "page"));
        });
  }

  @Test
  void aTimeoutSaysWhetherTheBudgetTheReserveOrALimitOnTheTaskRanOut(ManualClock clock) {
    Task<Object> whole = STOCK.callAsync(CompletableFuture::new);
    Task<Object> limited = PAGE.callAsync(CompletableFuture::new).orTimeout(100, MILLISECONDS);
    Outcome<Object> early =
        STOCK.call(
            () ->
                PART.attempt(
                    () -> {
                      clock.advance(ms(270));
                      return "late";
                    }));
    clock.advance(ms(30));
    assertThatAnswer(whole)
        .error()
        .hasMessageStartingWith("\"stock\" ran out of its 300 ms budget");
    assertThatOutcome(early)
        .error()
        .hasMessageStartingWith("\"stock\" has too little left of its 300 ms budget");
    assertThatAnswer(limited)
        .error()
        .hasMessageStartingWith("\"page\" ran out of the 100 ms set on its task");
  }

  @Test
  void whatJoinThrowsForACancelledTaskKeepsItsReason() {
    Task<Object> task = PART.callAsync(CompletableFuture::new);
    task.scope().cancel("gone");
    assertThatOutcome(Outcome.of(null, catchThrowable(task::join))).isCancelledBecause("gone");
  }

  @Test
  void awaitThrowsAStopWithTheWaitersStackAndSaysWhatBecameOfTheWork() {
    Task<Integer> late = STOCK.withBudget(Duration.ZERO).fork(() -> 1);
    Task<Object> cancelled = PART.callAsync(CompletableFuture::new);
    cancelled.scope().cancel("gone");
    List<Throwable> thrown = List.of(catchThrowable(late::await), catchThrowable(cancelled::await));
    assertThat(thrown)
        .allSatisfy(
            error ->
                assertThat(error.getStackTrace())
                    .anyMatch(line -> line.getClassName().equals(ErrorsTest.class.getName())));
    assertThat(thrown.get(0)).hasMessageEndingWith("before it started");
    assertThat(thrown.get(1)).hasMessage("part was cancelled: gone");
  }
}
