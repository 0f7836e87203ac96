package dev.curfew.tests.http;

import dev.curfew.http.Propagation;
import dev.curfew.okhttp.CurfewOkHttp;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

final class OkClient implements Client {
  private final boolean async;
  private final OkHttpClient client;

  OkClient(boolean async, Propagation propagation) {
    this.async = async;
    client = CurfewOkHttp.wrap(trusting(), propagation);
  }

  static OkHttpClient trusting() {
    return new OkHttpClient.Builder()
        .sslSocketFactory(Tls.CERTIFICATES.sslSocketFactory(), Tls.CERTIFICATES.trustManager())
        .readTimeout(Duration.ZERO)
        .writeTimeout(Duration.ZERO)
        .build();
  }

  static CompletableFuture<Response> enqueue(Call call) {
    CompletableFuture<Response> answer = new CompletableFuture<>();
    call.enqueue(
        new Callback() {
          @Override
          public void onResponse(Call call, Response response) {
            answer.complete(response);
          }

          @Override
          public void onFailure(Call call, IOException error) {
            answer.completeExceptionally(error);
          }
        });
    return answer;
  }

  @Override
  public Callable<InputStream> begin(URI uri, byte[] upload) {
    if (async) {
      return beginAsync(uri, upload)::join;
    }
    Call call = call(uri, upload);
    return () -> call.execute().body().byteStream();
  }

  @Override
  public CompletableFuture<InputStream> beginAsync(URI uri, byte[] upload) {
    return enqueue(call(uri, upload)).thenApply(response -> response.body().byteStream());
  }

  private Call call(URI uri, byte[] upload) {
    Request.Builder request = new Request.Builder().url(uri.toString());
    if (upload != null) {
      request.post(RequestBody.create(upload));
    }
    return client.newCall(request.build());
  }

  @Override
  public int leased() {
    return client.connectionPool().connectionCount()
        - idle(0)
        + client.dispatcher().runningCallsCount();
  }

  @Override
  public int queued() {
    return client.dispatcher().queuedCallsCount();
  }

  @Override
  public int idle(int callers) {
    return client.connectionPool().idleConnectionCount();
  }

  @Override
  public void allowOneCall() {
    client.dispatcher().setMaxRequests(1);
  }

  @Override
  public void close() {
    client.dispatcher().executorService().shutdown();
    client.connectionPool().evictAll();
  }
}
