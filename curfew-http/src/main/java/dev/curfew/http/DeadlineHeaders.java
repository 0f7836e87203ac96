package dev.curfew.http;

import dev.curfew.Curfew;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads how much time a caller has given, from every {@link DeadlineHeader} that is addressed to a
 * service. {@link Propagation} writes them.
 *
 * <p>The earliest value wins. Spaces around a value are ignored, and a huge value saturates. A
 * malformed one is ignored and counted. Zero means that the time is spent, except from Envoy, where
 * it means no limit.
 */
public final class DeadlineHeaders {
  private static final DeadlineHeader[] READ =
      Arrays.stream(DeadlineHeader.values())
          .filter(header -> header != DeadlineHeader.ENVOY_UPSTREAM)
          .toArray(DeadlineHeader[]::new);

  private static final LongAdder MALFORMED = new LongAdder();

  private DeadlineHeaders() {}

  /**
   * The caller's time, or empty if it set no limit.
   *
   * @param lookup given a name in lower case, finds that header in any case and returns its value
   *     or null, as a servlet request's {@code getHeader} does
   */
  public static Optional<Duration> read(Function<String, @Nullable String> lookup) {
    long earliest = Notation.UNLIMITED;
    for (DeadlineHeader header : READ) {
      String value = lookup.apply(header.lowerCaseName);
      earliest = value == null ? earliest : earlier(earliest, header, value);
    }
    return asTime(earliest);
  }

  /** Like {@link #read(Function)}, from a map whose keys are in any letter case. */
  public static Optional<Duration> read(Map<String, ? extends List<String>> headers) {
    long earliest = Notation.UNLIMITED;
    for (Map.Entry<String, ? extends List<String>> entry : headers.entrySet()) {
      for (DeadlineHeader header : READ) {
        if (header.lowerCaseName.equalsIgnoreCase(entry.getKey())) {
          earliest = earliest(earliest, header, entry.getValue());
        }
      }
    }
    return asTime(earliest);
  }

  /** Like {@link #read(Function)}, for a lookup that gives every value of a repeated header. */
  public static Optional<Duration> readAll(Function<String, @Nullable Iterable<String>> lookup) {
    long earliest = Notation.UNLIMITED;
    for (DeadlineHeader header : READ) {
      Iterable<String> values = lookup.apply(header.lowerCaseName);
      earliest = values == null ? earliest : earliest(earliest, header, values);
    }
    return asTime(earliest);
  }

  /**
   * The curfew to run a request under: the local one, with the caller's time as its budget if that
   * is shorter. If the caller's time is spent, the curfew will not start its work.
   *
   * @param callersTime what one of the {@code read} methods returned
   */
  public static Curfew shorten(Curfew local, Optional<Duration> callersTime) {
    return callersTime
        .filter(time -> local.budget().map(own -> time.compareTo(own) < 0).orElse(true))
        .map(local::withBudget)
        .orElse(local);
  }

  /** How many malformed values have been read and ignored since this class was loaded. */
  public static long malformedCount() {
    return MALFORMED.sum();
  }

  private static long earliest(long soFar, DeadlineHeader header, Iterable<String> values) {
    long earliest = soFar;
    for (String value : values) {
      earliest = earlier(earliest, header, value);
    }
    return earliest;
  }

  private static long earlier(long soFar, DeadlineHeader header, String value) {
    long nanos = header.notation.parse(value.strip());
    if (nanos == Notation.MALFORMED) {
      MALFORMED.increment();
    }
    return nanos >= 0 && (soFar < 0 || nanos < soFar) ? nanos : soFar;
  }

  private static Optional<Duration> asTime(long nanos) {
    return nanos < 0 ? Optional.empty() : Optional.of(Duration.ofNanos(nanos));
  }
}
