package dev.curfew.tests.spring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.CurfewRuntime;
import dev.curfew.Verdict;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Watching must never change a byte. Every request here is one that the watcher may stop. */
class IntegrityTest extends WebFixture {
  private static final int CONNECTIONS = 100;
  private static final int REQUESTS_EACH = 50;

  /** Long enough for the watcher to arm. */
  private static final int LASTING_MILLIS = 30;

  private record Request(String text, String answer) {}

  /**
   * 5,000 requests in plain text and 5,000 over TLS. On a JDK that has them, threads are virtual
   * for one half.
   */
  @ParameterizedTest(name = "TLS: {0}")
  @ValueSource(booleans = {false, true})
  void mixedTrafficGetsNoBadResponseAndNoFalseAlarm(boolean tls) throws Exception {
    String threads = App.VIRTUAL + (tls && Runtime.version().feature() >= 21);
    use(tls ? App.shared(threads, App.TLS) : App.shared(threads));
    ExecutorService clients = Executors.newFixedThreadPool(CONNECTIONS);
    try {
      List<Callable<RawClient>> conversations = new ArrayList<>();
      for (int i = 0; i < CONNECTIONS; i++) {
        RawClient client = connect();
        Random random = new Random(tls ? 1000 + i : i);
        conversations.add(() -> converse(client, random));
      }
      List<RawClient> used = new ArrayList<>();
      for (Future<RawClient> conversation : clients.invokeAll(conversations)) {
        used.add(conversation.get());
      }
      eventually(() -> probe.ended.size() == CONNECTIONS * REQUESTS_EACH);
      assertThat(probe.ended).allMatch(report -> report.outcome() == Verdict.SUCCESS);

      // The watcher was there all along, and still works on connections that it has seen before.
      for (RawClient client : used) {
        client.get("/styles/blocking/slow");
      }
      probe.gate.awaitArrivals(CONNECTIONS);
      for (RawClient client : used) {
        client.close();
      }
      probe.gate.awaitInterrupts(CONNECTIONS);
    } finally {
      clients.shutdownNow();
    }
  }

  private static RawClient converse(RawClient client, Random random) throws Exception {
    for (int id = 0; id < REQUESTS_EACH; ) {
      List<Request> pipeline = new ArrayList<>();
      for (int left = 1 + random.nextInt(3); left > 0 && id < REQUESTS_EACH; left--) {
        pipeline.add(request(id++, random));
      }
      for (Request request : pipeline) {
        sendInPieces(client, request.text().getBytes(ISO_8859_1), random);
      }
      for (Request request : pipeline) {
        Response response = answerTo(request, client);
        assertThat(response.status()).isEqualTo(200);
        assertThat(response.body()).isEqualTo(request.answer());
      }
    }
    return client;
  }

  private static Response answerTo(Request request, RawClient client) {
    try {
      return client.read();
    } catch (IOException e) {
      String head = request.text().substring(0, request.text().indexOf("\r\n\r\n"));
      throw new AssertionError(
          "no answer to " + head + "\nunfinished: " + CurfewRuntime.global().unfinished(), e);
    }
  }

  /** The pauses make bytes arrive while this request, or the one before, is being watched. */
  private static void sendInPieces(RawClient client, byte[] bytes, Random random) throws Exception {
    for (int from = 0; from < bytes.length; ) {
      int to = random.nextBoolean() ? bytes.length : random.nextInt(from, bytes.length) + 1;
      Thread.sleep(random.nextInt(4) == 0 ? random.nextInt(LASTING_MILLIS + 10) : 0);
      client.send(Arrays.copyOfRange(bytes, from, to));
      from = to;
    }
  }

  private static Request request(int id, Random random) {
    byte[] body = new byte[1 + random.nextInt(random.nextInt(10) == 0 ? 40_000 : 500)];
    random.nextBytes(body);
    String text = new String(body, ISO_8859_1);
    String rest =
        "?id="
            + id
            + "&before="
            + (random.nextInt(4) == 0 ? LASTING_MILLIS : 0)
            + "&after="
            + (random.nextBoolean() ? LASTING_MILLIS : 0)
            + " HTTP/1.1\r\nHost: localhost\r\n";
    String echo = " /echo/" + (random.nextBoolean() ? "blocking" : "async") + rest;
    String whole = Echo.checksum(id, body);
    String nothing = Echo.checksum(id, new byte[0]);
    return switch (random.nextInt(6)) {
      case 0 -> new Request("POST" + echo + sized(text), whole);
      case 1 -> new Request("POST" + echo + chunked(text, random), whole);
      case 2 -> new Request("POST /echo/multipart" + rest + multipart(text), whole);
      default -> new Request("GET" + echo + "\r\n", nothing);
    };
  }

  private static String sized(String body) {
    return "Content-Length: " + body.length() + "\r\n\r\n" + body;
  }

  private static String chunked(String body, Random random) {
    StringBuilder text = new StringBuilder("Transfer-Encoding: chunked\r\n\r\n");
    for (int from = 0; from < body.length(); ) {
      int to = random.nextInt(from, body.length()) + 1;
      text.append(Integer.toHexString(to - from))
          .append("\r\n")
          .append(body, from, to)
          .append("\r\n");
      from = to;
    }
    return text + "0\r\n\r\n";
  }

  private static String multipart(String file) {
    return "Content-Type: multipart/form-data; boundary=the-boundary\r\n"
        + sized(
            "--the-boundary\r\nContent-Disposition: form-data; name=\"file\"; filename=\"f\"\r\n\r\n"
                + file
                + "\r\n--the-boundary--\r\n");
  }
}
