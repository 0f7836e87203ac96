package dev.curfew.benchmarks;

import java.util.Random;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/**
 * One route of a scenario. Its functions take the seconds since the scenario began.
 *
 * @param work the milliseconds of one request's work
 * @param rate requests a second
 * @param slots the size of the pool, which the scenario's routes share
 * @param ideal the most answers a second that it could give
 */
record Route(
    Route.Kind kind,
    int budgetMillis,
    ToDoubleFunction<Random> work,
    DoubleUnaryOperator rate,
    DoubleToIntFunction slots,
    DoubleUnaryOperator ideal) {

  enum Kind {
    /** Waits, as for a dependency with capacity to spare. */
    SLEEP,
    /** Waits for a place in a fair pool, and then sleeps in it. */
    POOL,
    /** Computes. */
    CPU
  }

  /** A route that is offered half of its capacity at first, and then a multiple of it. */
  static Route overloaded(
      Kind kind, int budgetMillis, ToDoubleFunction<Random> work, double capacity, double load) {
    DoubleUnaryOperator rate = t -> capacity * (t < Scenario.LEAD_IN ? 0.5 : load);
    return new Route(kind, budgetMillis, work, rate, t -> 0, t -> capacity);
  }

  /** A route that could answer all of its requests. */
  static Route steady(Kind kind, int budgetMillis, ToDoubleFunction<Random> work, double rate) {
    return new Route(kind, budgetMillis, work, t -> rate, t -> 0, t -> Double.NaN);
  }

  Route withSlots(DoubleToIntFunction slots) {
    return new Route(kind, budgetMillis, work, rate, slots, ideal);
  }

  Route withRate(DoubleUnaryOperator rate) {
    return new Route(kind, budgetMillis, work, rate, slots, ideal);
  }

  Route withIdeal(DoubleUnaryOperator ideal) {
    return new Route(kind, budgetMillis, work, rate, slots, ideal);
  }

  boolean isOverloaded() {
    return !Double.isNaN(ideal.applyAsDouble(0));
  }

  static ToDoubleFunction<Random> fixed(double millis) {
    return random -> millis;
  }

  static ToDoubleFunction<Random> logNormal(double meanMillis, double sigma) {
    return random -> meanMillis * Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2);
  }
}
