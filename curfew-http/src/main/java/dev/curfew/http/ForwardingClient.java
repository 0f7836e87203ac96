package dev.curfew.http;

import java.lang.reflect.InvocationTargetException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Everything of a client that has nothing to do with deadlines. */
abstract class ForwardingClient extends HttpClient {
  final HttpClient delegate;

  ForwardingClient(HttpClient delegate) {
    this.delegate = delegate;
  }

  /** The clients that this one sends through, which are shut down together. */
  List<HttpClient> clients() {
    return List.of(delegate);
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, HttpResponse.BodyHandler<T> handler) {
    return sendAsync(request, handler, null);
  }

  @Override
  public Optional<CookieHandler> cookieHandler() {
    return delegate.cookieHandler();
  }

  @Override
  public Optional<Duration> connectTimeout() {
    return delegate.connectTimeout();
  }

  @Override
  public Redirect followRedirects() {
    return delegate.followRedirects();
  }

  @Override
  public Optional<ProxySelector> proxy() {
    return delegate.proxy();
  }

  @Override
  public SSLContext sslContext() {
    return delegate.sslContext();
  }

  @Override
  public SSLParameters sslParameters() {
    return delegate.sslParameters();
  }

  @Override
  public Optional<Authenticator> authenticator() {
    return delegate.authenticator();
  }

  @Override
  public Version version() {
    return delegate.version();
  }

  @Override
  public Optional<Executor> executor() {
    return delegate.executor();
  }

  @Override
  public WebSocket.Builder newWebSocketBuilder() {
    return delegate.newWebSocketBuilder();
  }

  // These override methods that Java 21 added, which code compiled for 17 cannot name.

  public void shutdown() {
    clients().forEach(client -> sinceJava21(client, "shutdown"));
  }

  public void shutdownNow() {
    clients().forEach(client -> sinceJava21(client, "shutdownNow"));
  }

  public void close() {
    clients().forEach(client -> sinceJava21(client, "close"));
  }

  public boolean isTerminated() {
    return clients().stream()
        .allMatch(each -> Boolean.TRUE.equals(sinceJava21(each, "isTerminated")));
  }

  public boolean awaitTermination(Duration duration) throws InterruptedException {
    long start = System.nanoTime();
    for (HttpClient client : clients()) {
      Duration left = duration.minusNanos(System.nanoTime() - start);
      if (Boolean.FALSE.equals(sinceJava21(client, "awaitTermination", left))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return "CurfewHttp[" + delegate + "]";
  }

  /**
   * Before Java 21 a client has nothing to shut down, and this returns null. What the method throws
   * is passed on as it is, since each caller declares the same.
   */
  @SuppressWarnings("unchecked")
  private static <X extends Throwable> @Nullable Object sinceJava21(
      HttpClient client, String method, Duration... argument) throws X {
    Class<?>[] types = argument.length == 0 ? new Class<?>[0] : new Class<?>[] {Duration.class};
    try {
      return HttpClient.class.getMethod(method, types).invoke(client, (Object[]) argument);
    } catch (NoSuchMethodException e) {
      return null;
    } catch (InvocationTargetException e) {
      throw (X) e.getTargetException();
    } catch (IllegalAccessException e) {
      throw new LinkageError("HttpClient." + method + " is public", e);
    }
  }
}
