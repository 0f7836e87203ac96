package dev.curfew.soak;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.curfew.apache.CurfewApache;
import dev.curfew.http.CurfewHttp;
import dev.curfew.okhttp.CurfewOkHttp;
import dev.curfew.soak.Plan.Fault;
import dev.curfew.test.StallingServer.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.ConnectionPool;
import okhttp3.Dispatcher;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManager;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.util.TimeValue;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/**
 * The service's HTTP clients. None has a timeout of its own that could tidy up after a lost stop,
 * and each closes its idle connections, so that a connection which stays open is a leak.
 */
final class Clients {
  static final int IDLE_SECONDS = 2;

  private static final List<Reply> STALLS =
      List.of(
          Reply.STALL_BEFORE_HEADERS,
          Reply.DRIP_HEADERS,
          Reply.STALL_IN_BODY,
          Reply.STALL_IN_UNFRAMED_BODY,
          Reply.DRIP_BODY);

  private final int directPort;
  private final int linkPort;
  private final Watch watch;

  // Five connections to a host by default, so calls wait for leases.
  private final PoolingHttpClientConnectionManager pool = newApachePool();
  private final PoolingAsyncClientConnectionManager asyncPool =
      new PoolingAsyncClientConnectionManager();

  private final HttpClient jdk;
  private final OkHttpClient okHttp;
  private final CloseableHttpClient apache;
  private final CloseableHttpAsyncClient apacheAsync;
  private final RestClient restClient;

  Clients(
      @Value("${soak.dependency}") int directPort,
      @Value("${soak.dependency-link}") int linkPort,
      RestClient.Builder restClients,
      Watch watch) {
    this.directPort = directPort;
    this.linkPort = linkPort;
    this.watch = watch;
    jdk =
        CurfewHttp.wrap(
            HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .executor(briefThreads())
                .build());
    okHttp =
        CurfewOkHttp.wrap(
            new OkHttpClient.Builder()
                .dispatcher(new Dispatcher(briefThreads()))
                .connectionPool(new ConnectionPool(5, IDLE_SECONDS, SECONDS))
                .socketFactory(new KeptSocket.Factory())
                .connectTimeout(Duration.ZERO)
                .readTimeout(Duration.ZERO)
                .writeTimeout(Duration.ZERO)
                .build());
    TimeValue idle = TimeValue.ofSeconds(IDLE_SECONDS);
    apache =
        CurfewApache.install(HttpClients.custom())
            .setConnectionManager(pool)
            .evictIdleConnections(idle)
            .build();
    apacheAsync =
        CurfewApache.install(HttpAsyncClients.custom())
            .setConnectionManager(asyncPool)
            .evictIdleConnections(idle)
            .build();
    apacheAsync.start();
    // A plain client, which is the starter's to adapt.
    CloseableHttpClient plain =
        HttpClients.custom()
            .setConnectionManager(newApachePool())
            .evictIdleConnections(idle)
            .build();
    restClient =
        restClients.requestFactory(new HttpComponentsClientHttpRequestFactory(plain)).build();
  }

  /** Returns the body, which for a healthy call is the request's id. */
  String fetch(Plan plan, Fault fault) throws Exception {
    URI uri = uri(plan, fault);
    return switch (plan.step()) {
      case JDK -> streamWithJdk(uri);
      case JDK_ASYNC ->
          jdk.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString()).get().body();
      case OKHTTP -> read(okHttpCall(uri).execute());
      case OKHTTP_ASYNC -> enqueueWithOkHttp(uri).get();
      case APACHE -> apache.execute(new HttpGet(uri), new BasicHttpClientResponseHandler());
      case APACHE_ASYNC -> startWithApache(uri).get();
      case REST_CLIENT -> restClient.get().uri(uri).retrieve().body(String.class);
      default -> throw new IllegalArgumentException(plan.toString());
    };
  }

  Map<String, Integer> inUse() {
    return Map.of(
        "Apache leases",
        pool.getTotalStats().getLeased() + asyncPool.getTotalStats().getLeased(),
        "OkHttp calls",
        okHttp.dispatcher().runningCallsCount() + okHttp.dispatcher().queuedCallsCount());
  }

  private URI uri(Plan plan, Fault fault) {
    Reply reply = fault == Fault.RESET_DEPENDENCY ? Reply.RESET_IN_BODY : Reply.ECHO;
    if (fault.hangs()) {
      reply = STALLS.get(plan.choice(2, STALLS.size()));
    }
    int port = plan.choice(3, 4) == 0 ? linkPort : directPort;
    return URI.create("http://127.0.0.1:" + port + "/" + reply + "?" + plan.id());
  }

  private String streamWithJdk(URI uri) throws IOException, InterruptedException {
    HttpRequest request = HttpRequest.newBuilder(uri).build();
    try (InputStream body = jdk.send(request, BodyHandlers.ofInputStream()).body()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private Call okHttpCall(URI uri) {
    return okHttp.newCall(new Request.Builder().url(uri.toString()).build());
  }

  private static String read(Response response) throws IOException {
    try (response) {
      return response.body().string();
    }
  }

  private CompletableFuture<String> enqueueWithOkHttp(URI uri) {
    Answer answer = new Answer();
    okHttpCall(uri).enqueue(answer);
    return answer.body;
  }

  private CompletableFuture<String> startWithApache(URI uri) {
    Answer answer = new Answer();
    apacheAsync.execute(SimpleRequestBuilder.get(uri).build(), answer);
    return answer.body;
  }

  private static PoolingHttpClientConnectionManager newApachePool() {
    var connector =
        new DefaultHttpClientConnectionOperator(
            proxy -> new KeptSocket(), null, null, scheme -> null);
    return new PoolingHttpClientConnectionManager(connector, null, null, null, null);
  }

  private static ExecutorService briefThreads() {
    return new ThreadPoolExecutor(0, 1000, IDLE_SECONDS, SECONDS, new SynchronousQueue<>());
  }

  /** A callback for either client, which must be called exactly once. */
  private final class Answer implements Callback, FutureCallback<SimpleHttpResponse> {
    final CompletableFuture<String> body = new CompletableFuture<>();
    private final Runnable called = watch.expect("HTTP callbacks awaited");

    @Override
    public void onResponse(Call call, Response response) {
      try {
        succeed(read(response));
      } catch (IOException e) {
        failed(e);
      }
    }

    @Override
    public void onFailure(Call call, IOException error) {
      failed(error);
    }

    @Override
    public void completed(SimpleHttpResponse response) {
      succeed(response.getBodyText());
    }

    @Override
    public void cancelled() {
      failed(new IllegalStateException("Apache cancelled the call without saying why"));
    }

    @Override
    public void failed(Exception error) {
      called.run();
      body.completeExceptionally(error);
    }

    private void succeed(String text) {
      called.run();
      body.complete(text);
    }
  }
}
