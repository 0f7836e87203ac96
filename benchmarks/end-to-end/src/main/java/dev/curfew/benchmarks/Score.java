package dev.curfew.benchmarks;

import dev.curfew.benchmarks.Answer.Kind;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/**
 * How one variant did in one fault.
 *
 * @param good the visits of the period that got the best answer they could, in time
 * @param ideal how many could have: all that are scored, or as many as the database can serve
 * @param recovery from the fault's end to the last later visit that got no whole page in time
 */
record Score(long good, long ideal, Duration p99, Duration recovery, LeftRunning left) {
  /** A failure this near the load's end shows that the service had not recovered by then. */
  static final Duration LONGEST_RECOVERY = Scenario.AFTERMATH.minusMillis(500);

  static Score of(Scenario scenario, Duration period, List<Answer> answers, LeftRunning left) {
    List<Answer> during =
        answers.stream()
            .filter(answer -> answer.visit().due().compareTo(Scenario.LEAD_IN) >= 0)
            .filter(answer -> answer.visit().due().minus(period).compareTo(Scenario.LEAD_IN) < 0)
            .toList();
    long scored =
        during.stream().filter(a -> scenario.bestAnswer(a.visit(), period).isPresent()).count();
    long good =
        during.stream()
            .filter(a -> scenario.bestAnswer(a.visit(), period).filter(a::isInTimeAnd).isPresent())
            .count();
    long capacity = Math.round(Rig.CAPACITY * period.toMillis() / 1000);
    Duration recovery =
        answers.stream()
            .filter(answer -> !answer.isInTimeAnd(Kind.WHOLE))
            .map(answer -> answer.visit().due().minus(scenario.faultEnd(period)))
            .filter(Duration::isPositive)
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    return new Score(
        good, Math.min(scored, capacity), Answer.percentile(during, 99), recovery, left);
  }

  double percent() {
    return 100.0 * good / ideal;
  }

  String recoveryText() {
    return recovery.compareTo(LONGEST_RECOVERY) > 0
        ? "over %,d".formatted(LONGEST_RECOVERY.toMillis())
        : "%,d".formatted(recovery.toMillis());
  }
}
