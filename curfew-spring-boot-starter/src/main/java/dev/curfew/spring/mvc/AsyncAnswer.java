package dev.curfew.spring.mvc;

import static java.util.Objects.requireNonNull;

import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.spring.CurfewDeferredResult;
import dev.curfew.spring.budgets.OwnTasks;
import dev.curfew.spring.internal.Causes;
import dev.curfew.spring.internal.Log;
import dev.curfew.spring.reactive.Publishers;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.AsyncRequestNotUsableException;
import org.springframework.web.context.request.async.AsyncWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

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
  private final @Nullable Object value;

  /** Whether the handler left any work of its scope running, which may give the result. */
  private final boolean producerIsSeen;

  private final WebAsyncManager manager;
  private final AsyncWebRequest webRequest;

  /** Taken by the first of a stop, a container's event and the dispatch of a result. */
  private final AtomicBoolean answering = new AtomicBoolean();

  private final CompletableFuture<Boolean> answered = new CompletableFuture<>();

  /**
   * Taken by a callable as it starts, and then only it can say that the work is over. A stop takes
   * it from one that has not started.
   */
  private final AtomicBoolean workTaken = new AtomicBoolean();

  private volatile @Nullable AsyncContext context;
  private volatile @Nullable DeferredResult<?> deferred;
  private volatile @Nullable Callable<?> callable;
  private volatile boolean futureEnded;
  private volatile boolean resumed;
  private volatile boolean connectionFailed;

  /** The thread that is running the application's timeout callbacks. */
  private volatile @Nullable Thread answerer;

  /** Used by the callable's thread. */
  private @Nullable Registration entered;

  /** Call it before Spring handles the value, so that these handlers come before Spring's. */
  AsyncAnswer(Exchange exchange, @Nullable Object value) {
    this.exchange = exchange;
    this.value = value;
    this.manager = WebAsyncUtils.getAsyncManager(exchange.request);
    this.webRequest = requireNonNull(manager.getAsyncWebRequest());
    RequestScope request = exchange.scope();
    this.producerIsSeen = request != null && request.adapter().hasOtherWork();
    if (exchange.route.budgeted() && exchange.enforces()) {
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

  /**
   * The value for Spring to handle. With Reactor on the class path, Spring cancels a future at a
   * timeout, and logs an error that follows. So it gets a stand-in, which only a timely result
   * completes. With no budget, a future that is not the request's own is left to Spring.
   */
  @Nullable Object valueForSpring() {
    RequestScope request = exchange.scope();
    if (request == null || !(Style.bodyOf(value) instanceof CompletionStage<?> stage)) {
      return request != null && exchange.route.budgeted()
          ? Publishers.workingFor(request.scope(), value)
          : value;
    }
    CompletableFuture<?> follower = OwnTasks.follower(stage);
    follower.whenComplete((result, error) -> futureEnded = !isCancellation(error));
    if (!exchange.route.isGuarded() && !OwnTasks.isOwnedBy(request.scope(), stage)) {
      return value;
    }
    CompletableFuture<@Nullable Object> standIn = new CompletableFuture<>();
    follower.whenComplete(
        (result, error) -> {
          if (hasStarted() ? !request.finish(error) : request.lost()) {
            request.drop(result);
          } else if (error == null) {
            standIn.complete(result);
          } else {
            standIn.completeExceptionally(error);
          }
        });
    return value instanceof ResponseEntity<?> entity
        ? ResponseEntity.status(entity.getStatusCode()).headers(entity.getHeaders()).body(standIn)
        : standIn;
  }

  private static boolean isCancellation(@Nullable Throwable error) {
    return Causes.find(error, CancellationException.class::isInstance) != null;
  }

  boolean connectionFailed() {
    return connectionFailed;
  }

  boolean isReactive() {
    return Style.isReactive(value);
  }

  /** What the request is waiting for, for the log. */
  String awaited() {
    Object body = requireNonNull(Style.bodyOf(value));
    if (body instanceof Task<?> task) {
      return "the task " + task.scope().name();
    }
    Class<?> type = body.getClass();
    return "its " + ClassUtils.getShortName(type.isHidden() ? type.getInterfaces()[0] : type);
  }

  boolean hasStarted() {
    return context != null;
  }

  /** Spring has set everything up, an emitter's callbacks included, so a stop can be answered. */
  void afterHandler() {
    RequestScope request = exchange.scope();
    if (request == null || !hasStarted()) {
      onContainerEvent();
    } else if (!request.won()) {
      request.scope().onStop(() -> onStop(request));
    }
  }

  /** The result is about to be written. If it is async in turn, that is left to Spring. */
  void resumed() {
    resumed = true;
    takeOver();
    RequestScope request = exchange.scope();
    if (request != null && !workTaken.get() && !request.lost()) {
      // This is news to the scope only if an executor refused the callable.
      request.finish(errorIn(manager.getConcurrentResult()));
    }
  }

  /**
   * Offers a result before it is set. One that is too late is counted, and stays its producer's.
   */
  private boolean refuses(@Nullable Object result) {
    RequestScope request = exchange.scope();
    if (request == null
        || !hasStarted()
        || answerer == Thread.currentThread()
        || request.finish(errorIn(result))) {
      return false;
    }
    exchange.support.lateResults().add(result);
    return true;
  }

  private static @Nullable Throwable errorIn(@Nullable Object result) {
    return result instanceof Throwable error ? error : null;
  }

  // A callable

  @Override
  public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
    if (resumed) {
      CallableExecutor.install(
          manager,
          job -> {
            restoreTimeout();
            return job;
          },
          () -> true);
    } else {
      callable = task;
      CallableExecutor.install(
          manager,
          job -> {
            start();
            return () -> runInScope(job);
          },
          this::springMayInterrupt);
    }
  }

  /** With no budget, what Spring would interrupt when a connection fails is still interrupted. */
  private boolean springMayInterrupt() {
    return !exchange.enforces()
        || !(exchange.route.isGuarded() || requireNonNull(exchange.scope()).lost());
  }

  /** The job is Spring's: it calls {@code preProcess}, the callable and {@code postProcess}. */
  private void runInScope(Runnable job) {
    RequestScope request = requireNonNull(exchange.scope());
    if (request.lost() || workTaken.getAndSet(true)) {
      job.run();
      return;
    }
    request
        .adapter()
        .workUntilLeft(
            leave -> {
              entered = leave;
              try {
                job.run();
              } finally {
                request.release(); // in case an interceptor failed, and postProcess was skipped
              }
              return true;
            });
  }

  @Override
  public <T> void preProcess(NativeWebRequest ignored, Callable<T> task) {
    if (task == callable && entered == null) {
      answer(requireNonNull(exchange.scope()));
      throw exchange.timeout();
    }
  }

  @Override
  public <T> void postProcess(NativeWebRequest ignored, Callable<T> task, @Nullable Object result) {
    if (task != callable || entered == null) {
      return;
    }
    RequestScope request = requireNonNull(exchange.scope());
    entered.close();
    exchange.unwatch();
    if (!request.finish(errorIn(result))) {
      request.drop(result);
      answer(request); // first, or the interrupted callable's own error could beat it
      throw exchange.timeout();
    }
  }

  @Override
  public <T> Object handleTimeout(NativeWebRequest ignored, Callable<T> task) {
    return answerer == Thread.currentThread() ? exchange.timeout() : RESULT_NONE;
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
    if (!request.finish(errorIn(result))) {
      request.drop(result);
      throw exchange.timeout();
    }
  }

  @Override
  public <T> boolean handleTimeout(NativeWebRequest ignored, DeferredResult<T> result) {
    if (answerer != Thread.currentThread()) {
      return true;
    }
    result.setErrorResult(exchange.timeout());
    return false;
  }

  // Starting and stopping

  /** On the container's thread, once async handling has begun and before any result can come. */
  private void start() {
    restoreTimeout();
    AsyncContext started = exchange.request.getAsyncContext();
    long timeout = started.getTimeout();
    exchange.adopt(timeout);
    if (exchange.enforces() && (exchange.route.budgeted() || timeout > 0)) {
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

  private void onStop(RequestScope request) {
    if (!request.lost()) {
      return;
    }
    try {
      answer(request);
      abandonValue(request);
    } finally {
      releaseWork();
    }
  }

  /**
   * The stop has reached all that the scope owns. A future is never cancelled, since other requests
   * may be waiting for it, so the scope can only say when it did not see the work end.
   */
  private void abandonValue(RequestScope request) {
    Object body = Style.bodyOf(value);
    CurfewScope scope = request.scope();
    if (callable != null) {
      if (!workTaken.getAndSet(true)) {
        if (body instanceof StreamingResponseBody && exchange.route.isGuarded()) {
          request.drop(body);
        }
        request.release();
      }
    } else if (body instanceof CompletionStage<?> stage) {
      if (!OwnTasks.isOwnedBy(scope, stage)) {
        // Asked last of all, since the future may follow from the scope's own tasks.
        scope.own(
            () -> {
              if (!futureEnded) {
                request
                    .adapter()
                    .unconfirmed("the handler's future is not Curfew's; its work may run on");
              }
            });
      }
    } else if (isReactive()) {
      request.adapter().unconfirmed("the handler's publisher was cancelled; its work may run on");
    } else if (!producerIsSeen) {
      request.adapter().unconfirmed("what was to give the handler's result is not Curfew's work");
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
      Log.LOGGER.log(Level.DEBUG, () -> "The container had finished with " + request.scope(), e);
    } finally {
      answerer = null;
      answered.complete(true);
    }
  }

  private void tellSpring() throws IOException {
    AsyncContext started = requireNonNull(context);
    AsyncListener spring = (AsyncListener) webRequest;
    // Spring alone would never learn that a silent client had gone, and would time the request out.
    // So that is where a Mono is cancelled, and where applications forget a DeferredResult. Only an
    // emitter expects an error, since its writes fail.
    if (exchange.stoppedByClient() && Style.bodyOf(value) instanceof ResponseBodyEmitter) {
      Throwable gone = new AsyncRequestNotUsableException("The client disconnected");
      spring.onError(new AsyncEvent(started, gone));
    } else {
      spring.onTimeout(new AsyncEvent(started));
    }
    // An interceptor may have ended the chain with no result, and no container's timer is left.
    DeferredResult<?> result = deferred;
    if (result != null) {
      if (!result.isSetOrExpired()) {
        result.setErrorResult(exchange.timeout());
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
