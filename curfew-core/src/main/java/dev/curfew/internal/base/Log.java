package dev.curfew.internal.base;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@code dev.curfew} logger. An outage makes stragglers by the thousand, so it has a limit. */
public final class Log {
  private static final int PER_WINDOW = 20;
  private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** For the faults of Curfew's own threads and of plug-ins, which belong to no scope. */
  private static final Log SHARED = new Log(System::nanoTime);

  private final LongSupplier clock;

  // Guarded by this.
  private long windowStart;
  private int written;
  private long skipped;

  public Log(LongSupplier clock) {
    this.clock = clock;
    this.windowStart = clock.getAsLong();
  }

  public static void limited(Level level, Supplier<String> message, @Nullable Throwable error) {
    SHARED.write(level, message, error);
  }

  public static void always(Level level, Supplier<String> message) {
    try {
      Lazy.LOGGER.log(level, message.get());
    } catch (Throwable e) {
      // As in write.
    }
  }

  /** Keeps a user's text on one line, so that it cannot pass for another log entry. */
  public static String plain(String text) {
    StringBuilder result = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c) || c == '\u2028' || c == '\u2029') {
        result.append(String.format("\\u%04x", (int) c));
      } else {
        result.append(c);
      }
    }
    return result.toString();
  }

  /** Writes a message unless the window is full. Returns whether it did. */
  public boolean write(Level level, Supplier<String> message, @Nullable Throwable error) {
    try {
      long skippedBefore = Lazy.LOGGER.isLoggable(level) ? admit() : -1;
      if (skippedBefore < 0) {
        return false;
      }
      String note = skippedBefore == 0 ? "" : " (" + skippedBefore + " earlier messages left out)";
      Lazy.LOGGER.log(level, message.get() + note, error);
      return true;
    } catch (Throwable e) {
      return false; // there is nowhere left to tell, and the caller may have a task to answer
    }
  }

  /** The number of messages skipped since the last one written, or -1 to skip this one too. */
  private synchronized long admit() {
    long now = clock.getAsLong();
    if (now - windowStart >= WINDOW_NANOS) {
      windowStart = now;
      written = 0;
    }
    if (written == PER_WINDOW) {
      skipped++;
      return -1;
    }
    written++;
    long before = skipped;
    skipped = 0;
    return before;
  }

  /** Finding a logger starts the logging system, which the first call should not pay for. */
  private static final class Lazy {
    static final Logger LOGGER = System.getLogger("dev.curfew");
  }
}
