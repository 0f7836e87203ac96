package dev.curfew.spring.mvc;

import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import dev.curfew.spring.RequestStoppedException;
import dev.curfew.spring.RequestStoppedException.Write;
import dev.curfew.spring.internal.Causes;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Recognises a timeout or a refusal, and decides what its client is told. */
final class Timeouts {
  /** The tag that the JDBC adapter puts on the scope of a write, and on those around it. */
  private static final String LAST_COMMIT = "jdbc.lastCommit";

  private static final int SERVICE_UNAVAILABLE = 503;
  private static final int GATEWAY_TIMEOUT = 504;

  private final @Nullable Integer status;

  /** A status replaces both of the usual ones. */
  Timeouts(@Nullable Integer status) {
    this.status = status;
  }

  /** The request's stop, or any curfew's deadline or refusal, among an error's causes. */
  static @Nullable Throwable find(Throwable error) {
    return Causes.find(
        error,
        cause ->
            cause instanceof RequestStoppedException
                || cause instanceof DeadlineExceededException
                || (cause instanceof RejectedExecutionException
                    && Outcome.of(null, cause) instanceof Outcome.Rejected));
  }

  /** What a scope's tags say of its writes. */
  static Write writeOf(Map<String, String> tags) {
    return switch (tags.getOrDefault(LAST_COMMIT, "")) {
      case "committed" -> Write.COMMITTED;
      case "unknown" -> Write.UNKNOWN;
      default -> Write.NONE_SEEN;
    };
  }

  boolean hasOwnStatus() {
    return status != null;
  }

  /** Nothing of the handler has run, so the request is safe to send again, as a 503 invites. */
  RequestStoppedException beforeHandler(Throwable stop) {
    return new RequestStoppedException(
        status == null ? SERVICE_UNAVAILABLE : status, stop, Write.NONE_SEEN);
  }

  /** Never a 503 by default: clients and proxies repeat that, even for a POST. */
  RequestStoppedException inHandler(Throwable stop, Write write) {
    return new RequestStoppedException(status == null ? GATEWAY_TIMEOUT : status, stop, write);
  }
}
