package dev.curfew.spring.admission;

import jakarta.servlet.ServletRequest;
import org.jspecify.annotations.Nullable;

/** When a request came, and how long it queued for a worker. It is an attribute of the request. */
final class Arrival {
  private static final String ATTRIBUTE = Arrival.class.getName();

  private final long at;
  private final long queued;
  private Backlog.@Nullable Route route;
  private boolean refused;

  Arrival(long at, long queued) {
    this.at = at;
    this.queued = queued;
  }

  static @Nullable Arrival of(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) instanceof Arrival arrival ? arrival : null;
  }

  void attachTo(ServletRequest request) {
    request.setAttribute(ATTRIBUTE, this);
  }

  long at() {
    return at;
  }

  long queued() {
    return queued;
  }

  /** The same request, if it also queued this long at an earlier step. */
  Arrival afterWaiting(long earlier) {
    return new Arrival(at - earlier, queued + earlier);
  }

  /** Puts the request to its route. One that is forwarded to another is not judged again. */
  boolean isRefusedBy(Backlog.Route reached, long now, long budget) {
    if (route != null) {
      return false;
    }
    route = reached;
    refused = reached.refuses(now, queued, budget);
    return refused;
  }

  /** Counts the request's time on a worker against its route, or else against {@code other}. */
  void worked(long time, Backlog.Route other) {
    if (!refused) {
      (route == null ? other : route).worked(time);
    }
  }
}
