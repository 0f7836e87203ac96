package dev.curfew.tests.http;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.tests.http.Contract.BUDGET;
import static dev.curfew.tests.http.Contract.CALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.okhttp.CurfewOkHttp;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.Dispatcher;
import okhttp3.EventListener;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only OkHttp has. */
@ExtendWith(CurfewExtension.class)
class OkHttpTest {
  @AutoClose private final StallingServer server = StallingServer.start();
  private final OkHttpClient client = CurfewOkHttp.wrap(new OkHttpClient());

  @Test
  void aDerivedClientIsStillStopped(ManualClock clock) {
    OkHttpClient derived = client.newBuilder().followRedirects(false).build();
    var answer = CALL.call(() -> OkClient.enqueue(call(derived, Reply.STALL_BEFORE_HEADERS)));
    server.awaitRequests(1);
    clock.advance(BUDGET);
    assertThatAnswer(answer)
        .error()
        .isInstanceOf(InterruptedIOException.class)
        .hasCauseInstanceOf(DeadlineExceededException.class);
    server.awaitHangUps(1);
  }

  @Test
  void aDerivedClientsCallsInCleanUpAreSpared(ManualClock clock) {
    OkHttpClient derived = client.newBuilder().build();
    CompletableFuture<String> bodies = new CompletableFuture<>();
    CALL.fork(
        () -> {
          try {
            return "locked".length();
          } finally {
            Response inFlight = OkClient.enqueue(call(derived, Reply.STALL_BEFORE_HEADERS)).join();
            Response later = OkClient.enqueue(call(derived, Reply.OK)).join();
            bodies.complete(inFlight.body().string() + later.body().string());
          }
        });
    server.awaitRequests(1);
    clock.advance(BUDGET);
    server.resume();
    assertThatAnswer(bodies).isSuccess(StallingServer.BODY.repeat(2));
  }

  @Test
  void aDerivedClientsDispatcherIsNotInterrupted(ManualClock clock) {
    Gate backoff = Gate.cooperative();
    OkHttpClient.Builder retrying =
        new OkHttpClient.Builder()
            .addInterceptor(
                chain -> {
                  backoff.block();
                  return chain.proceed(chain.request());
                });
    OkHttpClient derived = CurfewOkHttp.wrap(retrying.build()).newBuilder().build();
    var answer = CALL.call(() -> OkClient.enqueue(call(derived, Reply.OK)));
    backoff.awaitArrivals(1);
    clock.advance(BUDGET);
    backoff.open();
    assertThatAnswer(answer).error().hasCauseInstanceOf(DeadlineExceededException.class);
    assertThat(backoff.interrupts()).isZero();
  }

  @Test
  void aCallMadeFromACallbackKeepsTheDeadline(ManualClock clock) {
    var second =
        CALL.call(
            () ->
                OkClient.enqueue(call(client, Reply.STALL_BEFORE_HEADERS))
                    .thenCompose(
                        first -> {
                          first.close();
                          return OkClient.enqueue(call(client, Reply.OK));
                        }));
    server.awaitRequests(1);
    clock.advance(Duration.ofMillis(100));
    server.resume();
    second.join().close();
    assertThat(server.requests().get(1).header("Expect-Within")).contains("0.700");
  }

  /** OkHttp starts a queued call from the thread of whichever call has just finished. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aQueuedCallIgnoresTheScopeThatItsExecutorCarriesOver(boolean limited, ManualClock clock) {
    var carrying =
        new ThreadPoolExecutor(0, 4, 1, TimeUnit.SECONDS, new SynchronousQueue<>()) {
          @Override
          public void execute(Runnable job) {
            Curfew.current().wrap(super::execute).execute(job);
          }
        };
    Dispatcher oneAtATime = new Dispatcher(carrying);
    oneAtATime.setMaxRequests(1);
    OkHttpClient own = CurfewOkHttp.wrap(client.newBuilder().dispatcher(oneAtATime).build());
    var first = CALL.call(() -> OkClient.enqueue(call(own, Reply.STALL_BEFORE_HEADERS)));
    Call queued = call(own, Reply.OK);
    var second =
        limited
            ? Curfew.of("patient", BUDGET.plusSeconds(5)).call(() -> OkClient.enqueue(queued))
            : OkClient.enqueue(queued);
    server.awaitRequests(1);
    clock.advance(BUDGET);

    assertThatAnswer(first).error().hasCauseInstanceOf(DeadlineExceededException.class);
    second.join().close();
    assertThat(server.requests().get(1).header("Expect-Within").orElse("none"))
        .isEqualTo(limited ? "5.000" : "none");
  }

  @Test
  void aLongerCurfewInAnInterceptorDoesNotHideAnEnqueuedCallsDeadline(ManualClock clock) {
    Curfew patient = Curfew.of("patient", Duration.ofHours(1));
    OkHttpClient.Builder limited =
        new OkHttpClient.Builder()
            .addInterceptor(chain -> patient.call(() -> chain.proceed(chain.request())));
    CALL.call(() -> OkClient.enqueue(call(CurfewOkHttp.wrap(limited.build()), Reply.OK)))
        .join()
        .close();
    assertThat(server.requests().get(0).header("Expect-Within")).contains("0.800");
  }

  @Test
  void aCallThatSucceededReturnsEvenIfTheStopCameMeanwhile(ManualClock clock) {
    Gate answered = Gate.stubborn();
    OkHttpClient.Builder slowToReturn =
        new OkHttpClient.Builder()
            .addInterceptor(
                chain -> {
                  Response response = chain.proceed(chain.request());
                  answered.block();
                  return response;
                });
    Call call = call(CurfewOkHttp.wrap(slowToReturn.build()), Reply.OK);
    CompletableFuture<Integer> returned = new CompletableFuture<>();
    CALL.fork(() -> returned.complete(call.execute().code()));
    answered.awaitArrivals(1);
    clock.advance(BUDGET);
    answered.open();
    assertThatAnswer(returned).isSuccess(200);
  }

  @Test
  void anInterceptorThatWaitsIsInterrupted(ManualClock clock) {
    Gate backoff = Gate.cooperative();
    OkHttpClient.Builder retrying =
        client
            .newBuilder()
            .addInterceptor(
                chain -> {
                  backoff.block();
                  return chain.proceed(chain.request());
                });
    Task<Response> task = CALL.fork(call(CurfewOkHttp.wrap(retrying.build()), Reply.OK)::execute);
    backoff.awaitArrivals(1);
    clock.advance(BUDGET);
    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
    assertThat(server.requests()).isEmpty();
  }

  @Test
  void aShorterCurfewInAnInterceptorApplies(ManualClock clock) {
    OkHttpClient.Builder limited =
        new OkHttpClient.Builder()
            .addInterceptor(chain -> CALL.call(() -> chain.proceed(chain.request())));
    Call call = call(CurfewOkHttp.wrap(limited.build()), Reply.STALL_BEFORE_HEADERS);
    Task<Response> task = Curfew.of("outer", Duration.ofHours(1)).fork(call::execute);
    server.awaitRequests(1);
    clock.advance(BUDGET);
    assertThatAnswer(task).isTimedOutBy("call");
    server.awaitHangUps(1);
  }

  @Test
  void theCallsOwnCancelIsAFailureNotATimeout(ManualClock clock) {
    Call call = call(client, Reply.STALL_BEFORE_HEADERS);
    Task<Response> task = CALL.fork(call::execute);
    server.awaitRequests(1);
    call.cancel();
    assertThatAnswer(task).is(Verdict.FAILED).error().isInstanceOf(IOException.class);
  }

  @Test
  void aCancelAsAStreamOpensDoesNotKeepTheConnection(ManualClock clock) throws IOException {
    Gate streamOpened = Gate.stubborn();
    OkHttpClient secure = CurfewOkHttp.wrap(OkClient.trusting());
    try (Server http2 = Wire.HTTP2_TLS.serve()) {
      Request request = new Request.Builder().url(http2.uri(Reply.OK).toURL()).build();
      Call call = secure.newCall(request);
      call.addEventListener(
          new EventListener() {
            @Override
            public void requestHeadersEnd(Call ignored, Request sent) {
              streamOpened.block();
              raise(new IOException("Canceled")); // as OkHttp does if it finds the cancel just here
            }
          });
      Task<Response> task = CALL.fork(call::execute);
      streamOpened.awaitArrivals(1);
      secure.newCall(request).execute().close(); // so the first response has come too
      clock.advance(BUDGET);
      streamOpened.open();
      assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
      assertThat(secure.connectionPool().connectionCount())
          .isEqualTo(secure.connectionPool().idleConnectionCount());
    }
  }

  @SuppressWarnings("unchecked")
  private static <X extends Exception> void raise(Exception error) throws X {
    throw (X) error;
  }

  private Call call(OkHttpClient with, Reply reply) {
    return with.newCall(new Request.Builder().url(server.uri(reply).toString()).build());
  }
}
