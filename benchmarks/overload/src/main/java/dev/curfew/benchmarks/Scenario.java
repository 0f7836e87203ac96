package dev.curfew.benchmarks;

import static dev.curfew.benchmarks.Route.Kind.CPU;
import static dev.curfew.benchmarks.Route.Kind.POOL;
import static dev.curfew.benchmarks.Route.Kind.SLEEP;
import static dev.curfew.benchmarks.Route.fixed;
import static dev.curfew.benchmarks.Route.logNormal;
import static dev.curfew.benchmarks.Route.overloaded;
import static dev.curfew.benchmarks.Route.steady;

import java.util.List;

/**
 * A service and its load.
 *
 * @param sized the bulkhead that someone who knew the scenario would give each overloaded route
 * @param changes the seconds at which the load or the capacity changes
 */
record Scenario(int workers, int sized, double seconds, List<Double> changes, List<Route> routes) {
  /** The healthy seconds before the overload. */
  static final double LEAD_IN = 1.5;

  /** When the server's process is frozen in the scenario {@code pause}, and for how long. */
  static final double PAUSE_AT = 3;

  static final double PAUSE = 0.7;

  /** A name is that of a healthy case, or that of an overload and its multiple: {@code pool@3}. */
  static Scenario named(String name) {
    int at = name.indexOf('@');
    return at < 0
        ? healthy(name)
        : overload(name.substring(0, at), Double.parseDouble(name.substring(at + 1)));
  }

  private static Scenario overload(String name, double load) {
    int cores = Runtime.getRuntime().availableProcessors();
    return switch (name) {
      case "workers" -> of(4, 3, overloaded(SLEEP, 500, fixed(100), 40, load));
      case "pool" -> of(200, 8, overloaded(POOL, 500, fixed(100), 40, load).withSlots(t -> 4));
      case "cpu" -> of(200, 2 * cores, overloaded(CPU, 500, fixed(50), 20 * cores, load));
      case "mixed" ->
          of(
              8,
              7,
              overloaded(SLEEP, 1000, fixed(200), 39.8, load),
              steady(SLEEP, 200, fixed(1), 40));
      case "halving" ->
          new Scenario(
              200,
              8,
              LEAD_IN + 12,
              List.of(LEAD_IN, LEAD_IN + 4, LEAD_IN + 8),
              List.of(
                  overloaded(POOL, 500, fixed(100), 40, load)
                      .withSlots(t -> isHalved(t) ? 2 : 4)
                      .withIdeal(t -> isHalved(t) ? 20 : 40)));
      case "spread-pool" ->
          of(
              200,
              14,
              overloaded(POOL, 1000, logNormal(130, 0.6), 6 / 0.13, load).withSlots(t -> 6));
      case "shared-pool" ->
          of(
              24,
              6,
              overloaded(POOL, 500, fixed(70), (3 - 30 * 0.004) / 0.07, load).withSlots(t -> 3),
              steady(POOL, 500, fixed(4), 30).withSlots(t -> 3));
      case "short-budget" -> of(3, 2, overloaded(SLEEP, 200, logNormal(60, 0.35), 50, load));
      case "slow-pool" ->
          of(200, 14, overloaded(POOL, 500, logNormal(320, 0.07), 37.5, load).withSlots(t -> 12));
      default -> throw new IllegalArgumentException("there is no overload named " + name);
    };
  }

  private static Scenario healthy(String name) {
    return switch (name) {
      case "warm-up" ->
          new Scenario(
              200,
              3,
              12,
              List.of(),
              List.of(
                  steady(SLEEP, 200, random -> random.nextInt(10) == 0 ? 1000 : 5, 0)
                      .withRate(t -> 10 + 2 * t * t)));
      case "cold", "pause" ->
          calm(200, steady(POOL, 500, logNormal(50, 0.3), 100).withSlots(t -> 10));
      case "burst" ->
          calm(8, steady(SLEEP, 500, fixed(50), 0).withRate(t -> (t + 1) % 2 < 0.05 ? 800 : 60));
      case "spread" -> calm(200, steady(SLEEP, 500, logNormal(150, 1), 100));
      case "tight" -> calm(200, steady(SLEEP, 500, logNormal(420, 0.08), 100));
      case "hanging" ->
          calm(200, steady(SLEEP, 500, random -> random.nextInt(10) < 3 ? 60_000 : 30, 100));
      default -> throw new IllegalArgumentException("there is no healthy case named " + name);
    };
  }

  private static boolean isHalved(double second) {
    return second >= LEAD_IN + 4 && second < LEAD_IN + 8;
  }

  private static Scenario of(int workers, int sized, Route... routes) {
    return new Scenario(workers, sized, LEAD_IN + 7, List.of(LEAD_IN), List.of(routes));
  }

  private static Scenario calm(int workers, Route route) {
    return new Scenario(workers, workers, 6, List.of(), List.of(route));
  }
}
