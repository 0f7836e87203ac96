package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Verdict;
import dev.curfew.spring.Curfews;
import dev.curfew.spring.LateResults;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.util.ClassUtils;

@ParameterizedClass(name = "virtual threads: {0}")
@MethodSource("dev.curfew.tests.spring.App#threadKinds")
class DeadlineTest extends WebFixture {
  @Parameter boolean virtual;

  @BeforeEach
  void start() {
    use(App.shared(App.VIRTUAL + virtual));
  }

  @Test
  void theSuiteRunsOnTheStackThatItNames() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("boot"));
    assertThat(ClassUtils.isPresent("org.apache.catalina.Server", null)).isEqualTo(App.isTomcat());
    assertThat(ClassUtils.isPresent("org.eclipse.jetty.server.Server", null))
        .isEqualTo(!App.isTomcat());
  }

  @ParameterizedTest
  @MethodSource("styles")
  void workThatFinishesInTimeAnswersAndItsControllerRanOnce(String style) throws IOException {
    RawClient client = begin("/styles/" + style + "/slow");
    advance(BUDGET.minusNanos(1));
    probe.gate.open();

    Response response = client.read();
    assertThat(response.status()).isEqualTo(200);
    assertThat(response.body()).contains("done");
    assertThat(ended().outcome()).isEqualTo(Verdict.SUCCESS);
    assertThat(ended().name()).isEqualTo("GET /styles/" + style + "/{work}");
    assertThat(probe.events).containsExactly("controller", "finally");
  }

  @ParameterizedTest
  @MethodSource("styles")
  void theDeadlineAnswersWithAProblemAndStopsTheWork(String style) throws IOException {
    RawClient client = begin("/styles/" + style + "/slow");
    advance(BUDGET);

    Response response = client.read();
    assertThat(response.status()).isEqualTo(504);
    assertThat(response.headers())
        .containsEntry("Content-Type", "application/problem+json")
        .containsEntry("X-Filter", "kept")
        .doesNotContainKey("ETag");
    assertThat(response.body())
        .isEqualTo(
            "{\"type\":\"about:blank\",\"title\":\"Gateway Timeout\",\"status\":504,"
                + "\"detail\":\"The request could not be completed in time.\",\"write\":\"none seen\"}");
    assertThat(ended().outcome()).isEqualTo(Verdict.TIMED_OUT);
    assertThat(ended().confirmed()).isTrue();
    assertThat(probe.gate.interrupts()).isOne();
    assertThat(probe.events).containsExactly("controller", "finally");
  }

  @ParameterizedTest
  @MethodSource("styles")
  void anInterruptedHandlersOwnErrorNeverWinsTheRace(String style) throws IOException {
    List<RawClient> clients = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      clients.add(begin("/styles/" + style + "/slow"));
    }
    advance(BUDGET);
    for (RawClient client : clients) {
      assertThat(client.read().status()).isEqualTo(504);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"callable", "task", "deferred", "stage", "stream", "sse"})
  void anAsyncHandlerIsAnsweredWhileItsStubbornWorkStillCounts(String style) throws IOException {
    RawClient client = begin("GET", "/styles/" + style + "/stubborn", probe.stubborn);
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    assertThat(probe.ended).isEmpty();
    probe.stubborn.open();
    assertThat(ended().outcome()).isEqualTo(Verdict.TIMED_OUT);
    assertThat(probe.asyncDispatches).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "callable", "task", "deferred"})
  void aLateResultIsRefusedAndCounted(String style) throws IOException {
    long before = app.bean(LateResults.class).count();
    RawClient client = begin("GET", "/styles/" + style + "/stubborn", probe.stubborn);
    advance(BUDGET);
    probe.stubborn.open();

    assertThat(client.read().status()).isEqualTo(504);
    eventually(() -> app.bean(LateResults.class).count() == before + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "callable", "deferred", "stage"})
  void theApplicationsHandlerMapsAConflict(String style) throws IOException {
    Response response = connect().get("/styles/" + style + "/conflict").read();

    assertThat(response.status()).isEqualTo(409);
    assertThat(response.body()).isEqualTo("taken");
    assertThat(ended().outcome()).isEqualTo(Verdict.FAILED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "callable"})
  void aHandlerForAsyncTimeoutsAnswersAndTheConnectionServesOn(String style) throws IOException {
    RawClient client = begin("/handled/" + style);
    advance(BUDGET);

    Response response = client.read();
    assertThat(response.status()).isEqualTo(429);
    assertThat(response.body()).hasSize(200_000);
    probe.gate.open();
    assertThat(client.get("/handled/" + style).read().body()).isEqualTo("done");
  }

  @Test
  void theDeadlineFreesAThreadThatWaitsForAStalledUpload() throws IOException {
    connect().request("POST", "/upload", "Content-Length: 10").send("half");
    eventually(() -> probe.events.contains("reading"));
    advance(BUDGET);

    assertThat(ended().outcome()).isEqualTo(Verdict.TIMED_OUT);
  }

  @Test
  void aPostWhoseBodyWasNeverReadStillGetsItsAnswer() throws IOException {
    RawClient client = begin("POST", "/search/blocking", probe.gate, "Content-Length: 10");
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
  }

  @Test
  void aBlockingHandlerWithNoBudgetIsLeftAlone() throws IOException {
    begin("/free/blocking", "Expect-Within: 0.001").close();
    advance(Duration.ofHours(1));
    letTheWatcherLook();

    assertThat(probe.gate.waiting()).isOne();
    assertThat(probe.events).containsExactly("outside: true");
  }

  @Test
  void aDeadlineThatEscapesFromAHandlerWithNoBudgetIsAProblemToo() throws IOException {
    RawClient client = begin("/inner/blocking");
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
  }

  @ParameterizedTest
  @ValueSource(strings = {"task", "deferred", "eager"})
  void aHandlersOwnTimeoutIsItsBudgetAndItsFallbackAnswers(String style) throws IOException {
    RawClient client = begin("/own/" + style);
    advance(BUDGET);

    assertThat(client.read().body()).isEqualTo("fallback");
    assertThat(ended().outcome()).isEqualTo(Verdict.TIMED_OUT);
    assertThat(probe.gate.interrupts()).isOne();
  }

  @Test
  void aTaskSeesItsOwnTimeoutAsItsDeadline() throws IOException {
    begin("/own/task");

    assertThat(probe.events).containsExactly("remaining PT1S");
  }

  @Test
  void theContainersDefaultTimeoutStopsTheWorkWithSpringsStatusUnlessThereIsABudget()
      throws IOException {
    RawClient byDefault = begin("/own/default");
    RawClient longer = begin("/long/callable");
    advance(Duration.ofSeconds(30));

    assertThat(byDefault.read().status()).isEqualTo(503);
    probe.gate.awaitDepartures(1);
    probe.gate.open();
    assertThat(longer.read().body()).isEqualTo("done");
  }

  @Test
  void aReturnedFutureIsLeftAloneAndItsEndIsUnconfirmed() throws IOException {
    RawClient client = connect().get("/future");
    eventually(() -> probe.firstDispatches.get() == 1);
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    assertThat(ended().confirmed()).isFalse();
    assertThat(probe.events).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aProducerOnAWrappedExecutorIsActiveUntilItsResultIsRefused(boolean plain)
      throws IOException {
    RawClient client = begin("GET", "/producers/1?plain=" + plain, probe.stubborn);
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    probe.stubborn.awaitInterrupts(1);
    assertThat(probe.ended).isEmpty();
    probe.stubborn.open();
    ended();
    assertThat(probe.events).containsExactly("refused", "finally");
  }

  @RepeatedTest(10)
  void ofTwoProducersAndTheTimeoutOneIsAccepted() throws IOException {
    RawClient client = begin("GET", "/producers/2?plain=false", probe.stubborn);
    probe.stubborn.awaitArrivals(2);
    probe.stubborn.open();
    advance(BUDGET);

    int status = client.read().status();
    eventually(() -> Collections.frequency(probe.events, "finally") == 2);
    assertThat(status).isIn(200, 504);
    assertThat(Collections.frequency(probe.events, "accepted")).isEqualTo(status == 200 ? 1 : 0);
    assertThat(probe.asyncDispatches).hasValue(1);
  }

  @Test
  void anEmitterThatIsReturnedTooLateIsAnsweredAndCompleted() throws IOException {
    RawClient client = begin("GET", "/slow-start/blocking", probe.stubborn);
    advance(BUDGET);
    probe.stubborn.open();

    assertThat(client.read().status()).isEqualTo(504);
    eventually(() -> probe.events.contains("completed"));
  }

  @Test
  void workPastItsPointOfNoReturnGivesItsOwnAnswer() throws IOException {
    RawClient client = begin("/pay/callable");
    advance(BUDGET);
    probe.gate.open();

    assertThat(client.read().body()).isEqualTo("done");
  }

  @Test
  void springDoesNotInterruptAShieldedSection() throws IOException {
    RawClient client = begin("/rollback/callable");
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    probe.gate.open();
    ended();
    assertThat(probe.gate.interrupts()).isZero();
  }

  @Test
  void asyncMethodsDoNotInheritTheRequestsDeadline() throws IOException {
    RawClient client = begin("/background/blocking");
    probe.stubborn.awaitArrivals(1);
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    ended();
    assertThat(probe.events).contains("outside: true");
    assertThat(probe.stubborn.interrupts()).isZero();
  }

  @Test
  void aHandlersBulkheadQueuesOneRequestAndRefusesTheNext() throws IOException {
    RawClient running = begin("/narrow/blocking");
    RawClient queued = connect().get("/narrow/blocking");
    eventually(() -> app.bean(Curfews.class).bulkhead("one").queued() == 1);

    Response refusal = connect().get("/narrow/blocking").read();
    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.headers()).containsEntry("Retry-After", "1");
    assertThat(ended().outcome()).isEqualTo(Verdict.REJECTED);
    probe.gate.open();
    assertThat(running.read().body()).isEqualTo("done");
    assertThat(queued.read().body()).isEqualTo("done");
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /styles/blocking/slow, Expect-Within: 0.2",
    "GET, /styles/deferred/slow, GRPC-Timeout: 200m",
    "GET, /styles/callable/slow, x-envoy-expected-rq-timeout-ms: 200",
    "POST, /search/blocking, Expect-Within: 0.2"
  })
  void aCallersHeaderShortensTheBudget(String method, String path, String header)
      throws IOException {
    readHeaders();
    RawClient client = begin(method, path, probe.gate, header);
    advance(Duration.ofMillis(200));

    assertThat(client.read().status()).isEqualTo(504);
  }

  @ParameterizedTest
  @CsvSource({"POST, Expect-Within: 0.2", "GET, Expect-Within: 60", "GET, Expect-Within: soon"})
  void aHeaderOnAPostOrALongerOrMalformedOneChangesNothing(String method, String header)
      throws IOException {
    readHeaders();
    begin(method, "/styles/blocking/slow", probe.gate, header);

    assertThat(probe.opened.element().remaining()).contains(BUDGET);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "0.05"})
  void aHeaderCannotShortenABudgetBelowTheFloor(String seconds) throws IOException {
    readHeaders();
    begin("/styles/blocking/slow", "Expect-Within: " + seconds);

    assertThat(probe.opened.element().remaining()).contains(Duration.ofMillis(100));
  }

  @Test
  void norDoesItApplyToARouteWithNoBudget() throws IOException {
    readHeaders();
    begin("/own/default", "Expect-Within: 0.2");

    assertThat(probe.opened.element().remaining()).contains(Duration.ofSeconds(30));
  }

  @Test
  void aHandlerThatAsksForNoInterruptGetsNone() throws IOException {
    RawClient client = begin("/uninterrupted/callable");
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    letTheWatcherLook();
    probe.gate.open();
    ended();
    assertThat(probe.gate.interrupts()).isZero();
  }

  private void readHeaders() {
    use(App.shared("curfew.web.read-deadline-headers=true"));
  }
}
