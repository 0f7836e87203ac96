package dev.curfew.spring.admission;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.spi.Shedding;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * What a budgeted request must pass before its handler runs. For the starter's own use.
 *
 * <p>There are two queues to fear. The {@link Backlog} looks after the one for the container's
 * workers, which all routes share. Each route's adaptive {@link Bulkhead} looks after those behind
 * its handler, such as a connection pool's.
 */
public final class Admission {
  /** The two curfews that a route's request can get. */
  private record Route(Curfew admitted, Curfew refused, long budget, Backlog.Route backlog) {}

  private final boolean enabled;
  private final Arrivals arrivals;
  private final Backlog backlog;

  /** By the identity of the route's curfew, so it is bounded by the application's mappings. */
  private final Map<Curfew, Route> routes = new ConcurrentHashMap<>();

  Admission(boolean enabled, Arrivals arrivals, Backlog backlog) {
    this.enabled = enabled;
    this.arrivals = arrivals;
    this.backlog = backlog;
  }

  /**
   * The curfew to open this request's scope with. It is the opening that refuses.
   *
   * @param curfew the same instance for every request of a route
   * @param longLived whether the route's answers may wait for events, as a long poll's do. Their
   *     times say nothing of load, so their number is not limited.
   */
  public Curfew admit(HttpServletRequest request, Curfew curfew, boolean longLived) {
    if (!enabled) {
      return curfew;
    }
    Route route = routes.get(curfew);
    if (route == null) {
      route = routes.computeIfAbsent(curfew, key -> newRoute(key, longLived));
    }
    Arrival arrival = Arrival.of(request);
    boolean refused =
        arrival != null
            && route.budget() > 0
            && arrival.isRefusedBy(route.backlog(), arrivals.now(), route.budget());
    return refused ? route.refused() : route.admitted();
  }

  /** The time since the request arrived at the container. Zero if that was not seen. */
  public Duration waited(HttpServletRequest request) {
    Arrival arrival = Arrival.of(request);
    return Duration.ofNanos(arrival == null ? 0 : Math.max(0, arrivals.now() - arrival.at()));
  }

  /** A bulkhead that the application gave the route stands in place of the adaptive one. */
  private Route newRoute(Curfew curfew, boolean longLived) {
    Curfew limited =
        curfew.bulkhead().isPresent()
            ? curfew
            : curfew.withBulkhead(Bulkhead.adaptive(curfew.name()));
    return new Route(
        longLived ? curfew : limited,
        Shedding.refusing(limited),
        curfew.budget().map(TimeUnit.NANOSECONDS::convert).orElse(0L),
        backlog.newRoute());
  }
}
