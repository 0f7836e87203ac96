package dev.curfew.benchmarks;

import dev.curfew.apache.CurfewApache;
import dev.curfew.http.CurfewHttp;
import dev.curfew.okhttp.CurfewOkHttp;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.nio.entity.DiscardingEntityConsumer;
import org.apache.hc.core5.http.nio.support.AsyncRequestBuilder;
import org.apache.hc.core5.http.nio.support.BasicResponseConsumer;

/**
 * Makes a request and reads the body to its end, with a bare client or one that has its adapter.
 */
interface Fetcher {
  int MOST_AT_ONCE = 10;

  /** The bare and the adapted client share these, and so their connections and threads. */
  HttpClient JDK = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** It leaves Nagle's algorithm on, which would stall some uploads for 40 ms. */
  OkHttpClient OKHTTP =
      new OkHttpClient.Builder()
          .addNetworkInterceptor(
              chain -> {
                Objects.requireNonNull(chain.connection()).socket().setTcpNoDelay(true);
                return chain.proceed(chain.request());
              })
          .build();

  /**
   * Makes one request.
   *
   * @param upload the body of a POST, or empty for a GET
   * @param cancels is given the client's own way to cancel this request
   */
  void fetch(URI uri, byte[] upload, Consumer<Costs.Job> cancels) throws Exception;

  /** Every way to make a call, by name. */
  static Map<String, Fetcher> calls(boolean adapted) {
    Map<String, Fetcher> all = new LinkedHashMap<>();
    all.put("JDK `send`", jdk(adapted, BodyHandlers.discarding()));
    HttpClient jdk = adapted ? CurfewHttp.wrap(JDK) : JDK;
    all.put(
        "JDK `sendAsync`",
        (uri, upload, cancels) -> {
          var answer = jdk.sendAsync(request(uri, upload), BodyHandlers.discarding());
          cancels.accept(() -> answer.cancel(true));
          answer.get();
        });
    all.put("OkHttp `execute`", okHttp(adapted, false));
    all.put("OkHttp `enqueue`", okHttp(adapted, true));
    all.put("Apache, blocking", apache(adapted));
    all.put("Apache, asynchronous", apacheAsync(adapted));
    return all;
  }

  /** The JDK's {@code send} with its other body handlers, by name. */
  static Map<String, Fetcher> handlers(boolean adapted, Path file) {
    Map<String, BodyHandler<?>> handlers = new LinkedHashMap<>();
    handlers.put("`ofString`", BodyHandlers.ofString());
    handlers.put("`ofInputStream`", BodyHandlers.ofInputStream());
    handlers.put("`ofLines`", BodyHandlers.ofLines());
    handlers.put("`ofFile`", BodyHandlers.ofFile(file, StandardOpenOption.WRITE));
    handlers.put("`buffering`", BodyHandlers.buffering(BodyHandlers.discarding(), 4096));
    handlers.put(
        "`mapping`", head -> BodySubscribers.mapping(BodySubscribers.ofByteArray(), b -> b.length));
    Map<String, Fetcher> all = new LinkedHashMap<>();
    handlers.forEach((name, handler) -> all.put("JDK `send`, " + name, jdk(adapted, handler)));
    return all;
  }

  private static Fetcher jdk(boolean adapted, BodyHandler<?> handler) {
    HttpClient client = adapted ? CurfewHttp.wrap(JDK) : JDK;
    return (uri, upload, cancels) -> {
      cancels.accept(Thread.currentThread()::interrupt);
      Object body = client.send(request(uri, upload), handler).body();
      if (body instanceof InputStream bytes) {
        drain(bytes);
      } else if (body instanceof Stream<?> lines) {
        lines.forEach(line -> {});
      }
    };
  }

  private static HttpRequest request(URI uri, byte[] upload) {
    HttpRequest.Builder request = HttpRequest.newBuilder(uri);
    return (upload.length == 0 ? request : request.POST(BodyPublishers.ofByteArray(upload)))
        .build();
  }

  private static Fetcher okHttp(boolean adapted, boolean enqueue) {
    OKHTTP.dispatcher().setMaxRequestsPerHost(2 * MOST_AT_ONCE);
    OkHttpClient client = adapted ? CurfewOkHttp.wrap(OKHTTP) : OKHTTP;
    return (uri, upload, cancels) -> {
      Request.Builder request = new Request.Builder().url(uri.toString());
      if (upload.length > 0) {
        request.post(RequestBody.create(upload));
      }
      Call call = client.newCall(request.build());
      cancels.accept(call::cancel);
      drain((enqueue ? enqueue(call).get() : call.execute()).body().byteStream());
    };
  }

  private static CompletableFuture<Response> enqueue(Call call) {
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

  private static Fetcher apache(boolean adapted) {
    var pool = PoolingHttpClientConnectionManagerBuilder.create().setMaxConnPerRoute(MOST_AT_ONCE);
    var builder = HttpClients.custom().setConnectionManager(pool.build());
    var client = (adapted ? CurfewApache.install(builder) : builder).build();
    return (uri, upload, cancels) -> {
      var request = new HttpUriRequestBase(upload.length == 0 ? "GET" : "POST", uri);
      if (upload.length > 0) {
        request.setEntity(new ByteArrayEntity(upload, ContentType.APPLICATION_OCTET_STREAM));
      }
      cancels.accept(request::cancel);
      client.execute(request, reply -> drain(reply.getEntity().getContent()));
    };
  }

  private static Fetcher apacheAsync(boolean adapted) {
    var pool = PoolingAsyncClientConnectionManagerBuilder.create().setMaxConnPerRoute(MOST_AT_ONCE);
    var builder = HttpAsyncClients.custom().setConnectionManager(pool.build());
    var client = (adapted ? CurfewApache.install(builder) : builder).build();
    client.start();
    return (uri, upload, cancels) -> {
      var request =
          upload.length == 0
              ? AsyncRequestBuilder.get(uri)
              : AsyncRequestBuilder.post(uri)
                  .setEntity(upload, ContentType.APPLICATION_OCTET_STREAM);
      var consumer = new BasicResponseConsumer<>(new DiscardingEntityConsumer<>());
      var answer = client.execute(request.build(), consumer, null);
      cancels.accept(() -> answer.cancel(true));
      answer.get();
    };
  }

  private static long drain(InputStream body) throws IOException {
    try (body) {
      return body.transferTo(OutputStream.nullOutputStream());
    }
  }
}
