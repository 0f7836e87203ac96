package dev.curfew.spring.mvc;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.spring.RequestStoppedException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A request's scope, which spans threads and callbacks. Its work is a future that {@link #finish}
 * completes, so the core alone decides between the result and a stop.
 */
final class RequestScope {
  final CurfewScope scope;
  private final Task<?> task;
  private final CompletableFuture<@Nullable Object> work;
  private final WebSupport support;

  private RequestScope(Task<?> task, CompletableFuture<@Nullable Object> work, WebSupport support) {
    this.scope = task.scope();
    this.task = task;
    this.work = work;
    this.support = support;
  }

  /**
   * Opens the scope, after waiting for its bulkhead if it has one.
   *
   * @throws RequestStoppedException if it was refused, or its time was spent before it began
   */
  static RequestScope open(Curfew curfew, WebSupport support) {
    CompletableFuture<@Nullable Object> work = new Uncancellable();
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    Task<?> task =
        curfew.<@Nullable Object>callAsync(
            () -> {
              started.complete(true);
              return work;
            });
    RequestScope request = new RequestScope(task, work, support);
    if (!started.isDone()) {

      CompletableFuture.anyOf(started, request.answered()).join();
    }
    if (!started.isDone()) {
      work.complete(null); // a stop may have overtaken the start on another thread
      throw request.stop();
    }
    return request;
  }

  /**
   * Offers the work's result, which may be a {@link Throwable}. Only the first offer is taken.
   *
   * @return false if a stop came first, so that the result must not be used
   */
  boolean finish(@Nullable Object result) {
    if (result instanceof Throwable error) {
      answered(); // Spring reports the failure, so the core need not
      work.completeExceptionally(error);
    } else {
      work.complete(result);
    }
    if (!task.isDone() && scope.report().outcome() == Verdict.PENDING) {
      answered().join(); // another thread is deciding: a rival result, or a start behind a bulkhead
    }
    if (!lost()) {
      return true;
    }
    support.lateResults().add(result);
    return false;
  }

  /** Says that no work is left that could give a result. It never waits. */
  void release() {
    work.complete(null);
  }

  /** Whether a stop came before the result. A later one reaches only the children. */
  boolean lost() {
    if (!scope.isStopped()) {
      return false;
    }
    Verdict verdict = scope.report().outcome();
    return verdict == Verdict.TIMED_OUT || verdict == Verdict.CANCELLED;
  }

  /** Whether the result came in time, so that the deadline no longer applies to the response. */
  boolean won() {
    return work.isDone() && !lost();
  }

  /** Whether a result is the outcome beyond doubt, so that no stop will need an answer. */
  boolean hasSucceeded() {
    return task.isDone() && !task.isCompletedExceptionally();
  }

  boolean wasCancelled() {
    return scope.isStopped() && scope.report().outcome() == Verdict.CANCELLED;
  }

  /** Stops the work after this long, unless its deadline comes first. */
  void limit(long millis) {
    task.orTimeout(millis, TimeUnit.MILLISECONDS);
  }

  /** The stop or refusal, for exception handlers. */
  RequestStoppedException stop() {
    return new RequestStoppedException(
        support.settings().timeoutStatus(), scope.report().error().orElseThrow());
  }

  /**
   * Made on demand: a stage captures the thread's context, which a quick request need not pay for.
   */
  private CompletableFuture<?> answered() {
    return task.handle((value, error) -> true);
  }

  /** Refusing the cancel keeps the scope open, and its end confirmed, until the work is over. */
  private static final class Uncancellable extends CompletableFuture<@Nullable Object> {
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      return false;
    }
  }
}
