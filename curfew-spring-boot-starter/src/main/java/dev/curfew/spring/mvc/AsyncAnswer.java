package dev.curfew.spring.mvc;

import static java.util.Objects.requireNonNull;

import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.spring.CurfewDeferredResult;
import dev.curfew.spring.RequestStoppedException;
import dev.curfew.spring.internal.Log;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.AsyncRequestNotUsableException;
import org.springframework.web.context.request.async.AsyncWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;

/**
 * Follows Spring's async handling of one request, and answers it when its scope stops.
 *
 * <p>A stop is passed to Spring as the event that the container would have sent, so that timeout
 * results, callbacks and interceptors work as they always have. The container's own timer is turned
 * off: Tomcat's ticks once a second.
 *
 * <p>No lock is held here. The container calls in under its own locks and Spring's, so those paths
 * must not wait for anything.
 */
final class AsyncAnswer
    implements CallableProcessingInterceptor, DeferredResultProcessingInterceptor {
  /** Not zero, which containers take as no limit, but MockMvc as "do not wait for the result". */
  private static final long NEVER_MILLIS = Duration.ofDays(3650).toMillis();

  /** The async timeout of Tomcat and Jetty if nobody sets one. */
  private static final long DEFAULT_MILLIS = 30_000;

  private final Exchange exchange;
  private final boolean budgeted;
  private final WebAsyncManager manager;
  private final AsyncWebRequest webRequest;
  private final @Nullable CompletionStage<?> stage;

  /** Taken by the first of a stop, a container's event and the dispatch of a result. */
  private final AtomicBoolean answering = new AtomicBoolean();

  private final CompletableFuture<Boolean> answered = new CompletableFuture<>();

  /** Taken by a callable as it starts, and then only it can say that the work is over. */
  private final AtomicBoolean workTaken = new AtomicBoolean();

  private volatile @Nullable AsyncContext context;
  private volatile @Nullable DeferredResult<?> deferred;
  private volatile @Nullable Callable<?> callable;
  private volatile boolean resumed;
  private volatile boolean connectionFailed;

  /** The thread that is running the application's timeout callbacks. */
  private volatile @Nullable Thread answerer;

  /** Used by the callable's thread. */
  private @Nullable Registration entered;

  /** Call it before Spring handles the value, so that these handlers come before Spring's. */
  AsyncAnswer(Exchange exchange, @Nullable Object value, boolean budgeted) {
    this.exchange = exchange;
    this.budgeted = budgeted;
    this.manager = WebAsyncUtils.getAsyncManager(exchange.request);
    this.webRequest = requireNonNull(manager.getAsyncWebRequest());
    this.stage = value instanceof CompletionStage<?> future ? future : null;
    if (budgeted && exchange.enforces()) {
      webRequest.setTimeout(0L); // replaces the default; a value's own timeout is set after this
    }
    manager.registerCallableInterceptor(AsyncAnswer.class, this);
    manager.registerDeferredResultInterceptor(AsyncAnswer.class, this);
    webRequest.addTimeoutHandler(this::onContainerEvent);
    webRequest.addErrorHandler(error -> onContainerError());
    webRequest.addCompletionHandler(exchange.gate::close);
    webRequest.addCompletionHandler(this::onContainerEvent);
    if (value instanceof CurfewDeferredResult<?> result) {
      result.refuseWhen(this::refuses);
    }
  }

  boolean connectionFailed() {
    return connectionFailed;
  }

  boolean hasStarted() {
    return context != null;
  }

  /** Spring has set everything up, an emitter's callbacks included, so a stop can be answered. */
  void afterHandler() {
    RequestScope request = exchange.scope();
    if (request == null || !hasStarted()) {
      onContainerEvent();
    } else if (!request.hasSucceeded()) {
      request.scope.onStop(() -> onStop(request));
    }
  }

  /** The result is about to be written. If it is async in turn, that is left to Spring. */
  void resumed() {
    resumed = true;
    takeOver();
    RequestScope request = exchange.scope();
    if (request != null && !workTaken.get() && !request.lost()) {
      request.finish(
          manager.getConcurrentResult()); // news only if an executor refused the callable
    }
  }

  /** Offers a result before it is set. Returns whether it is too late, and so was counted. */
  boolean refuses(@Nullable Object result) {
    RequestScope request = exchange.scope();
    return request != null
        && hasStarted()
        && answerer != Thread.currentThread()
        && !request.finish(result);
  }

  // A callable

  @Override
  public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
    if (resumed) {
      CallableExecutor.install(manager, this::restoreTimeout, false);
    } else {
      callable = task;
      CallableExecutor.install(manager, this::start, exchange.enforces());
    }
  }

  @Override
  public <T> void preProcess(NativeWebRequest ignored, Callable<T> task) {
    if (task != callable) {
      return;
    }
    RequestScope request = requireNonNull(exchange.scope());
    workTaken.set(true); // first, so that a stop either sees this or is seen here
    if (request.lost()) {
      request.release();
      answer(request);
      throw request.stop();
    }
    entered = request.scope.enter();
  }

  @Override
  public <T> void postProcess(NativeWebRequest ignored, Callable<T> task, @Nullable Object result) {
    if (task != callable || entered == null) {
      return;
    }
    entered.close();
    entered = null;
    RequestScope request = requireNonNull(exchange.scope());
    exchange.unwatch();
    if (!request.finish(result)) {
      answer(request); // first, or the interrupted callable's own error could beat it
      throw request.stop();
    }
  }

  @Override
  public <T> Object handleTimeout(NativeWebRequest ignored, Callable<T> task) {
    return answerer == Thread.currentThread() ? stop() : RESULT_NONE;
  }

  // A deferred result: also a future, an emitter or a reactive type

  @Override
  public <T> void preProcess(NativeWebRequest ignored, DeferredResult<T> result) {
    if (resumed) {
      restoreTimeout();
    } else {
      deferred = result;
      start();
    }
  }

  @Override
  public <T> void postProcess(
      NativeWebRequest ignored, DeferredResult<T> from, @Nullable Object result) {
    if (from != deferred || answerer == Thread.currentThread()) {
      return;
    }
    RequestScope request = requireNonNull(exchange.scope());
    exchange.unwatch();

    if (!request.finish(result)) {
      throw request.stop();
    }
  }

  @Override
  public <T> boolean handleTimeout(NativeWebRequest ignored, DeferredResult<T> result) {
    if (answerer != Thread.currentThread()) {
      return true;
    }
    result.setErrorResult(stop());
    return false;
  }

  // Starting and stopping

  /** On the container's thread, once async handling has begun and before any result can come. */
  private void start() {
    restoreTimeout();
    AsyncContext started = exchange.request.getAsyncContext();
    long timeout = started.getTimeout();
    exchange.adopt(timeout);
    if (exchange.enforces() && (budgeted || timeout > 0)) {
      started.setTimeout(NEVER_MILLIS);
    }
    context = started;
  }

  /** Jetty keeps a request's timeout for its next round of async handling. */
  private void restoreTimeout() {
    AsyncContext started = exchange.request.getAsyncContext();
    if (started.getTimeout() == NEVER_MILLIS) {
      started.setTimeout(DEFAULT_MILLIS);
    }
  }

  private RequestStoppedException stop() {
    return requireNonNull(exchange.scope()).stop();
  }

  private void onStop(RequestScope request) {
    if (!request.lost()) {
      return;
    }
    try {
      answer(request);
    } finally {
      releaseWork();
      if (stage != null) {
        cancel(stage.toCompletableFuture(), request.scope);
      }
    }
  }

  private void cancel(CompletableFuture<?> future, CurfewScope scope) {
    if (future.isDone()) {
      return;
    }
    if (!future.cancel(true)) {
      Registration running = scope.hold();
      future.whenComplete(
          (value, error) -> {
            exchange.support.lateResults().add(value);
            running.close();
          });
    } else if (!(future instanceof Task)) {
      scope.unconfirmed("the handler's future was cancelled; its work may run on");
    }
  }

  /** Answers the stop, or waits until another thread has. */
  private void answer(RequestScope request) {
    if (answering.getAndSet(true)) {
      answered.join();
      return;
    }
    answerer = Thread.currentThread();
    try {
      exchange.unwatch();
      exchange.gate.letThrough(this::tellSpring);
    } catch (IOException | IllegalStateException e) {
      Log.LOGGER.log(Level.DEBUG, () -> "The container had finished with " + request.scope, e);
    } finally {
      answerer = null;
      answered.complete(true);
    }
  }

  private void tellSpring() throws IOException {
    AsyncContext started = requireNonNull(context);
    AsyncListener spring = (AsyncListener) webRequest;
    if (exchange.stoppedByClient()) {
      Throwable gone = new AsyncRequestNotUsableException("The client disconnected");
      spring.onError(new AsyncEvent(started, gone));
    } else {
      spring.onTimeout(new AsyncEvent(started));
    }
    // An interceptor may have ended the chain with no result, and no container's timer is left.
    DeferredResult<?> result = deferred;
    if (result != null) {
      if (!result.isSetOrExpired()) {
        result.setErrorResult(stop());
      }
    } else if (!manager.hasConcurrentResult() && !resumed) {
      started.complete();
    }
  }

  private void onContainerError() {
    if (answerer != Thread.currentThread()) {
      connectionFailed = true;
      takeOver();
      exchange.onClientGone();
      releaseWork();
    }
  }

  /** The container has timed the request out, which happens in observe-only mode, or ended it. */
  private void onContainerEvent() {
    if (answerer != Thread.currentThread()) {
      takeOver();
      releaseWork();
    }
  }

  private void takeOver() {
    exchange.unwatch();
    if (!answering.getAndSet(true)) {
      answered.complete(true);
    }
  }

  /** With no stop before it this counts as success, which leaves the work to its deadline. */
  private void releaseWork() {
    RequestScope request = exchange.scope();
    if (request != null && !workTaken.get()) {
      request.release();
    }
  }
}
