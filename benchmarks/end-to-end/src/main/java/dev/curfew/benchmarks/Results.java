package dev.curfew.benchmarks;

import dev.curfew.benchmarks.HealthyCost.Added;
import dev.curfew.benchmarks.HealthyCost.Turn;
import dev.curfew.benchmarks.service.Variant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** What a run measured, as Markdown. A filtered run has only some of the entries. */
record Results(Map<Variant, HealthyCost> healthy, Map<Scenario, Map<Variant, Score>> faults) {
  static final String FAULT_HEADING =
      """
      | Scenario | Variant | In time, of the ideal | p99 ms | Left running | Recovery ms |
      |---|---|---|---|---|---|""";

  private static final Set<Variant> LIBRARIES =
      EnumSet.range(Variant.OR_TIMEOUT, Variant.STRUCTURED_TASK_SCOPE);

  static String faultRow(Scenario scenario, Variant variant, Score score) {
    LeftRunning left = score.left();
    return "| %s | %s | %.1f%% (%,d of %,d) | %,d | %d / %d / %d | %s |"
        .formatted(
            scenario.title,
            variant.title(),
            score.percent(),
            score.good(),
            score.ideal(),
            score.p99().toMillis(),
            left.queries(),
            left.requests(),
            left.workers(),
            score.recoveryText());
  }

  /** Costs are against the first variant, which in a full run is stock Spring. */
  static String healthyTable(Map<Variant, HealthyCost> costs) {
    HealthyCost base = costs.values().iterator().next();
    StringBuilder table =
        new StringBuilder(
            """
            | Healthy | In time | p50 ms | Added | p99 ms | CPU µs a page | Added |
            |---|---|---|---|---|---|---|
            """);
    costs.forEach(
        (variant, cost) ->
            table.append(
                "| %s | %.1f%% | %.1f | %s | %.1f | %,.0f | %s |%n"
                    .formatted(
                        variant.title(),
                        cost.percentGood(),
                        cost.latency(50).toNanos() / 1e6,
                        cost == base ? "" : cost.over(base, Turn::medianMillis),
                        cost.latency(99).toNanos() / 1e6,
                        cost.mean(Turn::cpuMicros),
                        cost == base ? "" : cost.over(base, Turn::cpuMicros))));
    return table.toString();
  }

  /** A line for each of Curfew's targets that this run has the figures for. */
  List<String> targets() {
    List<String> lines = new ArrayList<>();
    faults.forEach((scenario, scores) -> addFaultTargets(lines, scenario, scores));
    addCostTarget(lines, "latency", Turn::medianMillis);
    addCostTarget(lines, "CPU", Turn::cpuMicros);
    return lines;
  }

  private static void addFaultTargets(
      List<String> lines, Scenario scenario, Map<Variant, Score> scores) {
    Score curfew = scores.get(Variant.CURFEW);
    if (curfew == null) {
      return;
    }
    String prefix = "%s: %.1f%%, for ".formatted(scenario.title, curfew.percent());
    lines.add(verdict(curfew.percent() >= 95, prefix + "95% of the ideal"));
    if (scores.keySet().containsAll(LIBRARIES)) {
      double best =
          LIBRARIES.stream().map(scores::get).mapToDouble(Score::percent).max().orElseThrow();
      if (best < 50) {
        String target = "twice the best library's %.1f%%".formatted(best);
        lines.add(verdict(curfew.percent() >= 2 * best, prefix + target));
      }
    }
    Score tuned = scores.get(Variant.HAND_TUNED);
    if (tuned != null) {
      String target = "the hand-tuned %.1f%%".formatted(tuned.percent());
      lines.add(verdict(curfew.good() >= tuned.good(), prefix + target));
    }
  }

  private void addCostTarget(List<String> lines, String name, ToDoubleFunction<Turn> figure) {
    HealthyCost curfew = healthy.get(Variant.CURFEW);
    for (Variant peer : List.of(Variant.OR_TIMEOUT, Variant.HAND_TUNED)) {
      HealthyCost base = healthy.get(peer);
      if (curfew != null && base != null) {
        Added added = curfew.over(base, figure);
        String text = "Healthy: %s %s against %s, for 3%%".formatted(name, added, peer.title());
        lines.add(verdict(added.percent() <= 3, text));
      }
    }
  }

  private static String verdict(boolean met, String text) {
    return (met ? "met     " : "MISSED  ") + text;
  }
}
