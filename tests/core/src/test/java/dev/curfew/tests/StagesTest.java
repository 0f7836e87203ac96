package dev.curfew.tests;

import static dev.curfew.Verdict.CANCELLED;
import static dev.curfew.Verdict.FAILED;
import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.Verdict.TIMED_OUT;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Completing a task from outside, and where a stage's function runs. */
class StagesTest extends CoreFixture {
  /** The ways to complete a future from outside. Those that wait take 100 ms. */
  enum Outside {
    CANCEL,
    COMPLETE,
    COMPLETE_EXCEPTIONALLY,
    COMPLETE_ASYNC,
    OBTRUDE,
    OR_TIMEOUT,
    COMPLETE_ON_TIMEOUT;

    void complete(CompletableFuture<String> future) {
      switch (this) {
        case CANCEL -> future.cancel(false);
        case COMPLETE -> future.complete("outside");
        case COMPLETE_EXCEPTIONALLY -> future.completeExceptionally(new IOException());
        case COMPLETE_ASYNC -> future.completeAsync(() -> "outside", Runnable::run);
        case OBTRUDE -> future.obtrudeValue("outside");
        case OR_TIMEOUT -> future.orTimeout(100, MILLISECONDS);
        case COMPLETE_ON_TIMEOUT -> future.completeOnTimeout("outside", 100, MILLISECONDS);
      }
    }

    Verdict gives() {
      return switch (this) {
        case CANCEL -> CANCELLED;
        case COMPLETE_EXCEPTIONALLY -> FAILED;
        case OR_TIMEOUT -> TIMED_OUT;
        default -> SUCCESS;
      };
    }
  }

  interface Body {
    String get();
  }

  /** Every way to derive a stage, given a second input and something for the function to do. */
  interface Derivation {
    CompletableFuture<?> of(Task<String> task, CompletionStage<String> other, Body body);
  }

  private static final List<Derivation> ON_SUCCESS =
      List.of(
          (task, other, body) -> task.thenApply(a -> body.get()),
          (task, other, body) -> task.thenApplyAsync(a -> body.get()),
          (task, other, body) -> task.thenAccept(a -> body.get()),
          (task, other, body) -> task.thenAcceptAsync(a -> body.get()),
          (task, other, body) -> task.thenRun(body::get),
          (task, other, body) -> task.thenRunAsync(body::get),
          (task, other, body) ->
              task.thenCompose(a -> CompletableFuture.completedFuture(body.get())),
          (task, other, body) ->
              task.thenComposeAsync(a -> CompletableFuture.completedFuture(body.get())),
          (task, other, body) -> task.thenCombine(other, (a, b) -> body.get()),
          (task, other, body) -> task.thenCombineAsync(other, (a, b) -> body.get()),
          (task, other, body) -> task.thenAcceptBoth(other, (a, b) -> body.get()),
          (task, other, body) -> task.thenAcceptBothAsync(other, (a, b) -> body.get()),
          (task, other, body) -> task.runAfterBoth(other, body::get),
          (task, other, body) -> task.runAfterBothAsync(other, body::get),
          (task, other, body) -> task.applyToEither(other, a -> body.get()),
          (task, other, body) -> task.applyToEitherAsync(other, a -> body.get()),
          (task, other, body) -> task.acceptEither(other, a -> body.get()),
          (task, other, body) -> task.acceptEitherAsync(other, a -> body.get()),
          (task, other, body) -> task.runAfterEither(other, body::get),
          (task, other, body) -> task.runAfterEitherAsync(other, body::get));

  private static final List<Derivation> ON_FAILURE =
      List.of(
          (task, other, body) -> task.handle((a, error) -> body.get()),
          (task, other, body) -> task.handleAsync((a, error) -> body.get()),
          (task, other, body) -> task.whenComplete((a, error) -> body.get()),
          (task, other, body) -> task.whenCompleteAsync((a, error) -> body.get()),
          (task, other, body) -> task.exceptionally(error -> body.get()),
          (task, other, body) -> task.exceptionallyAsync(error -> body.get()),
          (task, other, body) ->
              task.exceptionallyCompose(error -> CompletableFuture.completedFuture(body.get())),
          (task, other, body) ->
              task.exceptionallyComposeAsync(
                  error -> CompletableFuture.completedFuture(body.get())));

  @ParameterizedTest
  @EnumSource
  void completingATaskFromOutsideStopsItsWork(Outside outside, ManualClock clock) {
    stopsTheWork(outside, clock, task -> task);
  }

  @ParameterizedTest
  @EnumSource
  void completingADerivedStageFromOutsideStopsTheWork(Outside outside, ManualClock clock) {
    stopsTheWork(
        outside,
        clock,
        task ->
            task.thenApply(String::trim)
                .exceptionally(error -> "recovered")
                .thenApply(String::trim));
  }

  @Test
  void everyKindOfDerivedStageReachesBack() {
    Stream.concat(ON_SUCCESS.stream(), ON_FAILURE.stream())
        .forEach(
            derivation -> {
              Task<String> task = PART.callAsync(CompletableFuture::new);
              assertThat(derivation.of(task, new CompletableFuture<>(), () -> "").cancel(true))
                  .isTrue();
              assertThat(task).isCancelled();
            });
  }

  @Test
  void everyKindOfStageCanBeDerivedWhenOnlyAForeignOtherIsDone() {
    for (Derivation derivation : ON_SUCCESS) {
      CompletableFuture<String> source = new CompletableFuture<>();
      CompletableFuture<?> derived =
          derivation.of(
              PART.callAsync(() -> source), CompletableFuture.completedFuture(""), () -> "");
      source.complete("");
      assertThatAnswer(derived).is(SUCCESS);
    }
  }

  @Test
  void cancellingACombinationStopsBothTasks() {
    Task<String> left = PART.fork(() -> slow.pass("left"));
    Task<String> right = PART.fork(() -> slow.pass("right"));
    left.thenCombine(right.thenApply(String::trim), String::concat).cancel(true);
    assertThatEnd(left).hasOutcome(CANCELLED);
    assertThatEnd(right).hasOutcome(CANCELLED);
  }

  @Test
  void workThatAComposingFunctionStartsAfterTheCancelIsStoppedToo() {
    CompletableFuture<String> first = new CompletableFuture<>();
    AtomicReference<Task<String>> second = new AtomicReference<>();
    Task<String> chain =
        PART.<String>callAsync(() -> first)
            .thenComposeAsync(
                value -> {
                  stuck.block();
                  second.set(PART.fork(() -> slow.pass(value)));
                  return second.get();
                },
                ThreadKind.PLATFORM.executor());
    first.complete("first");
    stuck.awaitArrivals(1);
    chain.cancel(true);
    stuck.open();
    eventually(() -> second.get() != null);
    assertThatEnd(second.get()).hasOutcome(CANCELLED);
  }

  @Test
  void aCopyIsAPlainFutureThatNeverReachesBack() {
    Task<String> task = PART.fork(() -> slow.pass("value"));
    assertThat(task.copy()).isExactlyInstanceOf(CompletableFuture.class);
    task.copy().cancel(true);
    task.copy().thenApply(String::trim).complete("outside");
    PART.callAsync(task::copy).cancel(true);
    CompletableFuture<String> kept = task.copy();
    assertThat(task.scope().isStopped()).isFalse();
    slow.open();
    assertThatAnswer(kept).isSuccess("value");
  }

  @Test
  void aFunctionRunsInTheScopeInWhichItWasAttachedWhicheverThreadCompletesIt(ManualClock clock) {
    for (List<Derivation> derivations : List.of(ON_SUCCESS, ON_FAILURE)) {
      for (Derivation derivation : derivations) {
        CompletableFuture<String> source = new CompletableFuture<>();
        CompletableFuture<String> seen = new CompletableFuture<>();
        Task<String> task = STOCK.callAsync(() -> source);
        PAGE.call(
            () -> derivation.of(task, task, () -> "" + seen.complete(Curfew.current().name())));
        PART.call(
            () ->
                derivations == ON_SUCCESS
                    ? source.complete("")
                    : source.completeExceptionally(broken));
        assertThatAnswer(seen).isSuccess("page");
      }
    }
  }

  @Test
  void aFunctionAttachedOutsideAnyCurfewDoesNotSeeTheCompletersScope() {
    CompletableFuture<String> source = new CompletableFuture<>();
    Task<Boolean> outside =
        PART.<String>callAsync(() -> source).thenApply(value -> Curfew.current().isOutside());
    PART.call(() -> source.complete(""));
    assertThatAnswer(outside).isSuccess(true);
  }

  @Test
  void aComposedForkKeepsTheCallersDeadline(ManualClock clock) {
    Task<Duration> chain =
        PAGE.call(
            () -> STOCK.forkRun(slow::pass).thenCompose(nothing -> PART.fork(() -> remaining())));
    clock.advance(ms(200));
    slow.open();
    assertThatAnswer(chain).isSuccess(ms(800));
  }

  @Test
  void aFunctionIsNotSkippedWhenItsOwnStageIsCancelled() {
    for (Derivation derivation : ON_FAILURE) {
      CompletableFuture<String> ran = new CompletableFuture<>();
      derivation
          .of(PART.callAsync(CompletableFuture::new), null, () -> "" + ran.complete("ran"))
          .cancel(true);
      assertThatAnswer(ran).isSuccess("ran");
    }
  }

  @Test
  void aFunctionIsNeitherSkippedNorInterruptedByTheStopOfItsScope(ManualClock clock) {
    Task<String> fallback =
        STOCK.call(
            () ->
                PART.fork(() -> slow.pass("value"))
                    .exceptionally(error -> Curfew.current().isStopped() + " " + interrupted()));
    slow.awaitArrivals(1);
    clock.advance(ms(300));
    assertThatAnswer(fallback).isSuccess("true false");
  }

  @Test
  void aFunctionOnTheScopesOwnThreadIsInterruptedAsPartOfItsWork(ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () ->
                    INLINE
                        .fork(() -> 1)
                        .thenRun(
                            () -> {
                              clock.advance(ms(300));
                              events.add("interrupted " + waitIsInterrupted());
                            })));
    assertThat(events).containsExactly("interrupted true");
  }

  @Test
  void aTimeoutAfterAnEarlierStageRanHasStarted(ManualClock clock) {
    Task<String> transfer =
        INLINE
            .fork(() -> "debited")
            .thenCompose(debit -> STOCK.withExecutor(job -> {}).fork(() -> "credited"));
    clock.advance(ms(300));
    assertThatOutcome(transfer.awaitOutcome()).isTimedOutBy("stock").hadStarted();
  }

  @Test
  void aLimitOnACombinationWithOnePartRunningHasStarted(ManualClock clock) {
    Task<String> queued = PAGE.withExecutor(job -> {}).fork(() -> "queued");
    Task<String> running = PAGE.fork(() -> slow.pass("running"));
    Task<String> both = queued.thenCombine(running, String::concat).orTimeout(100, MILLISECONDS);
    slow.awaitArrivals(1);
    clock.advance(ms(100));
    assertThatAnswer(both).isTimedOutBy("page").hadStarted();
  }

  @Test
  void completingFromOutsideSaysWhetherItGaveTheAnswer() {
    for (boolean derived : List.of(false, true)) {
      Supplier<Task<Object>> open =
          () -> {
            Task<Object> task = PAGE.callAsync(CompletableFuture::new);
            return derived ? task.thenApply(value -> value) : task;
          };
      Task<Object> completed = open.get();
      assertThat(completed.complete("first")).isTrue();
      assertThat(completed.complete("second")).isFalse();
      assertThat(completed.completeExceptionally(broken)).isFalse();
      assertThatAnswer(completed).isSuccess("first");
      Task<Object> failed = open.get();
      assertThat(failed.completeExceptionally(broken)).isTrue();
      assertThatAnswer(failed).isFailedWith(broken);
    }
  }

  @Test
  void obtrudingReplacesAnAnswerThatIsThere() {
    Task<String> task = INLINE.fork(() -> "first");
    task.obtrudeValue("second");
    assertThatAnswer(task).isSuccess("second");
    task.obtrudeException(broken);
    assertThatAnswer(task).isFailedWith(broken);
  }

  @Test
  void aHandlerFindsAFailureWrappedAsItWouldWithTheJdksFutures() {
    CompletableFuture<Object> failed = CompletableFuture.failedFuture(broken);
    assertThat(errorOf(PAGE.callAsync(() -> failed))).isSameAs(broken);
    assertThat(
            List.of(
                INLINE.fork(() -> raise(broken)),
                INLINE.fork(() -> raise(new CompletionException(broken))),
                INLINE.fork(() -> raise(broken)).copy(),
                PAGE.callAsync(() -> failed).copy(),
                PAGE.callAsync(failed::copy)))
        .extracting(StagesTest::errorOf)
        .allMatch(error -> error instanceof CompletionException && error.getCause() == broken);
  }

  private static Throwable errorOf(CompletableFuture<?> future) {
    return future.handle((value, error) -> error).join();
  }

  private void stopsTheWork(
      Outside outside, ManualClock clock, UnaryOperator<Task<String>> derive) {
    Task<String> task = STOCK.fork(() -> slow.pass("inside"));
    Task<String> stage = derive.apply(task);
    slow.awaitArrivals(1);
    outside.complete(stage);
    clock.advance(ms(100));
    assertThatAnswer(stage).is(outside.gives());
    if (outside.gives() == SUCCESS) {
      assertThatAnswer(stage).isSuccess("outside");
    }
    assertThatEnd(task).isClean();
    assertThat(slow.interrupts()).isOne();
  }
}
