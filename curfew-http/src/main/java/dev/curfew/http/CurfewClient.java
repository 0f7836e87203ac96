package dev.curfew.http;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.PushPromiseHandler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's client under a curfew. The client's own cancel reaches a call until its headers are in,
 * and {@link WatchedResponse} takes over from there.
 */
final class CurfewClient extends ForwardingClient {
  /** Never interrupts, since the client's threads serve other calls and write to shared sockets. */
  private static final Curfew ASYNC_CALL = Curfew.inherit("http").withoutInterrupt();

  private final Propagation propagation;

  CurfewClient(HttpClient delegate, Propagation propagation) {
    super(delegate);
    this.propagation = propagation;
  }

  static String hostOf(HttpRequest request) {
    return Objects.requireNonNullElse(request.uri().getHost(), "");
  }

  /**
   * The cancel of {@code send} is an interrupt of its wait. Waiting for {@code sendAsync} would
   * need none, but would put the common pool between every response and its caller.
   */
  @Override
  public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler)
      throws IOException, InterruptedException {
    AdapterScope scope = AdapterScope.current();
    if (scope.isOutside()) {
      return delegate.send(request, handler);
    }
    Objects.requireNonNull(request, "request");
    WatchedResponse<T> response = new WatchedResponse<>(scope.scope(), handler).onStop(() -> {});
    try {
      return scope.callInterruptibly(
          () -> !response.bodyHasBegun(),
          () -> {
            lookUpHost(request.uri());
            return delegate.send(withDeadline(request, scope.scope()), response);
          });
    } catch (Throwable error) {
      response.abandon(error);
      throw error;
    }
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler, @Nullable PushPromiseHandler<T> pushes) {
    if (Curfew.current().isOutside()) {
      return delegate.sendAsync(request, handler, pushes);
    }
    Objects.requireNonNull(request, "request");
    Objects.requireNonNull(handler, "handler");
    return Operation.callAsync(ASYNC_CALL, () -> start(request, handler, pushes));
  }

  private <T> CompletableFuture<HttpResponse<T>> start(
      HttpRequest request, BodyHandler<T> handler, @Nullable PushPromiseHandler<T> pushes) {
    CurfewScope scope = Curfew.current();
    WatchedResponse<T> response = new WatchedResponse<>(scope, handler);
    CompletableFuture<HttpResponse<T>> sent;
    try {
      sent =
          delegate.sendAsync(
              withDeadline(request, scope),
              response,
              pushes == null ? null : watched(pushes, scope));
    } catch (RuntimeException | Error e) {
      response.abandon(e);
      throw e;
    }
    response.onStop(() -> sent.cancel(true));
    return sent.whenComplete(
        (value, error) -> {
          if (error != null) {
            response.abandon(error);
          }
        });
  }

  private static <T> PushPromiseHandler<T> watched(
      PushPromiseHandler<T> pushes, CurfewScope scope) {
    return (request, promise, accept) ->
        pushes.applyPushPromise(
            request,
            promise,
            handler ->
                accept.apply(
                    head -> new WatchedResponse<>(scope, handler).onStop(() -> {}).apply(head)));
  }

  private HttpRequest withDeadline(HttpRequest request, CurfewScope scope) {
    Map<String, String> headers = new LinkedHashMap<>(4);
    propagation.write(
        scope,
        hostOf(request),
        name -> request.headers().firstValue(name).orElse(null),
        headers::put);
    if (headers.isEmpty()) {
      return request;
    }
    HttpRequest.Builder copy = HttpRequest.newBuilder(request, (name, value) -> true);
    headers.forEach(copy::setHeader);
    return copy.build();
  }

  /**
   * {@code send} looks the host up and writes the request on this thread before anything can cancel
   * it. Looking it up first leaves the answer in the JVM's cache, so a call that expires during a
   * slow lookup is not sent. Behind a proxy the name is not ours to look up.
   */
  private void lookUpHost(URI uri) {
    if (delegate.proxy().isPresent()) {
      return;
    }
    ProxySelector proxies = ProxySelector.getDefault();
    if (proxies == null || List.of(Proxy.NO_PROXY).equals(proxies.select(uri))) {
      try {
        InetAddress.getAllByName(uri.getHost());
      } catch (UnknownHostException e) {
        // The failure is cached too, and the client reports it in its own way.
      }
    }
  }
}
