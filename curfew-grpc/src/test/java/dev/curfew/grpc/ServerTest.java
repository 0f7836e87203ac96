package dev.curfew.grpc;

import static dev.curfew.grpc.CurfewGrpc.serverInterceptor;
import static dev.curfew.grpc.Loopback.reply;
import static dev.curfew.test.CurfewAssertions.assertAllEnded;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.http.DeadlineHeader;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The client here is outside any curfew, so it is plain gRPC. */
@ExtendWith(CurfewExtension.class)
class ServerTest {
  private static final Curfew API = Curfew.of("api", ofHours(1));

  private final Gate gate = Gate.cooperative();
  private final CompletableFuture<CurfewScope> scope = new CompletableFuture<>();

  private void block(String request, StreamObserver<String> replies) throws InterruptedException {
    scope.complete(Curfew.current());
    reply(replies, gate.pass(request));
  }

  private static void tellMinutesLeft(String request, StreamObserver<String> replies) {
    CurfewScope own = Curfew.current();
    long minutes = Math.round(own.remaining().orElseThrow().toSeconds() / 60.0);
    reply(replies, own.name() + " " + minutes);
  }

  private static Replies sendWith(Loopback peer, String name, String value) {
    Metadata headers = new Metadata();
    headers.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value);
    var adding = MetadataUtils.newAttachHeadersInterceptor(headers);
    return Loopback.send(
        ClientInterceptors.intercept(peer.channel, adding)
            .newCall(peer.method, CallOptions.DEFAULT),
        "");
  }

  @Test
  void byDefaultTheScopeHasTheMethodsNameAndTheCallsDeadline() throws Exception {
    try (var peer = Loopback.unary(ServerTest::tellMinutesLeft, serverInterceptor())) {
      assertThat(peer.ask("", CallOptions.DEFAULT.withDeadlineAfter(10, MINUTES)))
          .isEqualTo("Stock/Count 10");
    }
  }

  @Test
  void aCallerCanOnlyShortenTheLocalBudget() throws Exception {
    try (var peer = Loopback.unary(ServerTest::tellMinutesLeft, serverInterceptor(API))) {
      assertThat(peer.ask("")).isEqualTo("api 60");
      assertThat(peer.ask("", CallOptions.DEFAULT.withDeadlineAfter(90, MINUTES)))
          .isEqualTo("api 60");
      assertThat(peer.ask("", CallOptions.DEFAULT.withDeadlineAfter(10, MINUTES)))
          .isEqualTo("api 10");
      assertThat(sendWith(peer, "Expect-Within", "300").next()).isEqualTo("api 5");
      assertThat(sendWith(peer, "Expect-Within", "soon").next()).isEqualTo("api 60");
    }
  }

  @Test
  void envoysHeaderIsReadOnlyWhenAsked() throws Exception {
    String header = "X-Envoy-Expected-Rq-Timeout-Ms";
    try (var peer = Loopback.unary(ServerTest::tellMinutesLeft, serverInterceptor(API))) {
      assertThat(sendWith(peer, header, "300000").next()).isEqualTo("api 60");
    }
    var behindEnvoy = serverInterceptor(method -> API, Set.of(DeadlineHeader.ENVOY_EXPECTED));
    try (var peer = Loopback.unary(ServerTest::tellMinutesLeft, behindEnvoy)) {
      assertThat(sendWith(peer, header, "300000").next()).isEqualTo("api 5");
      assertThat(sendWith(peer, "Expect-Within", "300").next()).isEqualTo("api 60");
    }
  }

  @Test
  void aSpentBudgetSkipsTheHandler() throws Exception {
    try (var peer = Loopback.unary(this::block, serverInterceptor())) {
      assertThat(sendWith(peer, "Expect-Within", "0").code()).isEqualTo(Code.DEADLINE_EXCEEDED);
    }
    assertThat(gate.arrivals()).isZero();
  }

  @Test
  void theCallsDeadlineInterruptsTheHandler() throws Exception {
    try (var peer = Loopback.unary(this::block, serverInterceptor())) {
      // On a slow machine the first deadlines may pass before the handler has started.
      for (long millis = 50; gate.arrivals() == 0; millis *= 2) {
        CallOptions brief = CallOptions.DEFAULT.withDeadlineAfter(millis, MILLISECONDS);
        assertThat(Loopback.send(peer.channel.newCall(peer.method, brief), "").code())
            .isEqualTo(Code.DEADLINE_EXCEEDED);
      }
      gate.awaitInterrupts(1);
      assertThatEnd(scope.join()).isConfirmed();
    }
  }

  @Test
  void whenTheCallerGivesUpTheHandlerAndItsTasksStop() throws Exception {
    Loopback.Handler forking =
        (request, replies) -> {
          Curfew.inherit("query").forkRun(gate::pass);
          block(request, replies);
        };
    try (var peer = Loopback.unary(forking, serverInterceptor())) {
      ClientCall<String, String> call = peer.newCall();
      Loopback.send(call, "");
      gate.awaitArrivals(2);
      call.cancel("gave up", null);

      gate.awaitInterrupts(2);
      assertThatEnd(scope.join()).hasOutcome(Verdict.CANCELLED).isConfirmed();
      assertThat(scope.join().report().error().orElseThrow()).hasMessageContaining("gave up");
    }
  }

  @Test
  void theCallerIsAnsweredOnTimeWhileAStubbornHandlerRunsOn(ManualClock clock) throws Exception {
    Gate stubborn = Gate.stubborn();
    CompletableFuture<Context> context = new CompletableFuture<>();
    Loopback.Handler handler =
        (request, replies) -> {
          scope.complete(Curfew.current().tag("user", "secret"));
          context.complete(Context.current());
          reply(replies, stubborn.pass("late"));
        };
    try (var peer = Loopback.unary(handler, serverInterceptor(API))) {
      Replies replies = peer.send("");
      stubborn.awaitArrivals(1);
      clock.advance(ofHours(1));

      assertThat(replies.code()).isEqualTo(Code.DEADLINE_EXCEEDED);
      assertThat(replies.status().toString()).doesNotContain("secret");
      await().until(context.join()::isCancelled);
      clock.advance(ofMillis(100));
      stubborn.open();
      assertThatEnd(scope.join()).hasOutcome(Verdict.TIMED_OUT).hasOverrun(ofMillis(100)).isClean();
      assertThat(replies.messages).isEmpty();
    }
  }

  @Test
  void aStreamThatIsCutShortNeverEndsAsOk(ManualClock clock) throws Exception {
    CompletableFuture<String> cleanUp = new CompletableFuture<>();
    Loopback.Handler swallowing =
        (request, replies) -> {
          var stream = (ServerCallStreamObserver<String>) replies;
          stream.setOnCancelHandler(
              () ->
                  cleanUp.complete(
                      Curfew.current().name() + " " + Thread.currentThread().isInterrupted()));
          replies.onNext("first");
          gate.block();
          reply(replies, "partial");
          assertThat(stream.isCancelled()).isTrue();
          assertThat(stream.isReady()).isFalse();
          scope.complete(Curfew.current());
        };
    try (var peer = Loopback.streaming(swallowing, serverInterceptor(API))) {
      Replies replies = peer.send("");
      assertThat(replies.next()).isEqualTo("first");
      clock.advance(ofHours(1));

      assertThat(replies.code()).isEqualTo(Code.DEADLINE_EXCEEDED);
      assertThat(replies.messages).isEmpty();
      assertThat(cleanUp.get(20, SECONDS)).isEqualTo("none false");
      assertThatEnd(scope.get(20, SECONDS)).isConfirmed();
    }
  }

  @Test
  void oneScopeSpansEveryMessageOfAnUpload(ManualClock clock) throws Exception {
    Replies received =
        new Replies() {
          @Override
          public void onNext(String message) {
            super.onNext(message + " " + Curfew.current().remaining().orElseThrow().toMinutes());
          }
        };
    try (var peer =
        new Loopback(
            MethodType.BIDI_STREAMING,
            ServerCalls.asyncBidiStreamingCall(replies -> received),
            serverInterceptor(API))) {
      Replies replies = new Replies();
      StreamObserver<String> upload = ClientCalls.asyncBidiStreamingCall(peer.newCall(), replies);
      upload.onNext("a");
      assertThat(received.next()).isEqualTo("a 60");
      clock.advance(ofMinutes(45));
      upload.onNext("b");
      assertThat(received.next()).isEqualTo("b 15");
      clock.advance(ofMinutes(15));

      assertThat(replies.code()).isEqualTo(Code.DEADLINE_EXCEEDED);
      assertThat(received.code()).isEqualTo(Code.CANCELLED);
    }
  }

  @Test
  void successStopsNothing() throws Exception {
    CompletableFuture<Task<String>> audit = new CompletableFuture<>();
    Loopback.Handler handler =
        (request, replies) -> {
          scope.complete(Curfew.current());
          audit.complete(Curfew.inherit("audit").fork(() -> gate.pass("written")));
          reply(replies, "done");
        };
    try (var peer = Loopback.unary(handler, serverInterceptor(API))) {
      assertThat(peer.ask("")).isEqualTo("done");
    }
    gate.open();
    assertThat(audit.join().await()).isEqualTo("written");
    assertThatEnd(scope.join()).hasOutcome(Verdict.SUCCESS).isClean();
  }

  @ParameterizedTest
  @CsvSource({
    "timeout,   DEADLINE_EXCEEDED,  TIMED_OUT",
    "cancel,    CANCELLED,          CANCELLED",
    "refusal,   RESOURCE_EXHAUSTED, FAILED",
    "status,    NOT_FOUND,          FAILED",
    "anything,  UNKNOWN,            FAILED"
  })
  void anErrorGivenToTheObserverBecomesItsStatus(String kind, Code code, Verdict outcome)
      throws Exception {
    Loopback.Handler handler =
        (request, replies) -> {
          scope.complete(Curfew.current());
          try {
            fail(request);
          } catch (RuntimeException e) {
            replies.onError(new IllegalStateException("wrapped", e));
          }
        };
    try (var peer = Loopback.unary(handler, serverInterceptor(API))) {
      assertThat(peer.send(kind).code()).isEqualTo(code);
      assertThatEnd(scope.join()).hasOutcome(outcome);
    }
  }

  @Test
  void aThrownCurfewErrorIsMappedAndAnyOtherReachesTheOuterInterceptors() throws Exception {
    ServerInterceptor errorHandler =
        new ServerInterceptor() {
          @Override
          public <Q, R> ServerCall.Listener<Q> interceptCall(
              ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
            return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
              @Override
              public void onHalfClose() {
                try {
                  super.onHalfClose();
                } catch (ArithmeticException e) {
                  call.close(Status.OUT_OF_RANGE, new Metadata());
                }
              }
            };
          }
        };
    try (var peer = Loopback.unary((kind, out) -> fail(kind), serverInterceptor(), errorHandler)) {
      assertThat(peer.send("timeout").code()).isEqualTo(Code.DEADLINE_EXCEEDED);
      assertThat(peer.send("refusal").code()).isEqualTo(Code.RESOURCE_EXHAUSTED);
      assertThat(peer.send("anything").code()).isEqualTo(Code.OUT_OF_RANGE);
    }
  }

  private static void fail(String kind) {
    Curfew inner = Curfew.inherit("inner");
    Curfew single = inner.withBulkhead(Bulkhead.of("single", 1, 0));
    switch (kind) {
      case "timeout" -> inner.withBudget(ofMillis(0)).run(() -> {});
      case "cancel" -> inner.run(() -> Curfew.current().cancel("no"));
      case "refusal" -> single.run(() -> single.run(() -> {}));
      case "status" -> throw Status.NOT_FOUND.asRuntimeException();
      default -> throw new ArithmeticException();
    }
  }

  @Test
  void aBulkheadQueuesCallsAndRefusesTheRest(ManualClock clock) throws Exception {
    Bulkhead bulkhead = Bulkhead.of("api", 1, 3);
    Loopback.Handler handler =
        (request, replies) -> {
          assertThat(Context.current().isCancelled()).isFalse();
          block(request + " " + Curfew.current().name(), replies);
        };
    try (var peer = Loopback.unary(handler, serverInterceptor(API.withBulkhead(bulkhead)))) {
      Replies running = peer.send("running");
      gate.awaitArrivals(1);
      Replies queued = peer.send("queued");
      Replies expiring = sendWith(peer, "Expect-Within", "1");
      ClientCall<String, String> leaving = peer.newCall();
      Loopback.send(leaving, "leaving");
      await().until(() -> bulkhead.queued() == 3);
      assertThat(peer.send("refused").code()).isEqualTo(Code.RESOURCE_EXHAUSTED);

      leaving.cancel("gave up", null);
      clock.advance(ofSeconds(1));
      assertThat(expiring.code()).isEqualTo(Code.DEADLINE_EXCEEDED);
      await().until(() -> bulkhead.queued() == 1);
      gate.open();
      assertThat(running.next()).isEqualTo("running api");
      assertThat(queued.next()).isEqualTo("queued api");
    }
    await().until(() -> bulkhead.running() == 0);
    assertThat(gate.arrivals()).isEqualTo(2);
  }

  @Test
  void aQueuedCallWhoseHandlerCannotStartIsClosed(CurfewRuntime runtime) throws Exception {
    Bulkhead bulkhead = Bulkhead.of("api", 1, 1);
    Curfew limited = API.withBulkhead(bulkhead);
    ServerCallHandler<String, String> refusing =
        (call, headers) -> {
          throw Status.UNAUTHENTICATED.asRuntimeException();
        };
    try (var peer = new Loopback(MethodType.UNARY, refusing, serverInterceptor(limited))) {
      limited.forkRun(gate::pass);
      Replies queued = peer.send("");
      await().until(() -> bulkhead.queued() == 1);
      gate.open();
      assertThat(queued.code()).isEqualTo(Code.UNAUTHENTICATED);
      assertAllEnded(runtime);
      assertThat(peer.send("").code()).isEqualTo(Code.UNAUTHENTICATED);
    }
  }

  @Test
  void thePermitComesBackIfAnOuterInterceptorThrowsAwayTheListener(CurfewRuntime runtime)
      throws Exception {
    Bulkhead bulkhead = Bulkhead.of("api", 1, 0);
    ServerInterceptor broken =
        new ServerInterceptor() {
          @Override
          public <Q, R> ServerCall.Listener<Q> interceptCall(
              ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
            next.startCall(call, headers);
            throw Status.INTERNAL.asRuntimeException();
          }
        };
    try (var peer =
        Loopback.unary(this::block, serverInterceptor(API.withBulkhead(bulkhead)), broken)) {
      assertThat(peer.send("").code()).isEqualTo(Code.INTERNAL);
      assertAllEnded(runtime);
      assertThat(bulkhead.running()).isZero();
    }
  }

  @Test
  void inObserveOnlyModeACallerThatGivesUpStopsNothing() throws Exception {
    CompletableFuture<Void> noticed = new CompletableFuture<>();
    Loopback.Handler handler =
        (request, replies) -> {
          Context.current().addListener(context -> noticed.complete(null), Runnable::run);
          block(request, replies);
        };
    try (var runtime = CurfewRuntime.builder().observeOnly(true).build();
        var peer = Loopback.unary(handler, serverInterceptor(API.withRuntime(runtime)))) {
      ClientCall<String, String> call = peer.newCall();
      Loopback.send(call, "");
      gate.awaitArrivals(1);
      call.cancel("gave up", null);
      noticed.get(20, SECONDS);
      gate.open();
      assertThatEnd(scope.join()).hasOutcome(Verdict.SUCCESS);
    }
  }
}
