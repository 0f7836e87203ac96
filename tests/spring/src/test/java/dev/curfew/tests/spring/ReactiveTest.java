package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.spring.Budget;
import dev.curfew.test.RawClient;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Budgets on methods that return a Mono, a Flux or a plain Future. */
class ReactiveTest extends WebFixture {
  private Prices prices;

  @BeforeEach
  void start() {
    use(App.shared(List.of(), Prices.class, Page.class));
    prices = app.bean(Prices.class);
  }

  @Test
  void eachSubscriptionToAMonoHasTheBudgetOnAnyScheduler() {
    Mono<String> price = prices.mono(probe);
    for (int i = 1; i <= 2; i++) {
      CompletableFuture<String> answer = price.toFuture();
      probe.gate.awaitArrivals(i);
      advance(BUDGET);

      assertThatThrownBy(answer::join).hasCauseInstanceOf(DeadlineExceededException.class);
      probe.gate.awaitInterrupts(i);
    }
    assertThat(probe.events).filteredOn(event -> event.endsWith("Prices.mono")).hasSize(2);
  }

  @Test
  void aFluxGivesItsElementsAndThenTheStop() {
    CompletableFuture<List<String>> all =
        prices
            .flux()
            .onErrorReturn(DeadlineExceededException.class, "stop")
            .collectList()
            .toFuture();
    advance(BUDGET);

    assertThat(all.join()).containsExactly("first", "stop");
  }

  @Test
  void aHandlersMonoWorksForItsRequestOnAnyScheduler() throws IOException {
    RawClient client = begin("/elastic");
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    assertThat(probe.events).contains("GET /elastic");
    probe.gate.awaitInterrupts(1);
  }

  @Test
  void theWaitForAPlainFutureEndsAndOnlyItsCallerCancelsIt() {
    FutureTask<String> shared = new FutureTask<>(() -> "price");
    Future<String> late = prices.future(shared);
    advance(BUDGET);

    assertThatThrownBy(late::get).hasCauseInstanceOf(TimeoutException.class);
    assertThat(shared).isNotDone();
    assertThat(prices.future(shared).cancel(true)).isTrue();
    assertThat(shared).isCancelled();
  }

  @Test
  void aPlainFutureThatEndsInTimeGivesItsOwnResult() throws Exception {
    FutureTask<String> good = new FutureTask<>(() -> "price");
    FutureTask<String> bad =
        new FutureTask<>(
            () -> {
              throw new EOFException();
            });
    Future<String> value = prices.future(good);
    Future<String> failure = prices.future(bad);
    good.run();
    bad.run();

    assertThat(value.get()).isEqualTo("price");
    assertThatThrownBy(failure::get).hasCauseInstanceOf(EOFException.class);
    assertThat(prices.future(good)).isDone();
  }

  private static Mono<String> onElastic(Probe probe) {
    return Mono.fromCallable(
            () -> {
              probe.events.add(Curfew.current().name());
              return probe.work();
            })
        .subscribeOn(Schedulers.boundedElastic());
  }

  @Budget("1s")
  public static class Prices {
    public Mono<String> mono(Probe probe) {
      return onElastic(probe);
    }

    public Flux<String> flux() {
      return Flux.just("first").concatWith(Flux.never());
    }

    public Future<String> future(Future<String> result) {
      return result;
    }
  }

  @RestController
  static class Page {
    private final Probe.Holder holder;

    Page(Probe.Holder holder) {
      this.holder = holder;
    }

    @Budget("1s")
    @GetMapping("/elastic")
    Mono<String> elastic() {
      return onElastic(holder.current);
    }
  }
}
