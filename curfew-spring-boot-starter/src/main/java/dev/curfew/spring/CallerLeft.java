package dev.curfew.spring;

import dev.curfew.CancelledException;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spring.internal.Causes;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether work failed because its request's client disconnected. That is no fault of the
 * dependency that the work was calling, so a circuit breaker or an error counter should ignore it.
 *
 * <p>On a thread that works for the request, it is true of whatever the work threw. On any other
 * thread, it is true of an error that has the stop among its causes, as a task's error does.
 */
public final class CallerLeft implements Predicate<Throwable> {
  /** The {@linkplain CancelledException#reason() reason} of a stop that a disconnect caused. */
  public static final String REASON = "its client disconnected";

  /** It has no state, so any instance will do. */
  public CallerLeft() {}

  @Override
  public boolean test(@Nullable Throwable error) {
    return isDisconnect(AdapterScope.current().stop())
        || Causes.find(error, CallerLeft::isDisconnect) != null;
  }

  private static boolean isDisconnect(@Nullable Throwable error) {
    return error instanceof CancelledException stop && stop.reason().equals(REASON);
  }
}
