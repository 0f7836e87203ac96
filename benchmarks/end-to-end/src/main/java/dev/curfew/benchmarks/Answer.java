package dev.curfew.benchmarks;

import dev.curfew.benchmarks.service.Service;
import java.time.Duration;
import java.util.List;
import org.HdrHistogram.Histogram;

/**
 * What became of a visit.
 *
 * @param latency from when the visit was due, so that a stall in the sender hides nothing
 */
record Answer(Visit visit, Kind kind, Duration latency) {
  private static final Duration BUDGET = Service.LIMITS.pageBudget();

  /** From the worst to the best. */
  enum Kind {
    /** The customer hung up, or the connection failed. */
    NOTHING,
    ERROR,
    /** A page without its stock or its reviews. */
    DEGRADED,
    WHOLE
  }

  /** Whether it came within the page's budget, and is at least this good. */
  boolean isInTimeAnd(Kind wanted) {
    return kind.compareTo(wanted) >= 0 && latency.compareTo(BUDGET) <= 0;
  }

  /** A percentile of the latencies of the customers who waited, whatever they got. */
  static Duration percentile(List<Answer> answers, double percentile) {
    Histogram histogram = new Histogram(4);
    answers.stream()
        .filter(answer -> !answer.visit.hangsUp())
        .forEach(answer -> histogram.recordValue(answer.latency.toNanos()));
    return Duration.ofNanos(histogram.getValueAtPercentile(percentile));
  }
}
