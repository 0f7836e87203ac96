package dev.curfew.internal.base;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Saturating arithmetic on times, which count nanoseconds from the making of their runtime. */
public final class Nanos {
  /** No deadline. Every real time, however far off, is less. */
  public static final long NEVER = Long.MAX_VALUE;

  /** A time that was not noted. */
  public static final long UNKNOWN = -1;

  private static final long FARTHEST = NEVER - 1;

  private Nanos() {}

  /** A length of time, with a negative one as zero and a huge one saturated. */
  public static long of(Duration duration) {
    return of(TimeUnit.NANOSECONDS.convert(duration), TimeUnit.NANOSECONDS);
  }

  public static long of(long amount, TimeUnit unit) {
    return Math.max(0, Math.min(unit.toNanos(amount), FARTHEST));
  }

  /** A length of time, or empty for {@link #NEVER}. */
  public static Optional<Duration> toDuration(long nanos) {
    return nanos == NEVER ? Optional.empty() : Optional.of(Duration.ofNanos(nanos));
  }

  /** Moves a time. The result is {@link #NEVER} only if an argument is. */
  public static long plus(long time, long shift) {
    if (time == NEVER || shift == NEVER) {
      return NEVER;
    }
    return shift > 0 && time > FARTHEST - shift ? FARTHEST : time + shift;
  }

  /** For messages: "250 ms", "1.5 s". */
  public static String format(long nanos) {
    boolean seconds = nanos >= 1_000_000_000;
    BigDecimal amount = BigDecimal.valueOf(nanos / 1000, seconds ? 6 : 3);
    return amount.stripTrailingZeros().toPlainString() + (seconds ? " s" : " ms");
  }
}
