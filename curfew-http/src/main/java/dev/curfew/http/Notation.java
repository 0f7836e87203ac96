package dev.curfew.http;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The ways in which headers write a length of time. The JDK's number parsers do not serve: they
 * take signs and the digits of other scripts, and throw where a header must saturate.
 */
enum Notation {
  DECIMAL_SECONDS {
    @Override
    long parse(String text) {
      int point = text.indexOf('.');
      long seconds = digits(text, 0, point < 0 ? text.length() : point);
      if (point < 0 || seconds == MALFORMED) {
        return in(SECONDS, seconds);
      }
      if (digits(text, point + 1, text.length()) == MALFORMED) {
        return MALFORMED;
      }
      long fraction = 0;
      for (int i = point + 1; i <= point + 9; i++) {
        fraction = fraction * 10 + (i < text.length() ? text.charAt(i) - '0' : 0);
      }
      return Math.min(SECONDS.toNanos(seconds), LONGEST - fraction) + fraction;
    }

    @Override
    String format(long nanos) {
      long millis = millis(nanos);
      long fraction = millis % 1000;
      return millis / 1000 + (fraction < 10 ? ".00" : fraction < 100 ? ".0" : ".") + fraction;
    }
  },

  GRPC {
    @Override
    long parse(String text) {
      int digits = text.length() - 1;
      int unit = digits < 1 || digits > 8 ? -1 : GRPC_LETTERS.indexOf(text.charAt(digits));
      return unit < 0 ? MALFORMED : in(GRPC_UNITS.get(unit), digits(text, 0, digits));
    }

    @Override
    String format(long nanos) {
      int unit = 0; // the longest time of all has seven digits in hours
      while (GRPC_UNITS.get(unit).convert(nanos, NANOSECONDS) > 99_999_999) {
        unit++;
      }
      return GRPC_UNITS.get(unit).convert(nanos, NANOSECONDS) + "" + GRPC_LETTERS.charAt(unit);
    }
  },

  MILLIS,

  ENVOY_MILLIS {
    @Override
    long parse(String text) {
      long nanos = super.parse(text);
      return nanos == 0 ? UNLIMITED : nanos;
    }
  },

  CONNECT_MILLIS {
    @Override
    long parse(String text) {
      return text.length() > 10 ? MALFORMED : super.parse(text);
    }

    @Override
    String format(long nanos) {
      return Long.toString(Math.min(millis(nanos), 9_999_999_999L));
    }
  };

  static final long MALFORMED = -1;

  /** A well-formed value that sets no limit. */
  static final long UNLIMITED = -2;

  private static final long LONGEST = Long.MAX_VALUE;
  private static final String GRPC_LETTERS = "numSMH";
  private static final List<TimeUnit> GRPC_UNITS =
      List.of(NANOSECONDS, MICROSECONDS, MILLISECONDS, SECONDS, MINUTES, HOURS);

  /** Nanoseconds, {@link #MALFORMED} or {@link #UNLIMITED}, for text with no spaces around it. */
  long parse(String text) {
    return in(MILLISECONDS, digits(text, 0, text.length()));
  }

  /** The text for a positive time. */
  String format(long nanos) {
    return Long.toString(millis(nanos));
  }

  /** Saturates. */
  static long nanos(Duration time) {
    return NANOSECONDS.convert(time);
  }

  private static long millis(long nanos) {
    return Math.max(1, NANOSECONDS.toMillis(nanos));
  }

  private static long in(TimeUnit unit, long amount) {
    return amount == MALFORMED ? MALFORMED : unit.toNanos(amount);
  }

  /** One or more ASCII digits, as a number that saturates. */
  private static long digits(String text, int from, int to) {
    long number = from < to ? 0 : MALFORMED;
    for (int i = from; i < to; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return MALFORMED;
      }
      number = number > (LONGEST - digit) / 10 ? LONGEST : number * 10 + digit;
    }
    return number;
  }
}
