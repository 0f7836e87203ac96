package dev.curfew.http;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.http.internal.InFlight;
import dev.curfew.http.internal.Ongoing;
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
 * and {@link StreamedBody} takes over from there.
 */
final class CurfewClient extends ForwardingClient {
  private final Propagation propagation;

  CurfewClient(HttpClient delegate, Propagation propagation) {
    super(delegate);
    this.propagation = propagation;
  }

  @Override
  public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler)
      throws IOException, InterruptedException {
    CurfewScope scope = Curfew.current();
    if (scope.isOutside()) {
      return delegate.send(request, handler);
    }
    Objects.requireNonNull(request, "request");
    BodyWatch<T> body = new BodyWatch<>(scope, handler);
    Sender sender = new Sender();
    return scope.cancellable(
        () -> body.stop(sender::cancel),
        sender::cancel,
        () -> {
          try (sender) {
            lookUpHost(request.uri());
            return delegate.send(withDeadline(request, scope), body);
          } catch (Throwable error) {
            body.abandon(error);
            throw error;
          }
        });
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler) {
    return Curfew.current().isOutside()
        ? delegate.sendAsync(request, handler)
        : sendAsync(request, handler, null);
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler, @Nullable PushPromiseHandler<T> pushes) {
    if (Curfew.current().isOutside()) {
      return delegate.sendAsync(request, handler, pushes);
    }
    Objects.requireNonNull(request, "request");
    Objects.requireNonNull(handler, "handler");
    return InFlight.ASYNC_CALL.callAsync(() -> start(request, handler, pushes));
  }

  private <T> CompletableFuture<HttpResponse<T>> start(
      HttpRequest request, BodyHandler<T> handler, @Nullable PushPromiseHandler<T> pushes) {
    CurfewScope scope = Curfew.current();
    BodyWatch<T> body = new BodyWatch<>(scope, handler);
    CompletableFuture<HttpResponse<T>> sent =
        delegate.sendAsync(
            withDeadline(request, scope), body, pushes == null ? null : watched(pushes, scope));
    Ongoing<HttpResponse<T>> call = new Ongoing<>(() -> body.stop(() -> sent.cancel(true)));
    sent.whenComplete(
        (response, error) -> {
          if (error == null) {
            call.complete(response);
          } else {
            body.abandon(error);
            call.completeExceptionally(error);
          }
        });
    return call;
  }

  private static <T> PushPromiseHandler<T> watched(
      PushPromiseHandler<T> pushes, CurfewScope scope) {
    return (request, promise, accept) ->
        pushes.applyPushPromise(
            request,
            promise,
            handler -> accept.apply(head -> StreamedBody.watch(scope, handler.apply(head))));
  }

  private HttpRequest withDeadline(HttpRequest request, CurfewScope scope) {
    Map<String, String> headers = new LinkedHashMap<>(4);
    propagation.write(
        scope,
        Objects.requireNonNullElse(request.uri().getHost(), ""),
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
