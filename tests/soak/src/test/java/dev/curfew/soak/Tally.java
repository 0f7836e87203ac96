package dev.curfew.soak;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts events by name. The names are a fixed set, so it does not grow with the run. */
final class Tally {
  /** Begins the name of a broken invariant. */
  static final String BROKEN = "BROKEN ";

  private static final int EXAMPLES_OF_EACH = 5;

  private final Map<String, Long> counts = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> examples = new ConcurrentHashMap<>();

  void add(String event) {
    add(event, 1);
  }

  void add(String event, long times) {
    counts.merge(event, times, Long::sum);
  }

  /** Counts a broken invariant, and prints the first few of its kind. */
  void broken(String what, Object example) {
    broken(what, example, null);
  }

  void broken(String what, Object example, Throwable error) {
    add(BROKEN + what);
    if (examples.computeIfAbsent(what, first -> new AtomicInteger()).getAndIncrement()
        < EXAMPLES_OF_EACH) {
      System.err.println(BROKEN + what + ": " + example);
      if (error != null) {
        error.printStackTrace();
      }
    }
  }

  SortedMap<String, Long> counts() {
    return new TreeMap<>(counts);
  }
}
