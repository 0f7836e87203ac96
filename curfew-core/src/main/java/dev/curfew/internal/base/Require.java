package dev.curfew.internal.base;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks of arguments, with messages that say what to change. */
public final class Require {
  private Require() {}

  public static <T> T present(@Nullable T value, String name) {
    if (value == null) {
      throw new NullPointerException(name + " is null; pass a value");
    }
    return value;
  }

  public static String name(@Nullable String name) {
    if (name == null) {
      throw new NullPointerException("name is null; name it after the work, such as \"stock\"");
    }
    that(!name.isBlank(), "name is blank; name it after the work, such as \"stock\"");
    return name;
  }

  /** A length of time that makes no sense below zero, in nanoseconds. */
  public static long length(Duration duration, String name) {
    if (present(duration, name).isNegative()) {
      throw new IllegalArgumentException(name + " is " + duration + "; pass zero or more");
    }
    return Nanos.of(duration);
  }

  public static int atLeast(int least, int value, String name) {
    if (value < least) {
      throw new IllegalArgumentException(name + " is " + value + "; pass " + least + " or more");
    }
    return value;
  }

  public static double fraction(double value, String name) {
    that(value >= 0 && value <= 1, name + " is " + value + "; pass a fraction from 0 to 1");
    return value;
  }

  public static void that(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
