package dev.curfew.tests.http;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The deadline closes a call, wherever it is. */
class StopTest extends Contract {
  private static final byte[] MORE_THAN_ANY_BUFFER = new byte[16 << 20];

  /** The default is a virtual thread where there are any. */
  private static final List<Curfew> ON_EACH_KIND_OF_THREAD =
      List.of(CALL, CALL.withExecutor(job -> new Thread(job).start()));

  @Test
  void aStallOrDripIsATimeoutThatTheServerSees(ManualClock clock) throws Exception {
    int calls = 0;
    for (Curfew curfew : ON_EACH_KIND_OF_THREAD) {
      for (Reply reply :
          List.of(
              Reply.STALL_BEFORE_HEADERS,
              Reply.DRIP_HEADERS,
              Reply.STALL_IN_BODY,
              Reply.STALL_IN_UNFRAMED_BODY,
              Reply.DRIP_BODY)) {
        Task<String> task = fork(curfew, () -> client.get(server.uri(reply)));
        awaitRequests(++calls);
        clock.advance(BUDGET);
        assertTimedOut(task);
        assertThat(task.scope().report().confirmed()).isEqualTo(kind != Kind.APACHE_HTTP2);
        awaitHangUps(calls);
      }
    }
    assertClientIsWhole();
  }

  @Test
  void aCancelClosesTheCallEvenIfInterruptsAreOff(ManualClock clock) throws Exception {
    Task<String> task =
        CALL.withoutInterrupt().fork(() -> client.get(server.uri(Reply.STALL_BEFORE_HEADERS)));
    awaitRequests(1);
    task.scope().cancel("the user left");
    assertThatAnswer(task).isCancelledBecause("the user left");
    assertThatEnd(task);
    awaitHangUps(1);
    assertClientIsWhole();
  }

  @Test
  void anUploadThatTheServerDoesNotReadIsStopped(ManualClock clock) throws Exception {
    URI uri = server.uri(Reply.STALL_IN_UPLOAD);
    Task<InputStream> task = fork(CALL, () -> client.begin(uri, MORE_THAN_ANY_BUFFER).call());
    awaitRequests(1);
    clock.advance(BUDGET);
    assertTimedOut(task);
    if (wire != Wire.HTTP2_TLS) {
      server.resume(); // the close is behind the bytes that it has not read
    }
    awaitHangUps(1);
    assertClientIsWhole();
  }

  @Test
  void anUploadThatExpiresWhileItWaitsForAStreamDoesNotKeepThatStream(ManualClock clock)
      throws Exception {
    assumeTrue(kind == Kind.APACHE_HTTP2, "only this client waits for a stream");
    try (Server narrow = new Http2Server(1)) {
      client.get(narrow.uri(Reply.OK)); // so that the client knows the limit
      InputStream first = client.open(narrow.uri(Reply.STALL_IN_BODY));
      URI uri = narrow.uri(Reply.STALL_BEFORE_HEADERS);
      Callable<InputStream> upload = CALL.call(() -> client.begin(uri, new byte[100]));
      clock.advance(BUDGET);
      assertThatThrownBy(upload::call).satisfies(Contract::assertTellsOfTimeout);

      narrow.resume();
      assertThat(first.readAllBytes()).asString().isEqualTo(StallingServer.BODY);
      eventually(() -> assertThat(narrow.hangUps()).isOne());
      assertThat(client.get(narrow.uri(Reply.OK))).isEqualTo(StallingServer.BODY);
      assertThat(narrow.connectionsAccepted()).isOne();
    }
  }

  @Test
  void oneBudgetCoversARedirect(ManualClock clock) throws Exception {
    URI uri = server.redirectTo(server.uri(Reply.STALL_BEFORE_HEADERS));
    Task<String> task = fork(CALL, () -> client.get(uri));
    awaitRequests(2);
    clock.advance(BUDGET);
    assertTimedOut(task);
    awaitHangUps(1);
    assertClientIsWhole();
  }

  @Test
  void oneBudgetCoversTheWaitBeforeARetry(ManualClock clock) throws Exception {
    assumeTrue(kind.name().startsWith("APACHE"), "only Apache waits for a Retry-After");
    Task<String> task = fork(CALL, () -> client.get(server.uri(Reply.RETRY_LATER)));
    awaitRequests(1);
    eventually(() -> assertThat(server.unanswered()).isZero());
    clock.advance(BUDGET);
    assertTimedOut(task);
    assertThat(server.requests()).hasSize(1);
    assertClientIsWhole();
  }

  @Test
  void aStalledHandshakeIsStopped(ManualClock clock) throws Exception {
    assumeTrue(wire != Wire.HTTP1);
    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      URI uri = URI.create("https://127.0.0.1:" + mute.getLocalPort());
      Task<String> task = fork(CALL, () -> client.get(uri));
      try (Socket socket = mute.accept()) {
        socket.setSoTimeout(10_000);
        assertThat(socket.getInputStream().read()).as("a TLS handshake record").isEqualTo(22);
        clock.advance(BUDGET);
        assertTimedOut(task);
        if (kind != Kind.APACHE_HTTP2) { // whose connect belongs to no one call
          awaitClose(socket);
          assertThatEnd(task).isConfirmed();
          eventually(() -> assertThat(client.leased()).as("leases").isZero());
        }
      }
    }
    assertClientIsWhole();
  }

  @Test
  void aCallThatExpiresDuringNameLookupIsNeverSent() throws Exception {
    URI uri = Hosts.renamed(server.uri(Reply.STALL_BEFORE_HEADERS));
    Hosts.SlowLookup lookup = Hosts.slowLookup();
    // Unlike a real lookup, this one reads a file channel, which would count as clean-up.
    ManualClock clock = new ManualClock();
    try (var runtime = CurfewRuntime.builder().clock(clock).cleanUpTime(Duration.ZERO).build()) {
      Task<String> task = fork(CALL.withRuntime(runtime).withoutInterrupt(), () -> client.get(uri));
      try (AutoCloseable blocked = lookup.awaitBlocked()) {
        clock.advance(BUDGET);
        assertThatAnswer(task).isTimedOutBy("call");
      }
      assertTimedOut(task);
    }
    assertClientIsWhole();
    assertThat(server.requests()).extracting(StallingServer.Request::target).containsOnly("/OK");
  }

  @Test
  void onlyTheStreamThatExpiresIsReset(ManualClock clock) throws Exception {
    assumeTrue(sharesConnection(), "needs a shared connection");
    InputStream other =
        CALL.withBudget(Duration.ofHours(1))
            .call(() -> client.open(server.uri(Reply.STALL_IN_BODY)));
    int calls = 1;
    for (Reply reply : List.of(Reply.STALL_BEFORE_HEADERS, Reply.DRIP_BODY)) {
      Task<String> task = fork(CALL, () -> client.get(server.uri(reply)));
      awaitRequests(++calls);
      clock.advance(BUDGET);
      assertTimedOut(task);
      awaitHangUps(calls - 1);
    }
    server.resume();
    assertThat(other.readAllBytes()).asString().startsWith("c").endsWith("urfew");
    assertThat(server.connectionsAccepted()).isOne();
  }

  @Test
  void aCallThatExpiresInTheQueueIsAnsweredOnTimeAndNeverSent(ManualClock clock) throws Exception {
    assumeTrue(kind.hasQueue());
    client.allowOneCall();
    Task<String> first =
        CALL.withBudget(Duration.ofHours(1))
            .fork(() -> client.get(server.uri(Reply.STALL_BEFORE_HEADERS)));
    awaitRequests(1);
    Task<String> queued = fork(CALL, () -> client.get(server.uri(Reply.DRIP_BODY)));
    eventually(() -> assertThat(client.queued()).isOne());
    clock.advance(BUDGET);
    assertTimedOut(queued);

    server.resume();
    assertThatAnswer(first).isSuccess(StallingServer.BODY);
    assertClientIsWhole();
    assertThat(server.requests()).hasSize(2);
  }

  @Test
  void anAsynchronousCallIsCancelledWhenTheWorkThatBeganItFails(ManualClock clock)
      throws Exception {
    assumeTrue(kind.isAsync());
    assertThatThrownBy(
            () ->
                CALL.run(
                    () -> {
                      client.begin(server.uri(Reply.STALL_BEFORE_HEADERS), null);
                      awaitRequests(1);
                      throw new IOException("the next step failed");
                    }))
        .hasMessage("the next step failed");
    awaitHangUps(1);
    assertClientIsWhole();
  }

  @Test
  void theCallerIsToldOnACallbackThreadAndNotOnOneThatCancels(ManualClock clock) throws Exception {
    assumeTrue(kind.isAsync());
    CompletableFuture<String> told = new CompletableFuture<>();
    CALL.run(
        () ->
            client
                .beginAsync(server.uri(Reply.STALL_BEFORE_HEADERS), null)
                .handle((body, error) -> told.complete(Thread.currentThread().getName())));
    awaitRequests(1);
    clock.advance(BUDGET);
    assertThat(told.join()).startsWith("curfew-stop-callback");
    awaitHangUps(1);
  }

  private static void awaitClose(Socket socket) throws IOException {
    try {
      socket.getInputStream().readAllBytes();
    } catch (SocketException reset) {
      // As good as a close. A timeout is not one of these.
    }
  }
}
