package dev.curfew.benchmarks;

import dev.curfew.benchmarks.Customers.Answer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What one server made of a load. An answer counts if its client had it within the budget. */
record Score(Scenario scenario, List<Visit> load, List<Answer> answers) {
  private static final double STEP = 0.25;
  private static final double SETTLING = 3;
  private static final double WINDOW = 2;

  @Override
  public String toString() {
    return IntStream.range(0, scenario.routes().size())
        .mapToObj(this::describe)
        .collect(Collectors.joining(" + "));
  }

  /** Such as "98% (91%, 1.25 s)": once settled, over the whole overload, and the time to settle. */
  private String describe(int route) {
    if (!scenario.routes().get(route).isOverloaded()) {
      long sent = load.stream().filter(visit -> visit.route() == route).count();
      return inTime(route, 0, Double.MAX_VALUE) + "/" + sent;
    }
    double settling = settling(route);
    return String.format(
        Locale.ROOT,
        "%.0f%% (%.0f%%, %s)",
        100 * share(route, Scenario.LEAD_IN + SETTLING, scenario.seconds()),
        100 * share(route, Scenario.LEAD_IN, scenario.seconds()),
        Double.isInfinite(settling) ? "never" : settling + " s");
  }

  /** The longest time from a change until every later two seconds have 90% of the ideal. */
  private double settling(int route) {
    double longest = 0;
    List<Double> changes = scenario.changes();
    for (int i = 0; i < changes.size(); i++) {
      double end = i + 1 < changes.size() ? changes.get(i + 1) : scenario.seconds();
      double from = end - WINDOW;
      if (share(route, from, end) < 0.9) {
        return Double.POSITIVE_INFINITY;
      }
      while (from > changes.get(i) && share(route, from - STEP, from - STEP + WINDOW) >= 0.9) {
        from -= STEP;
      }
      longest = Math.max(longest, from - changes.get(i));
    }
    return longest;
  }

  private double share(int route, double from, double to) {
    double ideal = 0;
    for (double t = from; t < to; t += STEP) {
      ideal += STEP * scenario.routes().get(route).ideal().applyAsDouble(t);
    }
    return inTime(route, from, to) / ideal;
  }

  private long inTime(int route, double from, double to) {
    double budget = scenario.routes().get(route).budgetMillis() / 1000.0;
    return answers.stream()
        .filter(answer -> answer.visit().route() == route)
        .filter(answer -> answer.at() - answer.visit().due() <= budget)
        .filter(answer -> answer.at() >= from && answer.at() < to)
        .count();
  }
}
