package dev.curfew.spring.mvc;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Verdict;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import dev.curfew.spring.RequestStoppedException;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * A request's scope, which spans threads and callbacks. The core alone decides between the result
 * and a stop. The scope does not end before {@link #finish} or {@link #release}, even after a stop.
 */
final class RequestScope {
  private final Operation operation;
  private final AdapterScope adapter;
  private final WebSupport support;

  private RequestScope(Operation operation, WebSupport support) {
    this.operation = operation;
    this.adapter = AdapterScope.of(operation.scope());
    this.support = support;
  }

  /**
   * Opens the scope, after waiting for its bulkhead if it has one.
   *
   * @param waited how much of the budget has been spent already
   * @throws RequestStoppedException if it was refused, or its time was spent before it began
   */
  static RequestScope open(Curfew curfew, Duration waited, WebSupport support) {
    RequestScope request;
    try {
      request = new RequestScope(Operation.open(curfew, waited), support);
    } catch (RejectedExecutionException refusal) {
      throw support.timeouts().beforeHandler(refusal);
    }
    if (!request.operation.started()) {
      request.release();
      throw support.timeouts().beforeHandler(request.stop());
    }
    return request;
  }

  CurfewScope scope() {
    return adapter.scope();
  }

  AdapterScope adapter() {
    return adapter;
  }

  /**
   * Says that the work has a result, or has failed with this error. Only the first call counts.
   *
   * @return false if a stop came first
   */
  boolean finish(@Nullable Throwable error) {
    return (error == null ? operation.succeed() : operation.fail(error)) || !lost();
  }

  /** Says that no work is left that could give a result. */
  void release() {
    operation.succeed();
  }

  /** Counts a value that came too late, and frees what it holds. */
  void drop(@Nullable Object value) {
    support.lateResults().add(value);
    if (Style.bodyOf(value) instanceof StreamingResponseBody) {
      // It has to be run, and that is work for the stop to end, unlike a discard action.
      adapter.work(
          () -> {
            DroppedValues.release(value);
            return true;
          });
    } else if (!(value instanceof Throwable)) {
      adapter.discard(value);
    }
  }

  /** Whether a stop came before the result. A later one reaches only the children. */
  boolean lost() {
    // Not isStopped(), which would count as the work having seen the stop.
    Verdict verdict = scope().report().outcome();
    return verdict == Verdict.TIMED_OUT || verdict == Verdict.CANCELLED;
  }

  /** Whether the result came in time, so that the deadline no longer applies to the response. */
  boolean won() {
    Verdict verdict = scope().report().outcome();
    return verdict == Verdict.SUCCESS || verdict == Verdict.FAILED;
  }

  boolean wasCancelled() {
    return scope().report().outcome() == Verdict.CANCELLED;
  }

  /** Stops the work after this long, unless its deadline comes first. */
  void limit(Duration time) {
    operation.limit(time);
  }

  /** The stop of a request that has {@link #lost}. */
  Throwable stop() {
    return scope().report().error().orElseThrow();
  }
}
