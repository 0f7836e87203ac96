package dev.curfew.benchmarks;

import static dev.curfew.example.backend.Faults.BROWNOUT_ONE_IN;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Builds a load from a seed, so that every variant gets the same one. */
final class Arrivals {
  private final List<Visit> visits = new ArrayList<>();
  private final SplittableRandom random;

  Arrivals(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Whether a brownout stalls the calls about this order. */
  static boolean isUnlucky(int order) {
    return order % BROWNOUT_ONE_IN == 0;
  }

  /** No load of this many visits asks for a higher order. */
  static int highestOrder(int visits) {
    return (visits + 1) * BROWNOUT_ONE_IN;
  }

  /** Adds customers who wait for their answers, and come independently at this mean rate. */
  Arrivals steady(Duration from, Duration to, double perSecond) {
    for (Duration due : times(from, to, perSecond)) {
      add(due, random.nextInt(BROWNOUT_ONE_IN), false);
    }
    return this;
  }

  /**
   * The same, but one with an unlucky order hangs up and reloads, and so makes this many visits.
   */
  Arrivals impatient(Duration from, Duration to, double perSecond, int tries) {
    for (Duration due : times(from, to, perSecond)) {
      int luck = random.nextInt(BROWNOUT_ONE_IN);
      boolean unlucky = isUnlucky(luck);
      for (int i = 0; i < (unlucky ? tries : 1); i++) {
        Duration retry = due.plus(Customers.IMPATIENCE.multipliedBy(i));
        if (retry.compareTo(to) < 0) {
          add(retry, luck, unlucky);
        }
      }
    }
    return this;
  }

  List<Visit> visits() {
    return visits.stream().sorted(Comparator.comparing(Visit::due)).toList();
  }

  private void add(Duration due, int luck, boolean hangsUp) {
    visits.add(new Visit(due, highestOrder(visits.size()) + luck, hangsUp));
  }

  /** A Poisson process, given its count. */
  private List<Duration> times(Duration from, Duration to, double perSecond) {
    long count = Math.round(perSecond * to.minus(from).toMillis() / 1000);
    return random.longs(count, from.toNanos(), to.toNanos()).mapToObj(Duration::ofNanos).toList();
  }
}
