package dev.curfew.grpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.http.DeadlineHeader;
import dev.curfew.http.DeadlineHeaders;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries a deadline from a scope to a call, and from a call to a curfew. */
final class Deadlines {
  /**
   * Without {@code grpc-timeout}: the context has it, less the time spent in the server's queue.
   */
  private static final Map<String, Metadata.Key<String>> KEYS =
      Arrays.stream(DeadlineHeader.values())
          .filter(header -> header != DeadlineHeader.GRPC)
          .map(header -> Metadata.Key.of(header.headerName(), Metadata.ASCII_STRING_MARSHALLER))
          .collect(toUnmodifiableMap(Metadata.Key::name, key -> key));

  private Deadlines() {}

  /** The options with the scope's deadline, if that is earlier than their own. */
  static CallOptions shorten(CallOptions options, CurfewScope scope) {
    return shorten(
        options,
        scope.remaining().map(left -> Deadline.after(left.toNanos(), NANOSECONDS)).orElse(null));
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
  static Curfew shorten(Curfew local, Metadata headers) {
    Curfew told = DeadlineHeaders.shorten(local, DeadlineHeaders.readAll(n -> values(headers, n)));
    return DeadlineHeaders.shorten(
        told,
        Optional.ofNullable(Context.current().getDeadline())
            .map(deadline -> Duration.ofNanos(Math.max(0, deadline.timeRemaining(NANOSECONDS)))));
  }

  private static @Nullable Iterable<String> values(Metadata headers, String name) {
    Metadata.Key<String> key = KEYS.get(name);
    return key == null ? null : headers.getAll(key);
  }
}
