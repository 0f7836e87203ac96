package dev.curfew.http;

import dev.curfew.Curfew;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscribers;
import java.net.http.HttpResponse.PushPromiseHandler;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a deadline header from following a redirect to a host that must not have it.
 *
 * <p>The JDK's client repeats a request's headers at every host that it is redirected to, with no
 * hook in between. So a request that gets a header goes through a copy of the client that follows
 * no redirect, and this class follows them, by the same rules.
 */
final class RedirectingClient extends ForwardingClient {
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
  private static final int MOST_REQUESTS =
      Integer.getInteger("jdk.httpclient.redirects.retrylimit", 5);

  /** What a redirect to another scheme, host or port leaves out. */
  private static final Set<String> PRIVATE_HEADERS =
      Set.of("authorization", "cookie", "host", "origin", "referer");

  /** Each live client has one copy, however often it is wrapped. Guarded by itself. */
  private static final Map<HttpClient, HttpClient> COPIES = new WeakHashMap<>();

  private final Propagation propagation;
  private final HttpClient copy;
  private final HttpClient following;
  private final HttpClient notFollowing;

  RedirectingClient(HttpClient delegate, Propagation propagation) {
    super(delegate);
    synchronized (COPIES) {
      this.copy = COPIES.computeIfAbsent(delegate, RedirectingClient::withoutRedirects);
    }
    this.propagation = propagation;
    this.following = new CurfewClient(delegate, Propagation.off());
    this.notFollowing = new CurfewClient(copy, propagation);
  }

  @Override
  List<HttpClient> clients() {
    return List.of(delegate, copy);
  }

  @Override
  public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler)
      throws IOException, InterruptedException {
    if (!getsHeader(request)) {
      return following.send(request, handler);
    }
    Hop<T> hop = new Hop<>(request, handler, 1, null);
    while (true) {
      HttpResponse<T> response = hop.chained(notFollowing.send(hop.request, hop));
      Hop<T> next = hop.next(response);
      if (next == null) {
        return response;
      }
      hop = next;
    }
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler, @Nullable PushPromiseHandler<T> pushes) {
    return getsHeader(request)
        ? follow(new Hop<>(request, handler, 1, null), pushes)
        : following.sendAsync(request, handler, pushes);
  }

  private <T> CompletableFuture<HttpResponse<T>> follow(
      Hop<T> hop, @Nullable PushPromiseHandler<T> pushes) {
    return notFollowing
        .sendAsync(hop.request, hop, pushes)
        .thenCompose(
            received -> {
              HttpResponse<T> response = hop.chained(received);
              Hop<T> next = hop.next(response);
              return next == null
                  ? CompletableFuture.completedFuture(response)
                  : follow(next, pushes);
            });
  }

  private boolean getsHeader(HttpRequest request) {
    return !Curfew.current().isOutside() && propagation.allows(CurfewClient.hostOf(request));
  }

  private static HttpClient withoutRedirects(HttpClient client) {
    HttpClient.Builder copy =
        HttpClient.newBuilder()
            .version(client.version())
            .sslContext(client.sslContext())
            .sslParameters(client.sslParameters());
    client.authenticator().ifPresent(copy::authenticator);
    client.connectTimeout().ifPresent(copy::connectTimeout);
    client.cookieHandler().ifPresent(copy::cookieHandler);
    client.executor().ifPresent(copy::executor);
    client.proxy().ifPresent(copy::proxy);
    return copy.build();
  }

  /**
   * One request of a chain. It shows the caller's handler only the response that ends the chain.
   */
  private final class Hop<T> implements BodyHandler<T> {
    final HttpRequest request;
    private final BodyHandler<T> handler;
    private final int number;
    private final @Nullable HttpResponse<T> previous;

    Hop(
        HttpRequest request,
        BodyHandler<T> handler,
        int number,
        @Nullable HttpResponse<T> previous) {
      this.request = request;
      this.handler = Objects.requireNonNull(handler, "handler");
      this.number = number;
      this.previous = previous;
    }

    @Override
    @SuppressWarnings("NullAway") // the body of an intermediate response is null, as in the JDK
    public HttpResponse.BodySubscriber<T> apply(HttpResponse.ResponseInfo head) {
      return target(head.statusCode(), head.headers()).isPresent()
          ? BodySubscribers.replacing(null)
          : handler.apply(head);
    }

    HttpResponse<T> chained(HttpResponse<T> response) {
      return previous == null ? response : new Redirected<>(response, Optional.of(previous));
    }

    @Nullable Hop<T> next(HttpResponse<T> response) {
      return target(response.statusCode(), response.headers())
          .map(
              uri ->
                  new Hop<>(requestTo(uri, response.statusCode()), handler, number + 1, response))
          .orElse(null);
    }

    private Optional<URI> target(int status, HttpHeaders headers) {
      if (!REDIRECTS.contains(status) || number >= MOST_REQUESTS) {
        return Optional.empty();
      }
      return headers
          .firstValue("Location")
          .map(request.uri()::resolve)
          .filter(
              uri ->
                  followRedirects() == Redirect.ALWAYS
                      || hasSameScheme(uri)
                      || "https".equalsIgnoreCase(uri.getScheme()));
    }

    private HttpRequest requestTo(URI uri, int status) {
      boolean sameOrigin =
          hasSameScheme(uri) && request.uri().getRawAuthority().equals(uri.getRawAuthority());
      HttpRequest.Builder next =
          HttpRequest.newBuilder(
                  request,
                  (name, value) ->
                      sameOrigin || !PRIVATE_HEADERS.contains(name.toLowerCase(Locale.ROOT)))
              .uri(uri);
      if (status == 303 || (status < 303 && request.method().equals("POST"))) {
        next.GET();
      }
      return next.build();
    }

    private boolean hasSameScheme(URI uri) {
      return request.uri().getScheme().equalsIgnoreCase(uri.getScheme());
    }
  }

  private record Redirected<T>(HttpResponse<T> last, Optional<HttpResponse<T>> previousResponse)
      implements HttpResponse<T> {
    @Override
    public int statusCode() {
      return last.statusCode();
    }

    @Override
    public HttpRequest request() {
      return last.request();
    }

    @Override
    public HttpHeaders headers() {
      return last.headers();
    }

    @Override
    public T body() {
      return last.body();
    }

    @Override
    public Optional<SSLSession> sslSession() {
      return last.sslSession();
    }

    @Override
    public URI uri() {
      return last.uri();
    }

    @Override
    public Version version() {
      return last.version();
    }

    @Override
    public String toString() {
      return last.toString();
    }
  }
}
