package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.Verdict;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "virtual threads: {0}")
@MethodSource("dev.curfew.tests.spring.App#threadKinds")
class StreamTest extends WebFixture {
  @Parameter boolean virtual;

  @BeforeEach
  void start() {
    use(App.shared(App.VIRTUAL + virtual));
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "stream", "sse"})
  void aCommittedStreamThatIsCutShortCannotPassForComplete(String style) throws IOException {
    RawClient client = begin("/committed/" + style);
    Response head = client.readHead();
    advance(BUDGET);

    assertThat(head.status()).isEqualTo(200);
    assertAborted(client, head);
    assertThat(ended().outcome()).isEqualTo(Verdict.TIMED_OUT);
    assertOneOutcome(style);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "stream", "sse"})
  void norCanItWhereOnlyTheCloseMarksTheEnd(String style) throws IOException {
    RawClient client = connect().send("GET /committed/" + style + " HTTP/1.0\r\n\r\n");
    Response head = client.readHead();
    probe.gate.awaitArrivals(1);
    advance(BUDGET);

    assertThat(head.headers()).doesNotContainKeys("Transfer-Encoding", "Content-Length");
    assertAborted(client, head);
  }

  @Test
  void norIfTheDeadlineComesDuringAWrite() throws IOException {
    RawClient client = connect().send("GET /flood/stream HTTP/1.0\r\n\r\n");
    probe.gate.open();
    Response head = client.readHead();
    advance(BUDGET);

    assertAborted(client, head);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "stream", "sse"})
  void overHttp2ItsStreamIsReset(String style) throws IOException {
    Http2 client = new Http2(connect()).get(1, "/committed/" + style);
    client.awaitData(1);
    probe.gate.awaitArrivals(1);
    advance(BUDGET);

    assertThat(client.endsInOrder(1)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "sse"})
  void theDeadlineFreesAWriterThatHttp2FlowControlHasBlocked(String style) throws IOException {
    assumeTrue(App.isTomcat(), "on Jetty such a write is left to its idle timeout");
    Http2 client = new Http2(connect()).get(1, "/flood/" + style);
    probe.gate.open();
    client.awaitData(1);
    advance(BUDGET);

    assertThat(client.endsInOrder(1)).isFalse();
    assertThat(ended().outcome()).isEqualTo(Verdict.TIMED_OUT);
    assertThat(ended().confirmed()).isTrue();
    assertOneOutcome(style);
  }

  /** Tomcat cannot end these writes, so their requests' answers wait for them. */
  @Test
  void clientsThatStopReadingHoldNoThreadThatAnotherStopNeeds() throws IOException {
    assumeTrue(App.isTomcat(), "Jetty ends such a write");
    List<RawClient> stalled = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      stalled.add(connect().send("GET /flood/stream HTTP/1.0\r\n\r\n"));
    }
    probe.gate.open();
    for (RawClient client : stalled) {
      client.readHead();
    }
    advance(BUDGET);
    eventually(() -> threadsThatAwaitAWrite().size() == stalled.size());
    assertThat(threadsThatAwaitAWrite()).allMatch(name -> name.startsWith("curfew-stop-callback"));

    RawClient other = begin("GET", "/styles/callable/stubborn", probe.stubborn);
    advance(BUDGET);
    assertThat(other.read().status()).isEqualTo(504);
    for (RawClient client : stalled) {
      client.reset();
    }
  }

  private static List<String> threadsThatAwaitAWrite() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> Arrays.toString(thread.getValue()).contains("WriteGate.awaitWrites"))
        .map(thread -> thread.getKey().getName())
        .toList();
  }

  @Test
  void aTimeoutCallbackMayEndItsStreamInGoodOrder() throws IOException {
    RawClient client = begin("/own/sse");
    advance(BUDGET);

    assertThat(client.read().body()).isEqualToIgnoringWhitespace("data:first");
    probe.gate.awaitInterrupts(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "sse"})
  void aResetAfterTheFirstByteStopsTheWriterAndLogsNoError(String style) throws IOException {
    flooded(style).reset();

    assertThat(ended().outcome()).isEqualTo(Verdict.CANCELLED);
    assertOneOutcome(style);
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "sse"})
  void theDeadlineFreesAWriterThatASlowClientHasBlocked(String style) throws IOException {
    flooded(style);
    advance(BUDGET);

    assertThat(ended().outcome()).isEqualTo(Verdict.TIMED_OUT);
    assertOneOutcome(style);
  }

  @ParameterizedTest
  @CsvSource({"stream, true", "stream, false", "sse, true", "sse, false"})
  void aResetAndTheDeadlineDuringASendGiveOneOutcome(String style, boolean resetFirst)
      throws IOException {
    RawClient client = flooded(style);
    if (resetFirst) {
      client.reset();
      advance(BUDGET);
    } else {
      advance(BUDGET);
      client.reset();
    }

    assertThat(ended().outcome()).isIn(Verdict.TIMED_OUT, Verdict.CANCELLED);
    assertOneOutcome(style);
  }

  @ParameterizedTest
  @ValueSource(strings = {"callable", "blocking"})
  void aLateWriteIsRefusedAndTheNextResponseIsIntact(String style) throws IOException {
    RawClient first = begin("GET", "/late-write/" + style, probe.stubborn);
    advance(BUDGET);
    assertThat(first.read().status()).isEqualTo(504);
    RawClient next = begin("/styles/blocking/slow");
    probe.stubborn.open();
    ended();
    probe.gate.open();

    Response response = next.read();
    assertThat(probe.events).contains("refused").doesNotContain("written");
    assertThat(response.status()).isEqualTo(200);
    assertThat(response.headers()).doesNotContainKey("X-Late");
    assertThat(response.body()).isEqualTo("done");
  }

  /** Returns once a send has begun that is too large for the sockets' buffers. */
  private RawClient flooded(String style) throws IOException {
    RawClient client = begin("/flood/" + style);
    probe.gate.open();
    client.readHead();
    client.readBytes(1);
    return client;
  }

  private void assertOneOutcome(String style) {
    if (style.equals("sse")) {
      eventually(() -> probe.events.contains("completed"));
    }
    assertThat(probe.events).contains("finally").doesNotHaveDuplicates();
    assertThat(probe.asyncDispatches).hasValueLessThan(2);
  }

  private static void assertAborted(RawClient client, Response head) {
    assertThatThrownBy(() -> client.readBody(head))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(SocketTimeoutException.class);
  }
}
