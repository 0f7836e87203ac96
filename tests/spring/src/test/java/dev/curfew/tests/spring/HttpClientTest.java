package dev.curfew.tests.spring;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Task;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.client.CurfewHttpClientAutoConfiguration;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.test.context.support.TestPropertySourceUtils;
import org.springframework.web.client.RestClient;

/** RestClient in clean-up, and when only some hosts may have the deadline header. */
class HttpClientTest {
  private static final Duration BUDGET = Duration.ofSeconds(1);

  private final ManualClock clock = new ManualClock();
  private final StallingServer server = StallingServer.start();
  private final AnnotationConfigApplicationContext context = start();
  private final Curfew call =
      Curfew.of("call", BUDGET).withRuntime(context.getBean(CurfewRuntime.class));
  private final CompletableFuture<String> unlocked = new CompletableFuture<>();
  private ClientHttpRequestFactory factory;

  @AfterEach
  void close() throws Exception {
    server.close();
    context.close();
    if (factory instanceof DisposableBean pooled) {
      pooled.destroy();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdk", "apache", "jetty", "simple"})
  void theHeaderDoesNotFollowARedirectToAnExcludedHost(String name) {
    RestClient client = client(name);
    URI outside = URI.create(server.uri(Reply.OK).toString().replace("127.0.0.1", "localhost"));
    URI uri = server.redirectTo(server.redirectTo(outside));

    assertThat(call.call(() -> get(client, uri))).isEqualTo(StallingServer.BODY);
    assertThat(server.requests())
        .map(request -> request.header("Expect-Within").isPresent())
        .containsExactly(!name.equals("simple"), List.of("jdk", "apache").contains(name), false);
    assertThat(context.getBean(Coverage.class).findings())
        .filteredOn(finding -> finding.subject().startsWith("HTTP client"))
        .singleElement()
        .matches(finding -> finding.covered() != name.equals("simple"));
  }

  @Test
  void anApplicationsOwnApacheContextIsStillTheOneThatTheClientUses() {
    HttpClientContext own = HttpClientContext.create();
    var apache = new HttpComponentsClientHttpRequestFactory();
    apache.setHttpContextFactory((method, uri) -> own);
    RestClient client = client(apache);

    call.call(() -> get(client, server.redirectTo(server.uri(Reply.OK))));
    assertThat(own.getRedirectLocations().getAll()).containsExactly(server.uri(Reply.OK));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdk", "apache", "jetty"})
  void aCallInAFinallyBlockRunsAfterTheStop(String name) {
    RestClient client = client(name);
    Task<String> task = call.fork(() -> locked(client, Reply.STALL_BEFORE_HEADERS, Reply.OK));
    server.awaitRequests(1);
    clock.advance(BUDGET);

    assertThatAnswer(unlocked).isSuccess("false " + StallingServer.BODY);
    assertThatEnd(task).isConfirmed();
    server.awaitHangUps(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdk", "apache", "jetty"})
  void oneInFlightThereAtTheStopGivesItsOwnResult(String name) {
    RestClient client = client(name);
    call.fork(() -> locked(client, Reply.OK, Reply.STALL_IN_BODY));
    server.awaitRequests(2);
    clock.advance(BUDGET);
    server.resume();

    assertThatAnswer(unlocked).isSuccess("false " + StallingServer.BODY);
  }

  /** Spring's close would read these bodies to their end, and a close counts as clean-up. */
  @ParameterizedTest
  @ValueSource(strings = {"jdk", "apache", "jetty"})
  void aBodyThatIsLeftUnreadIsNotDrainedPastTheDeadline(String name) {
    RestClient client = client(name);
    Gate read = Gate.cooperative();
    read.open();
    var request = client.get().uri(server.uri(Reply.DRIP_BODY));
    Task<Integer> task =
        call.fork(
            () ->
                request.exchange(
                    (sent, response) -> {
                      int first = response.getBody().read();
                      read.block();
                      return first;
                    }));
    read.awaitDepartures(1);
    clock.advance(BUDGET);

    assertThatEnd(task);
    server.awaitHangUps(1);
  }

  private String locked(RestClient client, Reply work, Reply unlock) {
    try {
      return get(client, server.uri(work));
    } finally {
      unlocked.complete(Thread.interrupted() + " " + get(client, server.uri(unlock)));
    }
  }

  private static String get(RestClient client, URI uri) {
    return client.get().uri(uri).retrieve().body(String.class);
  }

  private RestClient client(String name) {
    return client(
        switch (name) {
          case "jdk" ->
              new JdkClientHttpRequestFactory(
                  HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build());
          case "apache" -> new HttpComponentsClientHttpRequestFactory();
          case "jetty" -> new JettyClientHttpRequestFactory();
          default -> new SimpleClientHttpRequestFactory();
        });
  }

  private RestClient client(ClientHttpRequestFactory chosen) {
    factory = chosen;
    return context.getBean(RestClient.Builder.class).requestFactory(chosen).build();
  }

  private AnnotationConfigApplicationContext start() {
    var started = new AnnotationConfigApplicationContext();
    TestPropertySourceUtils.addInlinedPropertiesToEnvironment(
        started, "curfew.http.hosts=127.0.0.1");
    started.registerBean(ManualClock.class, () -> clock);
    started.registerBean(RestClient.Builder.class, () -> RestClient.builder());
    started.register(CurfewAutoConfiguration.class, CurfewHttpClientAutoConfiguration.class);
    started.refresh();
    return started;
  }
}
