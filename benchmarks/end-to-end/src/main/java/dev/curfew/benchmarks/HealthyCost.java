package dev.curfew.benchmarks;

import dev.curfew.benchmarks.Answer.Kind;
import dev.curfew.benchmarks.service.Variant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * What a variant costs when nothing is wrong. In each round the variants take short turns with the
 * same arrivals, in a shuffled order, so that the machine's drift falls on all alike.
 */
record HealthyCost(List<Turn> turns) {
  private static final Duration TURN = Duration.ofMillis(250);

  record Turn(List<Answer> answers, Duration cpu) {
    double cpuMicros() {
      return cpu.toNanos() / 1e3 / answers.size();
    }

    double medianMillis() {
      return Answer.percentile(answers, 50).toNanos() / 1e6;
    }
  }

  /** A difference in percent, and half of its 95% interval. */
  record Added(double percent, double error) {
    @Override
    public String toString() {
      return "%+.1f%% ± %.1f".formatted(percent, error);
    }
  }

  static Map<Variant, HealthyCost> measure(Rig rig, List<Customers> variants, int rounds) {
    Map<Variant, HealthyCost> costs = new EnumMap<>(Variant.class);
    List<Customers> order = new ArrayList<>(variants);
    Random random = new Random(1);
    for (int round = 0; round < rounds; round++) {
      List<Visit> visits =
          new Arrivals(round).steady(Duration.ZERO, TURN, Scenario.USUAL_RATE).visits();
      Collections.shuffle(order, random);
      for (Customers customers : order) {
        rig.service.cpuLap();
        List<Answer> answers = customers.send(visits, System.nanoTime());
        costs
            .computeIfAbsent(customers.variant, _ -> new HealthyCost(new ArrayList<>()))
            .turns
            .add(new Turn(answers, rig.service.cpuLap()));
      }
    }
    return costs;
  }

  double percentGood() {
    List<Answer> answers = answers();
    return 100.0 * answers.stream().filter(a -> a.isInTimeAnd(Kind.WHOLE)).count() / answers.size();
  }

  Duration latency(double percentile) {
    return Answer.percentile(answers(), percentile);
  }

  double mean(ToDoubleFunction<Turn> figure) {
    return turns.stream().mapToDouble(figure).average().orElseThrow();
  }

  /** Compares each turn with the other variant's turn in the same round. */
  Added over(HealthyCost base, ToDoubleFunction<Turn> figure) {
    int rounds = turns.size();
    double mean = mean(figure) - base.mean(figure);
    double squares =
        IntStream.range(0, rounds)
            .mapToDouble(
                i -> figure.applyAsDouble(turns.get(i)) - figure.applyAsDouble(base.turns.get(i)))
            .map(difference -> Math.pow(difference - mean, 2))
            .sum();
    double standardError = Math.sqrt(squares / (rounds - 1) / rounds);
    return new Added(100 * mean / base.mean(figure), 100 * 2 * standardError / base.mean(figure));
  }

  private List<Answer> answers() {
    return turns.stream().flatMap(turn -> turn.answers.stream()).toList();
  }
}
