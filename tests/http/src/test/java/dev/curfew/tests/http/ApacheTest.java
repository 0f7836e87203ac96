package dev.curfew.tests.http;

import static dev.curfew.test.CurfewAssertions.assertAllEnded;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.tests.http.Contract.BUDGET;
import static dev.curfew.tests.http.Contract.CALL;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.CurfewRuntime;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.apache.CurfewApache;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.ModalCloseable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What only Apache's clients have. */
@ExtendWith(CurfewExtension.class)
class ApacheTest {
  private static final BasicHttpClientResponseHandler TEXT = new BasicHttpClientResponseHandler();

  @AutoClose private final StallingServer server = StallingServer.start();

  @AutoClose
  private final CloseableHttpClient client = CurfewApache.install(HttpClients.custom()).build();

  @Test
  void aRequestThatTimedOutCanBeSentAgain(ManualClock clock) throws Exception {
    HttpGet request = new HttpGet(server.uri(Reply.STALL_BEFORE_HEADERS));
    Task<String> task = CALL.fork(() -> client.execute(request, TEXT));
    server.awaitRequests(1);
    clock.advance(BUDGET);
    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
    server.resume();
    assertThat(client.execute(request, TEXT)).isEqualTo(StallingServer.BODY);
    assertThat(server.requests().get(1).header("Expect-Within")).isEmpty();
  }

  @Test
  void theRequestsOwnCancelStillWorks(ManualClock clock) {
    HttpGet request = new HttpGet(server.uri(Reply.STALL_BEFORE_HEADERS));
    Task<String> task = CALL.fork(() -> client.execute(request, TEXT));
    server.awaitRequests(1);
    request.cancel();
    assertThatAnswer(task).is(Verdict.FAILED).error().isInstanceOf(IOException.class);
    server.awaitHangUps(1);
  }

  @Test
  void aCallThatSucceededReturnsEvenIfTheStopCameMeanwhile(ManualClock clock) {
    Gate handling = Gate.stubborn();
    CompletableFuture<Integer> returned = new CompletableFuture<>();
    HttpGet request = new HttpGet(server.uri(Reply.OK));
    CALL.fork(
        () ->
            returned.complete(
                client.execute(
                    request,
                    response -> {
                      handling.block();
                      return response.getCode();
                    })));
    handling.awaitArrivals(1);
    clock.advance(BUDGET);
    handling.open();
    assertThatAnswer(returned).isSuccess(200);
  }

  @Test
  void aStopDoesNotMoveAConnectOnToTheHostsNextAddress(ManualClock clock) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    var twoAddresses =
        new SystemDefaultDnsResolver() {
          @Override
          public InetAddress[] resolve(String host) {
            return new InetAddress[] {loopback, loopback};
          }
        };
    var pool =
        PoolingHttpClientConnectionManagerBuilder.create().setDnsResolver(twoAddresses).build();
    try (var own = CurfewApache.install(HttpClients.custom().setConnectionManager(pool)).build();
        ServerSocket mute = new ServerSocket(0, 2, loopback)) {
      HttpGet request = new HttpGet("https://127.0.0.1:" + mute.getLocalPort());
      Task<String> task = CALL.fork(() -> own.execute(request, TEXT));
      try (Socket first = mute.accept()) {
        assertThat(first.getInputStream().read()).as("a TLS handshake record").isEqualTo(22);
        clock.advance(BUDGET);
        assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT).isConfirmed();
        assertThat(pool.getTotalStats().getLeased()).isZero();
      }
    }
  }

  @Test
  void aStopWhileTheReactorIsHeldUpInAConnectLeavesNoSocket(ManualClock clock) throws Exception {
    CompletableFuture<Boolean> connecting = new CompletableFuture<>();
    CompletableFuture<Boolean> goOn = new CompletableFuture<>();
    var builder =
        HttpAsyncClients.custom()
            .setIoSessionDecorator(
                session -> {
                  connecting.complete(true);
                  goOn.join();
                  return session;
                });
    try (CloseableHttpAsyncClient async = CurfewApache.install(builder).build()) {
      async.start();
      var request = SimpleRequestBuilder.get(server.uri(Reply.OK)).build();
      Task<?> task = CALL.fork(() -> async.execute(request, null).get());
      connecting.join();
      clock.advance(BUDGET);
      goOn.completeOnTimeout(true, 250, MILLISECONDS).join(); // the fault, which is in real time
      assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT).isConfirmed();
      Contract.eventually(() -> assertThat(server.connectionsAccepted()).isOne());
      Contract.eventually(() -> assertThat(server.connectionsOpen()).isZero());
      assertThat(server.requests()).isEmpty();
    }
  }

  @Test
  void aSmallBodyThatIsLeftUnreadDoesNotCostTheConnection(ManualClock clock) throws Exception {
    for (int i = 0; i < 2; i++) {
      CALL.call(() -> client.execute(new HttpGet(server.uri(Reply.OK)), HttpResponse::getCode));
    }
    assertThat(server.connectionsAccepted()).isOne();
  }

  @Test
  void aResponseClosedAtOnceLetsGoOfTheScope(ManualClock clock, CurfewRuntime runtime)
      throws Exception {
    HttpGet request = new HttpGet(server.uri(Reply.ENDLESS_BODY));
    CALL.run(
        () ->
            ((ModalCloseable) client.executeOpen(null, request, null)).close(CloseMode.IMMEDIATE));
    assertAllEnded(runtime);
    server.awaitHangUps(1);
  }

  @Test
  void aFutureFailsWithATimeoutException(ManualClock clock) throws Exception {
    try (CloseableHttpAsyncClient async = CurfewApache.install(HttpAsyncClients.custom()).build()) {
      async.start();
      var request = SimpleRequestBuilder.get(server.uri(Reply.STALL_IN_UNFRAMED_BODY)).build();
      Future<SimpleHttpResponse> answer = CALL.call(() -> async.execute(request, null));
      server.awaitRequests(1);
      clock.advance(BUDGET);
      assertThatThrownBy(answer::get)
          .cause()
          .isInstanceOf(TimeoutException.class)
          .hasCauseInstanceOf(DeadlineExceededException.class);
      server.awaitHangUps(1);
    }
  }
}
