package dev.curfew.tests.http;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.apache.CurfewApache;
import dev.curfew.http.CurfewHttp;
import dev.curfew.http.DeadlineHeader;
import dev.curfew.http.DeadlineHeaders;
import dev.curfew.http.Propagation;
import dev.curfew.okhttp.CurfewOkHttp;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.core5.http.HttpResponse;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The examples of docs/http.md. */
@ExtendWith(CurfewExtension.class)
class DocsTest {
  static final Curfew STOCK = Curfew.of("stock", Duration.ofMillis(300));
  static final Curfew REQUEST = Curfew.of("request", Duration.ofSeconds(2));

  @AutoClose private final StallingServer server = StallingServer.start();

  @Test
  void eachClientTakesOneLine(ManualClock clock) throws Exception {
    HttpClient jdk = CurfewHttp.wrap(HttpClient.newHttpClient());
    OkHttpClient okHttp = CurfewOkHttp.wrap(new OkHttpClient());
    CloseableHttpClient apache = CurfewApache.install(HttpClients.custom()).build();

    URI uri = server.uri(Reply.OK);
    HttpRequest request = HttpRequest.newBuilder(uri).build();
    String stock = STOCK.call(() -> jdk.send(request, BodyHandlers.ofString())).body();

    STOCK.call(okHttp.newCall(new Request.Builder().url(uri.toURL()).build())::execute).close();
    try (apache) {
      STOCK.call(() -> apache.execute(new HttpGet(uri), HttpResponse::getCode));
    }
    assertThat(stock).isEqualTo(StallingServer.BODY);
    assertThat(server.requests())
        .extracting(sent -> sent.header("Expect-Within").orElseThrow())
        .containsExactly("0.300", "0.300", "0.300");
  }

  @Test
  void anUnlockInAFinallyBlockIsSentAfterTheStop(ManualClock clock) {
    HttpClient client = CurfewHttp.wrap(HttpClient.newHttpClient());
    HttpRequest request = HttpRequest.newBuilder(server.uri(Reply.STALL_IN_BODY)).build();
    HttpRequest unlock = HttpRequest.newBuilder(server.uri(Reply.OK)).DELETE().build();
    STOCK.fork(
        () -> {
          try {
            return client.send(request, BodyHandlers.ofString()).body();
          } finally {
            client.send(unlock, BodyHandlers.discarding());
          }
        });
    server.awaitRequests(1);
    clock.advance(Duration.ofMillis(300));
    server.awaitRequests(2);
    assertThat(server.requests().get(1).method()).isEqualTo("DELETE");
  }

  @Test
  void propagationChoosesHeadersAndHosts(ManualClock clock) throws Exception {
    Propagation propagation =
        Propagation.of(DeadlineHeader.EXPECT_WITHIN, DeadlineHeader.ENVOY_UPSTREAM)
            .onlyTo(host -> host.endsWith(".svc.cluster.local"));
    HttpClient client = CurfewHttp.wrap(HttpClient.newHttpClient(), propagation);

    HttpRequest request = HttpRequest.newBuilder(server.uri(Reply.OK)).build();
    STOCK.call(() -> client.send(request, BodyHandlers.discarding()));
    assertThat(server.requests().get(0).header("Expect-Within")).isEmpty();
  }

  @Test
  void aServerRunsUnderItsCallersTime() {
    Map<String, List<String>> headers = Map.of("Expect-Within", List.of("1.523"));
    Curfew curfew = DeadlineHeaders.shorten(REQUEST, DeadlineHeaders.read(headers));
    assertThat(curfew.budget()).contains(Duration.ofMillis(1523));
  }

  @Test
  void theStallingServerSeesTheClose(ManualClock clock) {
    HttpClient client = CurfewHttp.wrap(HttpClient.newHttpClient());
    try (StallingServer server = StallingServer.start()) {
      HttpRequest request = HttpRequest.newBuilder(server.uri(Reply.STALL_IN_BODY)).build();
      Task<?> task = STOCK.fork(() -> client.send(request, BodyHandlers.ofString()));
      server.awaitRequests(1);
      clock.advance(Duration.ofMillis(300));
      assertThatAnswer(task).isTimedOutBy("stock");
      server.awaitHangUps(1);
    }
  }
}
