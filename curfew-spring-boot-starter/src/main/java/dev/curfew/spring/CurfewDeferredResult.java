package dev.curfew.spring;

import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.async.DeferredResult;

/**
 * A {@link DeferredResult} that refuses a result from the very moment that its request is stopped,
 * and counts it in {@link LateResults}.
 *
 * <p>A plain one refuses results only once the timeout has been set in it, and tells nobody. So an
 * interrupted producer that reports its error at once can get in before its timeout callback, and
 * the request is then answered as a plain timeout, though {@code setResult} returned true.
 */
public class CurfewDeferredResult<T> extends DeferredResult<T> {
  private volatile Predicate<@Nullable Object> tooLate = result -> false;

  /** One that has the handler's budget. */
  public CurfewDeferredResult() {}

  /** One with a timeout of its own, which can only shorten the handler's budget. */
  public CurfewDeferredResult(Duration timeout) {
    super(millis(timeout));
  }

  @Override
  public boolean setResult(@Nullable T result) {
    return !tooLate.test(result) && super.setResult(result);
  }

  @Override
  public boolean setErrorResult(Object result) {
    return !tooLate.test(result) && super.setErrorResult(result);
  }

  /** Ties this to its request. The starter calls it when a handler returns this. */
  public final void refuseWhen(Predicate<@Nullable Object> tooLate) {
    this.tooLate = tooLate;
  }

  private static long millis(Duration timeout) {
    CurfewProperties.requirePositive(timeout, "timeout");
    return Math.max(1, timeout.toMillis()); // to Spring, zero means no limit
  }
}
