package dev.curfew.tests.http;

import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.tests.http.Contract.BUDGET;
import static dev.curfew.tests.http.Contract.CALL;
import static dev.curfew.tests.http.Contract.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.apache.CurfewApache;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.client5.http.async.methods.SimpleHttpRequest;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.io.CloseMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Apache closes a shared connection when a call that has failed on it gives it back. */
@ExtendWith(CurfewExtension.class)
class ApacheHttp2Test {
  private final Server server = new Http2Server();
  private final Gate beforeSend = Gate.stubborn();
  private final Gate beforeRelease = Gate.stubborn();

  /** Completes once the stop has told the caller, or is held up in giving the connection back. */
  private final CompletableFuture<Void> stopping = new CompletableFuture<>();

  private final CloseableHttpAsyncClient client =
      CurfewApache.install(HttpAsyncClients.customHttp2())
          .setTlsStrategy(new DefaultClientTlsStrategy(Tls.CERTIFICATES.sslContext()))
          .addExecInterceptorBefore(
              "curfew-attempt",
              "slow-release",
              (request, body, exec, chain, callback) ->
                  chain.proceed(
                      request,
                      body,
                      Curfew.current().isOutside() ? exec : slowToRelease(exec),
                      callback))
          .addExecInterceptorLast(
              "slow-send",
              (request, body, exec, chain, callback) -> {
                if (!Curfew.current().isOutside()) {
                  beforeSend.block();
                }
                chain.proceed(request, body, exec, callback);
              })
          .build();

  @AfterEach
  void close() {
    beforeSend.open();
    beforeRelease.open();
    server.close();
    client.close(CloseMode.IMMEDIATE);
  }

  @Test
  void aStopThatMeetsTheSendLeavesTheConnectionOpen(ManualClock clock) throws Exception {
    client.start();
    assertClientWorks();
    Task<Future<SimpleHttpResponse>> task =
        CALL.withoutInterrupt()
            .fork(() -> client.execute(get(Reply.STALL_BEFORE_HEADERS), new WhenStopped()));
    beforeSend.awaitArrivals(1);
    clock.advance(BUDGET);
    eventually(() -> assertThat(stopping).isDone());

    beforeSend.open();
    eventually(() -> assertThat(server.requests()).hasSize(2));
    assertClientWorks(); // so the sender has left the pool's lock, and is done
    server.resume();
    eventually(() -> assertThat(server.unanswered()).isZero());
    assertClientWorks(); // so the client has seen the late response
    beforeRelease.open();
    assertThatEnd(task);
    assertClientWorks();
    assertThat(server.connectionsAccepted()).isOne();
  }

  private void assertClientWorks() throws Exception {
    assertThat(client.execute(get(Reply.OK), null).get().getBodyText())
        .isEqualTo(StallingServer.BODY);
  }

  private SimpleHttpRequest get(Reply reply) {
    return SimpleRequestBuilder.get(server.uri(reply)).build();
  }

  private AsyncExecChain.Scope slowToRelease(AsyncExecChain.Scope exec) {
    Object runtime =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {AsyncExecRuntime.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("releaseEndpoint") && stopping.complete(null)) {
                beforeRelease.block();
              }
              return method.invoke(exec.execRuntime, arguments);
            });
    return new AsyncExecChain.Scope(
        exec.exchangeId,
        exec.route,
        exec.originalRequest,
        exec.cancellableDependency,
        exec.clientContext,
        (AsyncExecRuntime) runtime,
        exec.scheduler,
        exec.execCount);
  }

  private final class WhenStopped implements FutureCallback<SimpleHttpResponse> {
    @Override
    public void failed(Exception cause) {
      stopping.complete(null);
    }

    @Override
    public void completed(SimpleHttpResponse response) {}

    @Override
    public void cancelled() {}
  }
}
