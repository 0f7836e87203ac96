package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.spring.Budget;
import dev.curfew.test.RawClient;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Two failures in a row open the breaker. */
class CircuitBreakerTest extends WebFixture {
  private CircuitBreaker breaker;

  @BeforeEach
  void start() {
    use(App.shared(List.of(), Shop.class));
    breaker = app.bean(CircuitBreakerRegistry.class).circuitBreaker("stock");
    breaker.reset();
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "blocking-vague", "task"})
  void hangUpsDoNotOpenItOnAHealthyDependency(String style) throws IOException {
    for (int i = 0; i < 3; i++) {
      RawClient client = connect().get("/breaker/" + style);
      probe.gate.awaitArrivals(i + 1);
      client.close();
      eventually(() -> probe.events.remove("failed"));
    }

    assertThat(breaker.getMetrics().getNumberOfBufferedCalls()).isZero();
    probe.gate.open();
    assertThat(connect().get("/breaker/" + style).read().body()).isEqualTo("done");
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "task"})
  void timeoutsStillDo(String style) throws IOException {
    begin("/breaker/" + style);
    begin("/breaker/" + style);
    advance(BUDGET);

    eventually(() -> breaker.getState() == CircuitBreaker.State.OPEN);
  }

  @Test
  void aHangUpGivesBackATrialCallOfAHalfOpenBreaker() throws IOException {
    breaker.transitionToOpenState();
    breaker.transitionToHalfOpenState();
    begin("/breaker/blocking").close();
    ended();
    probe.gate.open();

    assertThat(connect().get("/breaker/blocking").read().body()).isEqualTo("done");
    assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.CLOSED);
  }

  @Test
  void theRegistryGivesTheSameBreakerHoweverItIsAsked() {
    CircuitBreakerRegistry registry = app.bean(CircuitBreakerRegistry.class);

    assertThat(registry.find("stock")).containsSame(breaker);
    assertThat(registry.getAllCircuitBreakers()).containsExactly(breaker);
  }

  @RestController
  @Budget("1s")
  static class Shop {
    private final Probe.Holder probes;
    private final CircuitBreaker breaker;

    Shop(Probe.Holder probes, CircuitBreakerRegistry registry) {
      this.probes = probes;
      this.breaker = registry.circuitBreaker("stock");
    }

    @Bean
    static CircuitBreakerRegistry breakers() {
      return CircuitBreakerRegistry.of(
          CircuitBreakerConfig.custom()
              .slidingWindowSize(2)
              .minimumNumberOfCalls(2)
              .permittedNumberOfCallsInHalfOpenState(1)
              .build());
    }

    @GetMapping("/breaker/blocking")
    String blocking() throws Exception {
      return call(probes.current::work);
    }

    /** Its error has no trace of the stop. */
    @GetMapping("/breaker/blocking-vague")
    String vague() throws Exception {
      Probe probe = probes.current;
      return call(
          () -> {
            try {
              return probe.work();
            } catch (InterruptedException e) {
              throw new IOException("the stock service is down");
            }
          });
    }

    @GetMapping("/breaker/task")
    CompletionStage<String> task() {
      Probe probe = probes.current;
      return breaker
          .executeCompletionStage(() -> Styles.PRODUCER.fork(probe::work))
          .whenComplete((value, error) -> probe.events.add(error == null ? "answered" : "failed"));
    }

    private String call(Callable<String> dependency) throws Exception {
      Probe probe = probes.current;
      try {
        return breaker.executeCallable(dependency);
      } catch (Exception e) {
        probe.events.add("failed");
        throw e;
      }
    }
  }
}
