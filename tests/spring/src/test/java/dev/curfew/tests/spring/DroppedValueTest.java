package dev.curfew.tests.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.spring.Budget;
import dev.curfew.test.RawClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a stopped request's value holds is freed, and what it shares with others is left alone. */
class DroppedValueTest extends WebFixture {
  @BeforeEach
  void start() {
    use(App.shared(List.of("spring.task.execution.pool.core-size=1"), Handlers.class, Rates.class));
    app.bean(Rates.class).refresh();
  }

  static InputStreamResource resource(String text, Runnable onClose) {
    return new InputStreamResource(
        new ByteArrayInputStream(text.getBytes(UTF_8)) {
          @Override
          public void close() {
            onClose.run();
          }
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "blocking",
        "blocking-entity",
        "blocking-java",
        "blocking-body",
        "callable",
        "future"
      })
  void aValueThatComesAfterTheDeadlineIsClosed(String kind) throws IOException {
    RawClient client = begin("GET", "/dropped/" + kind, probe.stubborn);
    advance(BUDGET);
    probe.stubborn.open();

    eventually(() -> probe.events.contains("closed"));
    assertThat(client.read().status()).isEqualTo(504);
    ended();
    assertThat(probe.events).containsExactly("closed");
  }

  @Test
  void soIsOneWhoseClientHasGone() throws IOException {
    begin("GET", "/dropped/blocking", probe.stubborn).close();
    probe.stubborn.awaitInterrupts(1);
    probe.stubborn.open();

    eventually(() -> probe.events.contains("closed"));
  }

  @Test
  void aStreamingBodyThatWasStillQueuedClosesItsSource() throws IOException {
    begin("/long/callable"); // it takes the executor's only thread
    probe.stubborn.open();
    RawClient client = connect().get("/dropped/blocking-body");
    eventually(() -> probe.firstDispatches.get() == 2);
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    ended();
    assertThat(probe.events).containsExactly("closed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mono", "flux", "deferred"})
  void aHangUpFreesWhatSpringWouldHaveFreedAtItsTimeout(String kind) throws IOException {
    RawClient client = connect().get("/waits/" + kind);
    eventually(() -> probe.firstDispatches.get() == 1);
    client.close();

    assertThat(ended().outcome()).isEqualTo(Verdict.CANCELLED);
    eventually(() -> probe.events.contains("freed"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mono", "flux", "deferred"})
  void workThatCurfewCannotSeeHasAnUnconfirmedEnd(String kind) throws IOException {
    RawClient client = connect().get("/waits/" + kind);
    eventually(() -> probe.firstDispatches.get() == 1);
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    assertThat(ended().confirmed()).isFalse();
    assertThat(probe.events).containsExactly("freed");
  }

  @Test
  void oneClientsHangUpDoesNotFailTheOthersThatWaitForACachedFuture() throws IOException {
    RawClient patient = connect().get("/rates");
    RawClient leaving = connect().get("/rates");
    eventually(() -> probe.firstDispatches.get() == 2);
    leaving.close();
    assertThat(ended().confirmed()).isFalse();
    app.bean(Rates.class).cached().complete("1.09");

    assertThat(patient.read().body()).isEqualTo("1.09");
  }

  @Test
  void aBeansBudgetDoesNotCancelTheCachedFutureThatItReturns() {
    Rates rates = app.bean(Rates.class);
    CompletableFuture<String> first = rates.within(rates.cached());
    advance(BUDGET);
    assertThatThrownBy(first::join).hasCauseInstanceOf(TimeoutException.class);
    assertThat(((Task<String>) first).ended().toCompletableFuture().join().confirmed()).isFalse();

    assertThat(rates.cached().complete("1.09")).isTrue();
    assertThat(rates.within(rates.cached()).join()).isEqualTo("1.09");
  }

  @Test
  void norDoesItStopATaskThatSomeoneElseBegan() {
    Task<String> shared = Curfew.of("shared", Duration.ofHours(1)).fork(probe::work);
    probe.gate.awaitArrivals(1);
    Task<String> impatient = (Task<String>) app.bean(Rates.class).within(shared);
    advance(BUDGET);
    assertThat(impatient.ended().toCompletableFuture().join().outcome())
        .isEqualTo(Verdict.TIMED_OUT);
    probe.gate.open();

    assertThat(shared.join()).isEqualTo("done");
  }

  static class Rates {
    private volatile CompletableFuture<String> cached;

    void refresh() {
      cached = new CompletableFuture<>();
    }

    CompletableFuture<String> cached() {
      return cached;
    }

    @Budget("1s")
    CompletableFuture<String> within(CompletableFuture<String> shared) {
      return shared;
    }
  }

  @RestController
  @Budget("1s")
  static class Handlers {
    private final Probe.Holder probes;
    private final Rates rates;

    Handlers(Probe.Holder probes, Rates rates) {
      this.probes = probes;
      this.rates = rates;
    }

    @GetMapping("/dropped/blocking")
    InputStreamResource blocking() {
      Probe probe = probes.current;
      probe.stubborn.block();
      return resource("late", () -> probe.events.add("closed"));
    }

    @GetMapping("/dropped/blocking-entity")
    ResponseEntity<InputStreamResource> entity() {
      return ResponseEntity.ok(blocking());
    }

    @GetMapping("/dropped/blocking-java")
    Stream<String> javaStream() {
      Probe probe = probes.current;
      probe.stubborn.block();
      return Stream.of("late").onClose(() -> probe.events.add("closed"));
    }

    @GetMapping("/dropped/blocking-body")
    StreamingResponseBody body() throws IOException {
      InputStream source = blocking().getInputStream();
      return out -> {
        try (source) {
          source.transferTo(out);
        }
      };
    }

    @GetMapping("/dropped/callable")
    Callable<InputStreamResource> callable() {
      return this::blocking;
    }

    @GetMapping("/dropped/future")
    CompletableFuture<InputStreamResource> future() {
      return CompletableFuture.supplyAsync(this::blocking, job -> new Thread(job).start());
    }

    @GetMapping("/waits/mono")
    Mono<String> mono() {
      Probe probe = probes.current;
      return Mono.<String>never().doOnCancel(() -> probe.events.add("freed"));
    }

    @GetMapping(path = "/waits/flux", produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<String> flux() {
      return mono().flux();
    }

    @GetMapping("/waits/deferred")
    DeferredResult<String> deferred() {
      Probe probe = probes.current;
      DeferredResult<String> result = new DeferredResult<>();
      result.onTimeout(() -> probe.events.add("freed"));
      return result;
    }

    @GetMapping("/rates")
    CompletableFuture<String> rates() {
      return rates.cached();
    }
  }
}
