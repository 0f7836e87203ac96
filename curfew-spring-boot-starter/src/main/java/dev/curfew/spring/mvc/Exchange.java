package dev.curfew.spring.mvc;

import static java.util.Objects.requireNonNull;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.http.DeadlineHeaders;
import dev.curfew.spring.container.ClientConnection;
import dev.curfew.spring.container.DisconnectWatcher;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpEntity;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * One budgeted request, from the call of its handler to its answer.
 *
 * <p>The container's thread works for the scope while the handler runs, and leaves it, and so has
 * no interrupt left, before the return value is written. An async value hands the request over to
 * an {@link AsyncAnswer}, and it comes back through {@link #resume}.
 */
final class Exchange {
  /** Spring's handling of a return value. */
  interface Handling {
    void run(NativeWebRequest request) throws Exception;
  }

  private static final String ATTRIBUTE = Exchange.class.getName();

  /** For access logs and metrics, as in nginx. No client reads it. */
  private static final int CLIENT_CLOSED_REQUEST = 499;

  final WebSupport support;
  final HttpServletRequest request;
  final WriteGate gate;
  private final HttpServletResponse response;
  private final Route route;
  private final DispatcherType dispatch;
  private final ClientConnection connection;
  private final boolean callerMayStop;

  private volatile @Nullable RequestScope scope;
  private volatile boolean clientGone;
  private volatile DisconnectWatcher.@Nullable Watch watch;

  // Used by the thread that calls the handler, until it returns.
  private @Nullable Registration entered;
  private @Nullable GuardedResponse guard;
  private boolean returned;

  private volatile @Nullable AsyncAnswer async;

  Exchange(
      Route route, WebSupport support, HttpServletRequest request, HttpServletResponse response) {
    this.route = route;
    this.support = support;
    this.request = request;
    this.response = response;
    this.dispatch = request.getDispatcherType();
    this.connection = ClientConnection.of(request);
    this.callerMayStop = route.callerMayStop(request);
    this.gate = new WriteGate(this, response, connection);
  }

  /** The exchange whose handler is running, unless this is a forward or include from inside it. */
  static @Nullable Exchange of(NativeWebRequest webRequest) {
    HttpServletRequest request = webRequest.getNativeRequest(HttpServletRequest.class);
    return request != null
            && request.getAttribute(ATTRIBUTE) instanceof Exchange exchange
            && exchange.dispatch == request.getDispatcherType()
            && !exchange.returned
        ? exchange
        : null;
  }

  @Nullable ModelAndView handle(HandlerAdapter adapter, Object handler) throws Exception {
    Object outer = dispatch == DispatcherType.FORWARD ? request.getAttribute(ATTRIBUTE) : null;
    request.setAttribute(ATTRIBUTE, this);
    try {
      // Spring has yet to start a task, so its scope can wait until its timeout is known.
      if (route.budgeted || route.style == Style.PRODUCER) {
        enter(open(route.curfew(request)).scope);
      }
      if (route.budgeted) {
        watch();
      }
      ModelAndView view = adapter.handle(request, response, hooked(handler));
      if (!returned) {
        returned(null);
      }
      return view;
    } catch (Throwable error) {
      if (async != null && requireNonNull(async).hasStarted()) {
        throw error;
      }
      async = null;
      if (!finish(error)) {
        return cutShort(requireNonNull(scope).stop(), response);
      }
      if (error instanceof Exception exception && ProblemResolver.isUnavailable(error)) {
        return cutShort(exception, response);
      }
      throw error;
    } finally {
      AsyncAnswer started = async;
      if (started != null) {
        started.afterHandler();
      } else if (outer != null) {
        request.setAttribute(ATTRIBUTE, outer);
      }
    }
  }

  /** The dispatch that writes an async result. */
  static @Nullable ModelAndView resume(
      HandlerAdapter adapter,
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler)
      throws Exception {
    if (!(request.getAttribute(ATTRIBUTE) instanceof Exchange exchange) || exchange.async == null) {
      return adapter.handle(request, response, handler);
    }
    requireNonNull(exchange.async).resumed();
    RequestScope scope = exchange.scope;
    if (scope != null && scope.lost()) {
      exchange.gate.awaitWrites();
      if (exchange.nobodyListens()) {
        WebAsyncUtils.getAsyncManager(request).clearConcurrentResult();
        return exchange.cutShort(scope.stop(), response);
      }
    }
    try {
      return adapter.handle(request, response, handler);
    } catch (Exception error) {
      if (ProblemResolver.isUnavailable(error)) {
        return exchange.cutShort(error, response);
      }
      throw error;
    }
  }

  /**
   * The handler has returned.
   *
   * @return true if the result is still to come, and {@link #startAsync} must follow
   * @throws RequestStoppedException if the value is too late
   */
  boolean returned(@Nullable Object value) {
    if (Style.ofValue(value) != Style.BLOCKING) {
      leave();
      return true;
    }
    // Not a Throwable, which a handler may return as a body.
    if (!finish(value instanceof Throwable ? null : value)) {
      throw requireNonNull(scope).stop();
    }
    return false;
  }

  void startAsync(@Nullable Object value, NativeWebRequest webRequest, Handling handling)
      throws Exception {
    prepareAsync(value);
    Object body = value instanceof HttpEntity<?> entity ? entity.getBody() : value;
    boolean streams = body instanceof StreamingResponseBody || body instanceof ResponseBodyEmitter;
    gate.dropRefusedWrites(() -> handling.run(streams ? guarded(webRequest) : webRequest));
  }

  /** The same request, with a response that refuses late work. */
  NativeWebRequest guarded(NativeWebRequest webRequest) {
    if (guard == null) {
      HttpServletResponse plain = webRequest.getNativeResponse(HttpServletResponse.class);
      guard = new GuardedResponse(requireNonNull(plain), gate);
    }
    return new ServletWebRequest(request, guard);
  }

  /**
   * Async handling has begun. Its timeout becomes the budget, or shortens the one that there is.
   *
   * @param timeout in milliseconds; zero or less for none
   */
  RequestScope adopt(long timeout) {
    RequestScope open = scope;
    if (open == null) {
      Curfew curfew = route.curfew(request);
      open = open(timeout > 0 ? curfew.withBudget(Duration.ofMillis(timeout)) : curfew);
    } else if (timeout > 0 && enforces()) {
      open.limit(timeout);
    }
    if (timeout > 0 && !route.budgeted) {
      watch();
    }
    return open;
  }

  @Nullable RequestScope scope() {
    return scope;
  }

  boolean enforces() {
    return !support.runtime().isObserveOnly();
  }

  /** Stops the work if this request's caller may. It does not block. Returns whether it may. */
  boolean onClientGone() {
    RequestScope open = scope;
    if (open == null || !callerMayStop || !enforces()) {
      return false;
    }
    if (!open.won()) {
      clientGone = true;
      open.scope.cancel("its client disconnected");
    }
    return true;
  }

  boolean stoppedByClient() {
    return clientGone && requireNonNull(scope).wasCancelled();
  }

  /** Must come before the container can read from the connection again. */
  void unwatch() {
    DisconnectWatcher.Watch current = watch;
    if (current != null) {
      current.close();
    }
  }

  private RequestScope open(Curfew curfew) {
    boolean shortens = callerMayStop && support.settings().readDeadlineHeaders();
    RequestScope opened =
        RequestScope.open(
            shortens ? DeadlineHeaders.shorten(curfew, callersTime()) : curfew, support);
    scope = opened;
    return opened;
  }

  private Optional<Duration> callersTime() {
    return DeadlineHeaders.readAll(
        name ->
            request.getHeader(name) == null ? null : Collections.list(request.getHeaders(name)));
  }

  private void watch() {
    if (callerMayStop) {
      watch = support.watcher().watch(connection, this::onClientClosed);
    }
  }

  /** A client that has its whole answer has not given up: the handler may be tidying up. */
  private void onClientClosed() {
    if (!gate.hasSentEverything()) {
      onClientGone();
    }
  }

  /** A functional endpoint has no return value handler to tell of its result. */
  private Object hooked(Object handler) {
    if (!(handler instanceof HandlerFunction<?> function)) {
      return handler;
    }
    return (HandlerFunction<ServerResponse>)
        serverRequest -> {
          ServerResponse value = function.handle(serverRequest);
          if (returned(value)) {
            prepareAsync(value);
          }
          return value;
        };
  }

  private void prepareAsync(@Nullable Object value) {
    async = new AsyncAnswer(this, value, route.budgeted);
  }

  private boolean nobodyListens() {
    AsyncAnswer started = async;
    return stoppedByClient() || (started != null && started.connectionFailed());
  }

  private void enter(CurfewScope opened) {
    Registration upload = connection.failReadOnStop(opened);
    Registration thread = opened.enter();
    entered =
        () -> {
          try (upload) {
            thread.close();
          }
        };
  }

  private void leave() {
    returned = true;
    if (entered != null) {
      entered.close();
      entered = null;
    }
  }

  /** Ends a request that does not go async. Returns false if a stop came first. */
  private boolean finish(@Nullable Object result) {
    unwatch();
    leave();
    RequestScope open = scope;
    boolean inTime = open == null || open.finish(result);
    // A handler that started async processing by hand goes on using its response.
    if (guard != null && !(inTime && request.isAsyncStarted())) {
      gate.closeToOtherThreads(inTime);
    }
    return inTime;
  }

  /** Throws the error for the exception handlers, or aborts if nobody can be told any more. */
  private @Nullable ModelAndView cutShort(Exception error, HttpServletResponse current)
      throws Exception {
    boolean committed = current.isCommitted();
    if (!committed) {
      Responses.startOver(current);
    }
    if (committed || nobodyListens()) {
      if (!committed) {
        current.setStatus(CLIENT_CLOSED_REQUEST);
      }
      if (connection.abort()) {
        return null;
      }
    }
    // Spring would swallow a timeout that comes too late to tell. This reaches the container.
    throw committed ? new IOException("The response was cut short") : error;
  }
}
