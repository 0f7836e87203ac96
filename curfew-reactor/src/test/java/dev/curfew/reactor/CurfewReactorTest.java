package dev.curfew.reactor;

import static dev.curfew.reactor.CurfewReactor.within;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Verdict;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;

@ExtendWith(CurfewExtension.class)
class CurfewReactorTest {
  private static final Duration BUDGET = Duration.ofSeconds(1);
  private static final Curfew CALL = Curfew.of("call", BUDGET);
  private static final Curfew OUTER = Curfew.of("outer", BUDGET.multipliedBy(10));
  private static final Mono<String> SCOPE_NAME = Mono.fromCallable(() -> Curfew.current().name());

  @Test
  void aSourceThatEndsInTimeIsUnchanged(ManualClock clock) {
    IOException failure = new IOException();

    assertThat(within(CALL, SCOPE_NAME).block()).isEqualTo("call");
    assertThat(within(CALL, Mono.empty()).blockOptional()).isEmpty();
    assertThat(within(CALL, Flux.range(1, 3)).collectList().block()).containsExactly(1, 2, 3);
    StepVerifier.create(within(CALL, Flux.just(1).concatWith(Mono.error(failure))))
        .expectNext(1)
        .verifyErrorMatches(error -> error == failure);
  }

  @Test
  void theDeadlineCancelsTheSourceAndIsTheLastSignal(ManualClock clock) {
    TestPublisher<Integer> source = TestPublisher.create();

    StepVerifier.create(within(CALL, source.flux()))
        .then(() -> source.next(1))
        .expectNext(1)
        .then(() -> clock.advance(BUDGET))
        .verifyError(DeadlineExceededException.class);

    source.assertCancelled();
  }

  @Test
  void eachSubscriptionHasItsOwnBudget(ManualClock clock) {
    Mono<Duration> left =
        within(CALL, Mono.fromCallable(() -> Curfew.current().remaining().orElseThrow()));

    assertThat(left.block()).isEqualTo(BUDGET);
    clock.advance(BUDGET.multipliedBy(2));
    assertThat(left.block()).isEqualTo(BUDGET);
  }

  @Test
  void demandPassesThroughAndIsServedInTheScope(ManualClock clock) {
    Flux<String> names = Flux.generate(sink -> sink.next(Curfew.current().name()));

    StepVerifier.create(within(CALL, names), 0)
        .thenRequest(2)
        .expectNext("call", "call")
        .thenCancel()
        .verify();
  }

  @Test
  void downstreamRunsInTheParentScope(ManualClock clock) {
    Mono<String> value = within(CALL, Mono.just(1)).flatMap(one -> SCOPE_NAME);
    Flux<String> element = within(CALL, Flux.just(1)).flatMap(one -> SCOPE_NAME);
    Mono<String> fallback = within(CALL, Mono.<String>never()).onErrorResume(stop -> SCOPE_NAME);

    assertThat(value.block()).isEqualTo("none");
    assertThat(element.blockLast()).isEqualTo("none");
    assertThat(OUTER.<String, RuntimeException>call(value::block)).isEqualTo("outer");
    assertThat(within(OUTER, element).blockLast()).isEqualTo("outer");
    CompletableFuture<String> answer = within(OUTER, fallback).toFuture();
    clock.advance(BUDGET);
    assertThat(answer.join()).isEqualTo("outer");
  }

  @Test
  void aNestedSubscriptionIsAChildOnAnyThread(ManualClock clock) {
    Sinks.Empty<Void> later = Sinks.empty();
    Mono<CurfewScope> scope = Mono.deferContextual(all -> Mono.just(CurfewReactor.scopeOf(all)));
    var inner = within(CALL, later.asMono().then(within(OUTER, scope))).toFuture();

    later.tryEmitEmpty();

    assertThat(inner.join().report().path()).contains("call", "outer");
    assertThat(inner.join().report().deadlineAfter()).hasValue(BUDGET);
  }

  @Test
  void cancellingTheSubscriptionStopsTheScope(ManualClock clock) {
    AtomicReference<CurfewScope> scope = new AtomicReference<>();
    Mono<Object> source = Mono.never().doOnSubscribe(begun -> scope.set(Curfew.current()));

    within(CALL, source).subscribe().dispose();

    assertThatEnd(scope.get()).hasOutcome(Verdict.CANCELLED).isUnconfirmed();
  }

  @Test
  void aSourceThatBlocksInSubscribeIsAnsweredOnTime(ManualClock clock) {
    Gate gate = Gate.stubborn();
    Mono<String> stuck = within(CALL, Mono.fromCallable(() -> gate.pass("late")));

    StepVerifier.create(stuck.subscribeOn(Schedulers.boundedElastic()))
        .then(() -> gate.awaitArrivals(1))
        .then(() -> clock.advance(BUDGET))
        .verifyError(DeadlineExceededException.class);

    gate.open();
  }

  @Test
  void aSourceThatNeverYieldsItsThreadIsCancelled() {
    Flux<Integer> endless = Flux.<Integer>generate(sink -> sink.next(1)).filter(one -> false);

    assertThatThrownBy(within(CALL.withBudget(Duration.ofMillis(50)), endless)::blockLast)
        .isInstanceOf(DeadlineExceededException.class);
  }

  @Test
  void aValueThatComesAfterTheStopIsDiscarded(ManualClock clock) {
    List<Object> discarded = new CopyOnWriteArrayList<>();
    TestPublisher<String> source =
        TestPublisher.createNoncompliant(TestPublisher.Violation.DEFER_CANCELLATION);
    within(CALL, Mono.fromDirect(source)).doOnDiscard(String.class, discarded::add).toFuture();
    within(CALL, source.flux()).collectList().doOnDiscard(String.class, discarded::add).toFuture();

    clock.advance(BUDGET);
    source.next("late");

    assertThat(discarded).containsExactly("late", "late");
  }

  @Test
  void aFullBulkheadQueuesOrRefusesWithoutBlocking(ManualClock clock) {
    Curfew limited = CALL.withBulkhead(Bulkhead.of("one", 1, 1));
    Disposable first = within(limited, Mono.never()).subscribe();
    within(limited, Mono.never()).subscribe().dispose();
    CompletableFuture<String> queued = within(limited, SCOPE_NAME).toFuture();

    StepVerifier.create(within(limited, SCOPE_NAME)).verifyError(RejectedExecutionException.class);
    assertThat(queued).isNotDone();
    first.dispose();
    assertThat(queued.join()).isEqualTo("call");
  }

  @Test
  void inARaceWithTheStopAValueIsDeliveredOrDiscardedOnce(CurfewRuntime runtime) {
    int races = 1000;
    AtomicInteger accountedFor = new AtomicInteger();
    for (int i = 0; i < races; i++) {
      Sinks.One<CurfewScope> opened = Sinks.one();
      AtomicReference<Runnable> emit = new AtomicReference<>();
      // Not Mono.create, which itself drops a value that races with its cancel.
      Mono<String> source =
          Mono.fromDirect(
              subscriber -> {
                subscriber.onSubscribe(Operators.emptySubscription());
                emit.set(() -> subscriber.onNext("value"));
                opened.tryEmitValue(Curfew.current());
              });
      CompletableFuture<String> answer =
          within(OUTER, source)
              .doOnNext(value -> accountedFor.incrementAndGet())
              .doOnDiscard(String.class, value -> accountedFor.incrementAndGet())
              .onErrorComplete()
              .toFuture();
      CurfewScope scope = opened.asMono().block();

      CompletableFuture<Void> emitted =
          CompletableFuture.runAsync(emit.get(), Schedulers.single()::schedule);
      for (int spin = 0; spin < i; spin++) {
        Thread.onSpinWait();
      }
      scope.cancel("enough");
      CompletableFuture.allOf(answer, emitted).join();
    }

    await().until(() -> runtime.unfinished().isEmpty());
    assertThat(accountedFor).hasValue(races);
  }
}
