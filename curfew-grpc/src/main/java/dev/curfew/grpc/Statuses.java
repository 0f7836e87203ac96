package dev.curfew.grpc;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * Curfew's errors as statuses. The error is the status's cause, which stays in this process. A
 * description travels to the caller, so it has no names or tags.
 */
final class Statuses {
  private static final int MAX_CAUSES = 32;
  private static final Status TIMED_OUT = Status.DEADLINE_EXCEEDED.withDescription("out of time");
  private static final Status CANCELLED = Status.CANCELLED.withDescription("work was cancelled");
  private static final Status REJECTED = Status.RESOURCE_EXHAUSTED.withDescription("work refused");

  private Statuses() {}

  /** The status for the Curfew error among these causes, if there is one. */
  static @Nullable Status of(@Nullable Throwable error) {
    Throwable cause = error;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof DeadlineExceededException) {
        return TIMED_OUT.withCause(cause);
      } else if (cause instanceof CancelledException) {
        return CANCELLED.withCause(cause);
      } else if (Outcome.of(null, cause) instanceof Outcome.Rejected<?> rejected) {
        return REJECTED.withCause(rejected.error());
      }
    }
    return null;
  }
}
