package dev.curfew.spring.admission;

import java.util.ArrayList;
import java.util.List;

/**
 * Decides whom to refuse when requests queue for the container's workers. Times are in nanoseconds.
 *
 * <p>That queue is first in, first out, so under overload every request would start with a sliver
 * of its budget, and die. The only way to shorten it is to refuse requests as they reach a worker.
 * Nothing is refused until the queue has stood for longer than a budget and is making requests
 * late. A burst is over before that.
 *
 * <p>Then each route that asks for more than its share of the workers has a <i>longest wait</i>.
 * Every refusal shortens it, and every request that finds a worker idle lengthens it far more. It
 * settles where the queue is short and the workers are still busy. The other routes refuse nothing,
 * and gain the short queue.
 */
final class Backlog {
  private static final long SECOND = 1_000_000_000;
  private static final double UNLIMITED = Double.POSITIVE_INFINITY;

  /** It can take this long to wake an idle worker. */
  private static final long LEAST_IDLE_WAIT = 1_000_000;

  /** How many refusals one request that finds a worker idle makes up for. */
  private static final int IDLE_WEIGHT = 12;

  // All state, that of the routes too, is guarded by this.
  private final List<Route> routes = new ArrayList<>();
  private long idleAt;
  private long lateAt;

  /** When the queue last made a request late whose route asks for no more than its share. */
  private long starvedAt;

  private long sharedAt;

  Backlog(long now) {
    idleAt = now;
    lateAt = now;
    starvedAt = now;
    sharedAt = now;
  }

  synchronized Route newRoute() {
    Route route = new Route();
    routes.add(route);
    return route;
  }

  /**
   * Marks the routes that ask for more than their share, and lets the last second's counts fade.
   */
  private void share(long now) {
    double kept = Math.exp((double) (sharedAt - now) / SECOND);
    double fairShare = fairShare();
    for (Route route : routes) {
      route.greedy = route.demand() > fairShare;
      route.used *= kept;
      route.arrivals *= kept;
    }
    sharedAt = now;
  }

  /**
   * An equal part of the workers' time, where what a modest route leaves goes to the others. A
   * tenth is kept back, so that the route that asks for most is always above it.
   */
  private double fairShare() {
    double left = 0.9 * routes.stream().mapToDouble(route -> route.used).sum();
    double[] demands = routes.stream().mapToDouble(Route::demand).sorted().toArray();
    int modest = 0;
    while (modest < demands.length - 1 && demands[modest] <= left / (demands.length - modest)) {
      left -= demands[modest++];
    }
    return left / (demands.length - modest);
  }

  /** One route's use of the workers. */
  final class Route {
    private double meanWork;
    private int served;
    private double used;
    private double arrivals;
    private boolean greedy;
    private double longestWait = UNLIMITED;
    private long limitedAt;
    private long refusedAt;

    private Route() {}

    /** A request that was not refused has kept a worker for this long. */
    void worked(long time) {
      synchronized (Backlog.this) {
        served = Math.min(32, served + 1);
        meanWork += (time - meanWork) / served;
        used += (double) time;
      }
    }

    /** Takes note of a request that has queued for this long, and says whether to refuse it. */
    boolean refuses(long now, long queued, long budget) {
      synchronized (Backlog.this) {
        if (now - sharedAt > SECOND / 10) {
          share(now);
        }
        arrivals++;
        double idleWait = Math.max(LEAST_IDLE_WAIT, budget / 100.0);
        double spare = Math.max(budget / 8.0, budget - meanWork);
        if (queued <= idleWait) {
          foundIdle(now, budget, spare);
          return false;
        }
        if (queued > spare) {
          lateAt = now;
          starvedAt = greedy ? starvedAt : now;
        }
        boolean anyLate = now - lateAt < budget / 8;
        if (longestWait == UNLIMITED && anyLate && now - idleAt > 1.5 * budget) {
          longestWait = spare;
          limitedAt = now;
          refusedAt = now;
        }
        boolean refused = greedy && queued > longestWait;
        if (refused || (greedy && anyLate)) {
          longestWait = Math.max(2 * idleWait, longestWait * (1 - step(now, budget)));
          refusedAt = now;
        }
        return refused;
      }
    }

    private void foundIdle(long now, long budget, double spare) {
      idleAt = now;
      if (longestWait != UNLIMITED) {
        double longer = Math.min(spare, longestWait * (1 + IDLE_WEIGHT * step(now, budget)));
        longestWait = now - refusedAt > 2.0 * budget ? UNLIMITED : longer;
      }
    }

    /**
     * The part by which one request moves the longest wait. Together they move it at a pace set by
     * the budget, whatever their rate. The pace is gentle at first, as the queue may be draining,
     * unless another route is being starved.
     */
    private double step(long now, long budget) {
      double rising = Math.min(4, Math.max(0.25, (double) (now - limitedAt) / budget));
      double pace = now - starvedAt < budget / 8 ? 8 : rising;
      return Math.min(0.05, pace * SECOND / budget / arrivals);
    }

    private double demand() {
      return Math.max(used, arrivals * meanWork);
    }
  }
}
