package dev.curfew.spring.mvc;

import static java.util.Objects.requireNonNull;

import dev.curfew.Curfew;
import dev.curfew.Registration;
import dev.curfew.Work;
import dev.curfew.http.DeadlineHeaders;
import dev.curfew.spring.CallerLeft;
import dev.curfew.spring.RequestStoppedException;
import dev.curfew.spring.RequestStoppedException.Write;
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
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.ResourceRegion;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.context.request.async.AsyncRequestTimeoutException;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.ServerResponse;

/**
 * One request that has a {@link Route}, from the call of its handler to its answer.
 *
 * <p>The container's thread works for the scope while the handler runs. What follows depends on the
 * handler's value:
 *
 * <ul>
 *   <li>A body is written through an {@link AnswerGate}, which leaves the scope before the thread
 *       can have to wait for the client.
 *   <li>A view comes back through {@link #render}, and is written in the same way.
 *   <li>An async value is handed to an {@link AsyncAnswer}, and comes back through {@link #resume}.
 * </ul>
 */
final class Exchange {
  /** Spring's own handling of a return value. */
  interface ValueWriter {
    void write(@Nullable Object value, NativeWebRequest to) throws Exception;
  }

  /** A view with its model. */
  interface ViewWriter {
    void write(HttpServletResponse to) throws Exception;
  }

  private static final String ATTRIBUTE = Exchange.class.getName();

  final WebSupport support;
  final Route route;
  final HttpServletRequest request;
  final WriteGate gate;
  private final HttpServletResponse response;
  private final DispatcherType dispatch;
  private final ClientConnection connection;

  private volatile @Nullable RequestScope scope;
  private volatile boolean clientGone;
  private volatile DisconnectWatcher.@Nullable Watch watch;
  private volatile @Nullable AsyncAnswer async;

  // Used only by the container's thread that calls the handler.
  private @Nullable Registration entered;
  private @Nullable GuardedResponse guard;
  private boolean returned;
  private boolean returnedInTime;
  private boolean awaitsView;

  /** Whether the handler's own answer is being sent, so that a stop no longer matters. */
  private boolean sending;

  Exchange(
      Route route, WebSupport support, HttpServletRequest request, HttpServletResponse response) {
    this.route = route;
    this.support = support;
    this.request = request;
    this.response = response;
    this.dispatch = request.getDispatcherType();
    this.connection = ClientConnection.of(request);
    this.gate = new WriteGate(this, response, connection);
  }

  static @Nullable Exchange of(HttpServletRequest request) {
    return request.getAttribute(ATTRIBUTE) instanceof Exchange exchange ? exchange : null;
  }

  /** The exchange whose handler is running, unless this is a forward or include from inside it. */
  static @Nullable Exchange running(NativeWebRequest webRequest) {
    HttpServletRequest request = webRequest.getNativeRequest(HttpServletRequest.class);
    Exchange exchange = request == null ? null : of(request);
    return exchange != null
            && exchange.dispatch == requireNonNull(request).getDispatcherType()
            && !exchange.returned
        ? exchange
        : null;
  }

  // The first dispatch

  @Nullable ModelAndView handle(HandlerAdapter adapter, Object handler) throws Exception {
    Exchange outer = dispatch == DispatcherType.FORWARD ? of(request) : null;
    request.setAttribute(ATTRIBUTE, this);
    try {
      return callHandler(adapter, handler);
    } catch (Throwable error) {
      if (async != null && requireNonNull(async).hasStarted()) {
        throw error;
      }
      async = null;
      Exception timeout = fail(error);
      if (timeout == null) {
        throw error;
      }
      return cutShort(timeout, response);
    } finally {
      AsyncAnswer started = async;
      if (started != null) {
        started.afterHandler();
      } else if (outer != null && !outer.returned) {
        request.setAttribute(ATTRIBUTE, outer);
      }
    }
  }

  private @Nullable ModelAndView callHandler(HandlerAdapter adapter, Object handler)
      throws Exception {
    Work<@Nullable ModelAndView, Exception> call =
        () -> adapter.handle(request, response, hooked(handler));
    ModelAndView view = route.opensScopeLate() ? call.run() : inScope(open(route.curfew()), call);
    if (!returned) {
      returned(null);
    }
    if (async == null) {
      RequestAttributes attributes = RequestContextHolder.getRequestAttributes();
      if (view != null && returnedInTime && !sending && attributes != null) {
        awaitsView = true;
        // In case the view is never rendered, as when an interceptor fails.
        attributes.registerDestructionCallback(
            ATTRIBUTE + dispatch, this::close, RequestAttributes.SCOPE_REQUEST);
      } else {
        startSending(null);
      }
    }
    return view;
  }

  /** The handler has returned this value, which Spring is about to handle. */
  void handleValue(
      @Nullable Object value, MethodParameter type, NativeWebRequest webRequest, ValueWriter spring)
      throws Exception {
    returned(value);
    AsyncAnswer started = async;
    if (started != null) {
      Object handed = started.valueForSpring();
      boolean streams = route.isGuarded() && Style.streams(value);
      gate.dropRefusedWrites(
          () -> spring.write(handed, streams ? guarded(webRequest) : webRequest));
      return;
    }
    if (!route.budgeted() || isReadyToSend(value, type) || requireNonNull(scope).lost()) {
      startSending(value);
      spring.write(value, webRequest);
    } else {
      returnedInTime = true;
      spring.write(value, new ServletWebRequest(request, gated(responseOf(webRequest))));
    }
  }

  /** The same request, with a response that refuses late work. */
  NativeWebRequest guarded(NativeWebRequest webRequest) {
    if (!route.isGuarded()) {
      return webRequest;
    }
    if (guard == null) {
      guard = new GuardedResponse(responseOf(webRequest), gate);
    }
    return new ServletWebRequest(request, guard);
  }

  private void returned(@Nullable Object value) {
    returned = true;
    if (Style.ofValue(value) != Style.BLOCKING) {
      async = new AsyncAnswer(this, value);
      // A reactive type's work begins when Spring subscribes to it, which is still to come.
      if (!route.budgeted() || !Style.isReactive(value)) {
        leave();
      }
      return;
    }
    unwatch();
  }

  /** A functional endpoint has no return value handler to tell of its result. */
  private Object hooked(Object handler) {
    if (!(handler instanceof HandlerFunction<?> function)) {
      return handler;
    }
    return (HandlerFunction<ServerResponse>)
        serverRequest -> {
          ServerResponse value = function.handle(serverRequest);
          returned(value);
          if (async == null) {
            startSending(value);
          }
          return value;
        };
  }

  // Writing a value or a view

  /**
   * Whether a value can hide no query. A download may open its source later, and must outlive the
   * budget.
   */
  private static boolean isReadyToSend(@Nullable Object value, MethodParameter type) {
    Object body = Style.bodyOf(value);
    if (body instanceof CharSequence) { // or else it is the name of a view
      return value instanceof HttpEntity
          || AnnotatedElementUtils.hasAnnotation(type.getContainingClass(), ResponseBody.class)
          || type.hasMethodAnnotation(ResponseBody.class);
    }
    return body instanceof byte[] || body instanceof Resource || body instanceof ResourceRegion;
  }

  private HttpServletResponse gated(HttpServletResponse plain) {
    return new GuardedResponse(
        plain, new AnswerGate(requireNonNull(scope), () -> startSending(null)));
  }

  /** Returns true, once, if the scope has been left open for the handler's view. */
  boolean takeView() {
    boolean awaited = awaitsView;
    awaitsView = false;
    return awaited;
  }

  /** No exception handler sees a view's errors, so a stop is answered here. */
  void render(HttpServletResponse plain, ViewWriter view) throws Exception {
    try {
      inScope(
          requireNonNull(scope),
          () -> {
            view.write(gated(plain));
            return true;
          });
      startSending(null);
    } catch (Throwable error) {
      Exception timeout = fail(error);
      if (timeout == null) {
        throw error;
      }
      if (plain.isCommitted()) {
        cutShort(timeout, plain);
      } else if (timeout instanceof RequestStoppedException own) {
        ProblemResolver.send(own, request, plain);
      } else {
        Throwable inner = requireNonNull(Timeouts.find(timeout));
        ProblemResolver.send(support.timeouts().inHandler(inner, write()), request, plain);
      }
    }
  }

  /** Ends the scope of a request whose view will not be rendered in it. */
  void close() {
    finish(null);
  }

  /**
   * Ends the scope before its answer goes out. If a stop has spoilt the answer, this drops the
   * value and throws the stop.
   */
  private void startSending(@Nullable Object unwritten) {
    if (!sending) {
      if (!finish(null) && !hasUnspoiltAnswer(requireNonNull(scope))) {
        requireNonNull(scope).drop(unwritten);
        throw timeout();
      }
      sending = true;
    }
  }

  /**
   * A deadline that no work has noticed leaves the handler's answer whole. It is then sent if the
   * handler returned in time, or if it committed a write, of which the client must learn.
   */
  private boolean hasUnspoiltAnswer(RequestScope stopped) {
    return !stopped.wasCancelled()
        && !gate.hasRefused()
        && !stopped.adapter().stopReachedWork()
        && (returnedInTime || write() == Write.COMMITTED);
  }

  // Async handling

  /**
   * Async handling has begun. Its timeout becomes the budget, or shortens the one that there is.
   *
   * @param timeout in milliseconds; zero or less for none
   */
  void adopt(long timeout) {
    RequestScope open = scope;
    if (open == null) {
      Curfew curfew = route.curfew();
      open(timeout > 0 ? curfew.withBudget(Duration.ofMillis(timeout)) : curfew);
    } else if (timeout > 0 && enforces()) {
      open.limit(Duration.ofMillis(timeout));
    }
  }

  /** The dispatch that writes an async result. */
  @Nullable ModelAndView resume(
      HandlerAdapter adapter, HttpServletRequest again, HttpServletResponse current, Object handler)
      throws Exception {
    AsyncAnswer started = async;
    if (started == null) {
      return adapter.handle(again, current, handler);
    }
    started.resumed();
    RequestScope open = scope;
    if (open != null && open.lost() && route.isGuarded()) {
      gate.awaitWrites();
      // Spring ends a reactive stream in good order at a timeout, as if it were whole.
      if (nobodyListens() || (route.budgeted() && started.isReactive())) {
        WebAsyncUtils.getAsyncManager(again).clearConcurrentResult();
        return cutShort(logged(timeout(), null), current);
      }
    }
    try {
      return adapter.handle(again, current, handler);
    } catch (Exception error) {
      if (error instanceof RequestStoppedException stop) {
        logged(stop, null);
      }
      if (route.budgeted() && Timeouts.find(error) != null) {
        return cutShort(error, current);
      }
      throw error;
    }
  }

  // The scope

  @Nullable RequestScope scope() {
    return scope;
  }

  boolean enforces() {
    return !support.runtime().isObserveOnly();
  }

  /** The one place where a request's scope is opened. Throws if the request may not start. */
  private RequestScope open(Curfew routeCurfew) {
    Curfew curfew = routeCurfew;
    Duration waited = Duration.ZERO;
    if (route.budgeted()) {
      curfew = support.admission().admit(request, curfew, route.longLived());
      curfew = DeadlineHeaders.shorten(curfew, callersTime());
      waited = dispatch == DispatcherType.REQUEST ? support.admission().waited(request) : waited;
    }
    RequestScope opened;
    try {
      opened = RequestScope.open(curfew, waited, support);
    } catch (RequestStoppedException refusal) {
      response.setHeader(HttpHeaders.RETRY_AFTER, "1");
      throw refusal;
    }
    scope = opened;
    if (route.callerMayStop()) {
      watch = support.watcher().watch(connection, this::onClientClosed);
    }
    return opened;
  }

  private Optional<Duration> callersTime() {
    if (!route.callerMayStop() || !support.settings().readDeadlineHeaders()) {
      return Optional.empty();
    }
    Duration floor = support.settings().minCallerBudget();
    return DeadlineHeaders.readAll(
            name ->
                request.getHeader(name) == null ? null : Collections.list(request.getHeaders(name)))
        .map(time -> time.compareTo(floor) < 0 ? floor : time);
  }

  private <T extends @Nullable Object> T inScope(RequestScope open, Work<T, Exception> work)
      throws Exception {
    return open.adapter()
        .workUntilLeft(
            thread -> {
              Registration upload =
                  route.budgeted() && !returned
                      ? connection.failReadOnStop(open.scope())
                      : () -> {};
              entered =
                  () -> {
                    try (upload) {
                      thread.close();
                    }
                  };
              try {
                return work.run();
              } finally {
                leave();
              }
            });
  }

  private void leave() {
    Registration thread = entered;
    entered = null;
    if (thread != null) {
      thread.close();
    }
  }

  /** Ends a request that does not go async. Returns false if a stop came first. */
  private boolean finish(@Nullable Throwable error) {
    returned = true;
    unwatch();
    leave();
    RequestScope open = scope;
    boolean inTime = open == null || open.finish(error);
    // A handler that started async processing by hand goes on using its response.
    if (guard != null && !(inTime && request.isAsyncStarted())) {
      gate.closeToOtherThreads(inTime);
    }
    return inTime;
  }

  /** Ends the scope with an error. Returns the timeout to answer with, or null if it was none. */
  private @Nullable Exception fail(Throwable error) {
    if (!sending && !finish(error)) {
      return logged(timeout(), error);
    }
    if (error instanceof RequestStoppedException refusal && scope == null) {
      return logged(refusal, null);
    }
    return route.budgeted() && error instanceof Exception inner && Timeouts.find(inner) != null
        ? inner
        : null;
  }

  // The client

  /** Stops the work if this request's caller may. It does not block. */
  void onClientGone() {
    RequestScope open = scope;
    if (open != null && route.callerMayStop() && enforces() && !open.won()) {
      clientGone = true;
      open.scope().cancel(CallerLeft.REASON);
    }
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

  /** A client that has its whole answer has not given up: the handler may be tidying up. */
  private void onClientClosed() {
    if (!gate.hasSentEverything()) {
      onClientGone();
    }
  }

  private boolean nobodyListens() {
    AsyncAnswer started = async;
    return stoppedByClient() || (started != null && started.connectionFailed());
  }

  // Answering a stop

  /** The stop, for exception handlers. With no budget it is Spring's own, and so is its status. */
  AsyncRequestTimeoutException timeout() {
    Timeouts timeouts = support.timeouts();
    return route.budgeted() || timeouts.hasOwnStatus()
        ? timeouts.inHandler(requireNonNull(scope).stop(), write())
        : new AsyncRequestTimeoutException();
  }

  /** What is known of the writes. Nothing is, of those that were made outside the scope. */
  Write write() {
    RequestScope open = scope;
    Write seen = open == null ? Write.UNKNOWN : Timeouts.writeOf(open.scope().report().tags());
    return seen == Write.NONE_SEEN && (sending || route.opensScopeLate()) ? Write.UNKNOWN : seen;
  }

  private Exception logged(AsyncRequestTimeoutException timeout, @Nullable Throwable ofTheWork) {
    AsyncAnswer started = async;
    if (timeout instanceof RequestStoppedException answer && !stoppedByClient()) {
      support
          .log()
          .add(
              request,
              answer,
              () ->
                  started != null ? started.awaited() : TimeoutLog.failedCall(request, ofTheWork));
    }
    return timeout;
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
        current.setStatus(Responses.CLIENT_CLOSED_REQUEST);
      }
      if (connection.abort()) {
        return null;
      }
    }
    // Spring would swallow a timeout that comes too late to tell. This reaches the container.
    throw committed ? new IOException("The response was cut short") : error;
  }

  private static HttpServletResponse responseOf(NativeWebRequest webRequest) {
    return requireNonNull(webRequest.getNativeResponse(HttpServletResponse.class));
  }
}
