package dev.curfew.tests.http;

import dev.curfew.http.CurfewHttp;
import dev.curfew.http.Propagation;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

final class JdkClient implements Client {
  private final boolean async;
  private final HttpClient client;

  JdkClient(boolean async, Wire wire, Propagation propagation) {
    this.async = async;
    HttpClient bare =
        HttpClient.newBuilder()
            .version(
                wire == Wire.HTTP2_TLS ? HttpClient.Version.HTTP_2 : HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .sslContext(Tls.CERTIFICATES.sslContext())
            .build();
    client = CurfewHttp.wrap(bare, propagation);
  }

  @Override
  public Callable<InputStream> begin(URI uri, byte[] upload) {
    return send(request(uri, upload), BodyHandlers.ofInputStream());
  }

  @Override
  public CompletableFuture<InputStream> beginAsync(URI uri, byte[] upload) {
    return client
        .sendAsync(request(uri, upload), BodyHandlers.ofInputStream())
        .thenApply(HttpResponse::body);
  }

  private static HttpRequest request(URI uri, byte[] upload) {
    HttpRequest.Builder request = HttpRequest.newBuilder(uri);
    if (upload != null) {
      request.POST(BodyPublishers.ofByteArray(upload));
    }
    return request.build();
  }

  @Override
  public String get(URI uri) throws Exception {
    return send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString()).call();
  }

  private <T> Callable<T> send(HttpRequest request, BodyHandler<T> handler) {
    if (async) {
      return client.sendAsync(request, handler).thenApply(HttpResponse::body)::join;
    }
    return () -> client.send(request, handler).body();
  }

  /** It has no leases, and shows nothing of its pool. The server is the witness. */
  @Override
  public int leased() {
    return 0;
  }

  @Override
  public int queued() {
    return 0;
  }

  @Override
  public int idle(int callers) {
    return callers;
  }

  @Override
  public void close() throws Exception {
    if (Runtime.version().feature() >= 21) {
      HttpClient.class.getMethod("shutdownNow").invoke(client);
    }
  }
}
