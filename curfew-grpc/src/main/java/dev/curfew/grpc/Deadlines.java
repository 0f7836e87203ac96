package dev.curfew.grpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.curfew.Curfew;
import dev.curfew.http.DeadlineHeader;
import dev.curfew.http.DeadlineHeaders;
import dev.curfew.spi.AdapterScope;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Carries a deadline from a scope to a call, and from a call to a curfew. */
final class Deadlines {
  private Deadlines() {}

  /**
   * The options with the scope's deadline, if that is earlier than their own.
   *
   * <p>gRPC enforces it at both ends, so it cannot be put off once the stop has come. A call that
   * clean-up makes just before the deadline therefore gets the clean-up's time from the start.
   */
  static CallOptions shorten(CallOptions options, AdapterScope scope) {
    Duration left = scope.timeLeft().orElse(null);
    if (left == null) {
      return options;
    }
    Duration cleanUpTime = scope.scope().runtime().cleanUpTime();
    if (left.compareTo(cleanUpTime) < 0
        && scope.stop() == null
        && scope.markCleanUp().getAsBoolean()) {
      left = left.plus(cleanUpTime);
    }
    return shorten(options, Deadline.after(left.toNanos(), NANOSECONDS));
  }

  /** Leaves out {@code grpc-timeout}: the context has it, less the wait in the server's queue. */
  static Map<String, Metadata.Key<String>> keysOf(Set<DeadlineHeader> headers) {
    return headers.stream()
        .filter(header -> header != DeadlineHeader.GRPC)
        .map(header -> Metadata.Key.of(header.headerName(), Metadata.ASCII_STRING_MARSHALLER))
        .collect(toUnmodifiableMap(Metadata.Key::name, key -> key));
  }

  /** Compares what remains, since gRPC refuses to compare deadlines from different clocks. */
  static CallOptions shorten(CallOptions options, @Nullable Deadline deadline) {
    Deadline own = options.getDeadline();
    return deadline == null
            || (own != null
                && own.timeRemaining(NANOSECONDS) <= deadline.timeRemaining(NANOSECONDS))
        ? options
        : options.withDeadline(deadline);
  }

  /** The curfew with the current call's time as its budget, if that is shorter than its own. */
  static Curfew shorten(Curfew local, Metadata headers, Map<String, Metadata.Key<String>> keys) {
    Curfew told =
        DeadlineHeaders.shorten(local, DeadlineHeaders.readAll(n -> values(headers, keys.get(n))));
    return DeadlineHeaders.shorten(
        told,
        Optional.ofNullable(Context.current().getDeadline())
            .map(deadline -> Duration.ofNanos(Math.max(0, deadline.timeRemaining(NANOSECONDS)))));
  }

  private static @Nullable Iterable<String> values(
      Metadata headers, Metadata.@Nullable Key<String> key) {
    return key == null ? null : headers.getAll(key);
  }
}
