package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Report;
import dev.curfew.Verdict;
import dev.curfew.test.RawClient;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock never moves here, so only a disconnect can stop anything. */
@ParameterizedClass(name = "virtual threads: {0}")
@MethodSource("dev.curfew.tests.spring.App#threadKinds")
class DisconnectTest extends WebFixture {
  @Parameter boolean virtual;

  @BeforeEach
  void start() {
    use(App.shared(App.VIRTUAL + virtual));
  }

  @ParameterizedTest
  @MethodSource("styles")
  void aCloseOrAResetStopsSilentWork(String style) throws IOException {
    begin("/styles/" + style + "/slow").close();
    begin("/styles/" + style + "/slow").reset();

    assertCancelled(2);
  }

  @ParameterizedTest
  @MethodSource("styles")
  void soItDoesOverTls(String style) throws IOException {
    use(App.shared(App.VIRTUAL + virtual, App.TLS));
    aCloseOrAResetStopsSilentWork(style);
  }

  @ParameterizedTest
  @MethodSource("styles")
  void overHttp2AStreamResetStopsItsOwnRequestAndACloseStopsTheRest(String style)
      throws IOException {
    RawClient wire = connect();
    Http2 client = new Http2(wire);
    client.get(1, "/styles/" + style + "/slow").get(3, "/styles/" + style + "/slow");
    probe.gate.awaitArrivals(2);

    client.reset(1);
    assertCancelled(1);
    letTheWatcherLook();
    assertThat(probe.gate.waiting()).isOne();

    wire.close();
    assertCancelled(2);
  }

  @Test
  void aHeadIsStoppedLikeAGet() throws IOException {
    begin("HEAD", "/styles/blocking/slow", probe.gate).close();

    assertCancelled(1);
  }

  @Test
  void aHandlerWithNoBudgetGoesOnUntilItsAsyncTimeout() throws IOException {
    begin("/own/default").close();
    begin("/own/deferred").close();
    letTheWatcherLook();

    assertThat(probe.gate.waiting()).isEqualTo(2);
    advance(Duration.ofSeconds(30));
    probe.gate.awaitInterrupts(2);
  }

  @Test
  void aStreamWithNoBudgetCanOptIn() throws IOException {
    begin("POST", "/chat/sse", probe.gate).close();

    assertCancelled(1);
  }

  @ParameterizedTest
  @MethodSource("styles")
  void aPostGoesOnWithoutItsClient(String style) throws IOException {
    begin("POST", "/styles/" + style + "/slow", probe.gate).close();
    letTheWatcherLook();

    assertThat(probe.gate.waiting()).isOne();
    advance(BUDGET);
    probe.gate.awaitInterrupts(1);
  }

  @Test
  void aPostThatOptsInIsStopped() throws IOException {
    begin("POST", "/search/blocking", probe.gate).close();

    assertCancelled(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Content-Length: 2\r\n\r\nhi",
        "Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"
      })
  void anUploadIsWatchedOnceItHasBeenRead(String body) throws IOException {
    RawClient client =
        connect()
            .send(
                "POST /echo/blocking?id=1&before=0&after=60000 HTTP/1.1\r\nHost: localhost\r\n"
                    + body);
    eventually(() -> !probe.opened.isEmpty());
    client.close();

    assertThat(ended().outcome()).isEqualTo(Verdict.CANCELLED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "callable"})
  void aHalfCloseCountsAsLeavingAndGetsNoEmptySuccess(String style) throws IOException {
    RawClient client = begin("/handled/" + style);
    client.halfClose();

    assertThatThrownBy(client::read)
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(SocketTimeoutException.class);
    assertCancelled(1);
    assertThat(probe.events).doesNotContain("catch-all");
  }

  @Test
  void aClientThatHasItsWholeAnswerHasNotGivenUp() throws IOException {
    RawClient client = begin("/tidy/blocking");
    assertThat(client.read().body()).isEqualTo("whole");
    client.close();
    letTheWatcherLook();
    probe.gate.open();

    assertThat(ended().outcome()).isEqualTo(Verdict.SUCCESS);
  }

  private void assertCancelled(int count) {
    eventually(() -> probe.ended.size() == count);
    assertThat(probe.ended).extracting(Report::outcome).containsOnly(Verdict.CANCELLED);
    assertThat(probe.gate.interrupts()).isEqualTo(count);
  }
}
