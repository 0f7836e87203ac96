package dev.curfew.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * One request of a load.
 *
 * @param due the second at which it is sent
 * @param route its index in the scenario
 */
record Visit(double due, int route, String target) {
  private static final double TICK = 1e-5;

  /** Poisson arrivals, in order. The same seed gives every variant the same requests. */
  static List<Visit> of(Scenario scenario, int cell) {
    Random random = new Random(1);
    List<Visit> visits = new ArrayList<>();
    for (double t = 0; t < scenario.seconds(); t += TICK) {
      for (int i = 0; i < scenario.routes().size(); i++) {
        Route route = scenario.routes().get(i);
        if (random.nextDouble() < route.rate().applyAsDouble(t) * TICK) {
          long micros = (long) (1000 * route.work().applyAsDouble(random));
          String query = "?micros=" + micros + "&slots=" + route.slots().applyAsInt(t);
          visits.add(new Visit(t, i, Shop.path(cell, i) + query));
        }
      }
    }
    return visits;
  }
}
