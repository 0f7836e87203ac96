package dev.curfew.benchmarks;

import java.time.Duration;
import java.util.List;

/**
 * Work for customers who have left, as seen by witnesses that know nothing of the variant.
 *
 * @param queries in PostgreSQL's {@code pg_stat_activity}
 * @param requests open at the catalog server
 * @param workers threads of the service that are inside a call to either
 */
record LeftRunning(long queries, long requests, long workers) {
  static final LeftRunning NONE = new LeftRunning(0, 0, 0);

  /** The time that a stop is given to take effect. */
  static final Duration ALLOWANCE = Duration.ofMillis(50);

  static LeftRunning now(Rig rig, Customers customers) {
    long cutOff = System.nanoTime() - ALLOWANCE.toNanos();
    return new LeftRunning(
        count(rig.runningQueries(), customers, cutOff),
        count(rig.catalog.openRequests(), customers, cutOff),
        count(rig.service.busyWorkers(), customers, cutOff));
  }

  /** Each witness's higher count. */
  LeftRunning max(LeftRunning other) {
    return new LeftRunning(
        Math.max(queries, other.queries),
        Math.max(requests, other.requests),
        Math.max(workers, other.workers));
  }

  /** One piece of work can show at two witnesses, so their counts do not add up. */
  long highest() {
    return Math.max(queries, Math.max(requests, workers));
  }

  private static long count(List<Integer> orders, Customers customers, long cutOff) {
    return orders.stream().filter(order -> customers.hadLeft(order, cutOff)).count();
  }
}
