package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Verdict;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

class SettingsTest extends WebFixture {
  private static App configured;

  @BeforeAll
  static void startOnce() {
    configured =
        App.start(
            List.of(
                "curfew.web.budget=2s",
                "curfew.web.timeout-status=429",
                "curfew.web.caller-may-stop=get, Put",
                "curfew.web.allow-half-close=true"),
            Functions.class);
  }

  @AfterAll
  static void stop() {
    configured.close();
  }

  @BeforeEach
  void start() {
    use(configured);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"/free/blocking", "/own/default", "/function/blocking", "/function/async"})
  void theDefaultBudgetAppliesWithTheStatusThatIsSet(String path) throws IOException {
    RawClient client = begin(path);
    advance(Duration.ofSeconds(2));

    Response response = client.read();
    assertThat(response.status()).isEqualTo(429);
    assertThat(response.body()).contains("\"title\":\"Too Many Requests\",\"status\":429");
    assertThat(ended().name()).isEqualTo("GET " + path);
    probe.gate.open();
    assertThat(client.get(path).read().body()).isEqualTo("done");
  }

  @Test
  void aHandlerCanBeExempt() throws IOException {
    begin("/exempt/blocking");

    assertThat(probe.events).containsExactly("outside: true");
  }

  @Test
  void theActuatorIsExempt() throws IOException {
    assertThat(connect().get("/actuator/health").read().status()).isEqualTo(200);
    assertThat(probe.opened).isEmpty();
  }

  @Test
  void aClientThatHalfClosesGetsItsAnswer() throws IOException {
    RawClient client = begin("/styles/blocking/slow");
    client.halfClose();
    letTheWatcherLook();
    probe.gate.open();

    assertThat(client.read().body()).isEqualTo("done");
  }

  @Test
  void aResetStillStopsAMethodThatIsListed() throws IOException {
    begin("PUT", "/styles/blocking/slow", probe.gate).reset();

    assertThat(ended().outcome()).isEqualTo(Verdict.CANCELLED);
  }

  @Test
  void aMadeUpMethodCannotMakeUpAName() throws IOException {
    probe.gate.open();
    connect().request("BREW", "/styles/blocking/any-path").read();

    assertThat(ended().name()).isEqualTo("OTHER /styles/blocking/{work}");
  }

  static class Functions {
    @Bean
    RouterFunction<ServerResponse> functions(Probe.Holder probes) {
      Callable<ServerResponse> work = () -> ServerResponse.ok().body(probes.current.work());
      return RouterFunctions.route()
          .GET("/function/blocking", request -> work.call())
          .GET("/function/async", request -> ServerResponse.async(Styles.PRODUCER.fork(work)))
          .build();
    }
  }
}
