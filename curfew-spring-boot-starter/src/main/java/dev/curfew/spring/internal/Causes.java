package dev.curfew.spring.internal;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Searches an error and its causes. */
public final class Causes {
  /** A chain of causes can be a loop. */
  private static final int MAX_CAUSES = 32;

  private Causes() {}

  /** The outermost of an error and its causes that passes the test, or null. */
  public static @Nullable Throwable find(@Nullable Throwable error, Predicate<Throwable> test) {
    Throwable cause = error;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (test.test(cause)) {
        return cause;
      }
    }
    return null;
  }
}
