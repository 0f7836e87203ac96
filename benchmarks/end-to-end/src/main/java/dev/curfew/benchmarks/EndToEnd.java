package dev.curfew.benchmarks;

import dev.curfew.benchmarks.service.Variant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/**
 * Takes each {@link Variant} of the order page through each {@link Scenario}, on Tomcat and
 * PostgreSQL. This process is the load and the witnesses; the service is another.
 */
public final class EndToEnd {
  private EndToEnd() {}

  /** Prints the tables and the targets, and draws the chart. Only a full run draws it in docs. */
  public static void main(String[] args) throws Exception {
    Options options;
    try {
      options = Options.parse(args);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + Options.USAGE);
      System.exit(2);
      return;
    }
    Results results;
    try (Rig rig = new Rig(highestOrder(options))) {
      results = new Results(warmUpAndMeasureCost(rig, options), measureFaults(rig, options));
    }
    IO.println();
    results.targets().forEach(IO::println);
    if (!results.faults().isEmpty()) {
      String folder = options.equals(Options.FULL) ? "docs" : "benchmarks/end-to-end/target";
      Path chart = Path.of(folder, "end-to-end.svg");
      IO.println("\nChart: " + Files.writeString(chart, Chart.draw(results.faults())));
    }
  }

  private static int highestOrder(Options options) {
    Duration period = Duration.ofSeconds(options.seconds());
    return Arrivals.highestOrder(Scenario.OVERLOAD.load(period).size());
  }

  private static Map<Variant, HealthyCost> warmUpAndMeasureCost(Rig rig, Options options)
      throws IOException {
    List<Customers> variants =
        options.variants().stream().map(variant -> rig.open(variant, Scenario.HEALTHY)).toList();
    Duration warmUp = Duration.ofSeconds(2L * options.seconds() * variants.size());
    IO.println("Warming up for " + warmUp.toSeconds() + " s.\n");
    WarmUp.run(rig, variants, warmUp);
    Map<Variant, HealthyCost> costs = Map.of();
    if (options.scenarios().contains(Scenario.HEALTHY)) {
      HealthyCost.measure(rig, variants, options.seconds()); // to settle at the usual rate
      costs = HealthyCost.measure(rig, variants, 12 * options.seconds());
      IO.println(Results.healthyTable(costs));
    }
    for (Customers customers : variants) {
      customers.close();
    }
    rig.reset();
    return costs;
  }

  private static Map<Scenario, Map<Variant, Score>> measureFaults(Rig rig, Options options)
      throws IOException, InterruptedException, ExecutionException {
    Map<Scenario, Map<Variant, Score>> faults = new EnumMap<>(Scenario.class);
    for (Scenario scenario : options.scenarios()) {
      if (scenario == Scenario.HEALTHY) {
        continue;
      }
      if (faults.isEmpty()) {
        IO.println(Results.FAULT_HEADING);
      }
      Map<Variant, Score> scores = new EnumMap<>(Variant.class);
      for (Variant variant : options.variants()) {
        Score score = Trial.run(rig, scenario, variant, Duration.ofSeconds(options.seconds()));
        scores.put(variant, score);
        IO.println(Results.faultRow(scenario, variant, score));
      }
      faults.put(scenario, scores);
    }
    return faults;
  }
}
