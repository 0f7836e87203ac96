package dev.curfew.spring.admission;

import dev.curfew.CurfewClock;
import jakarta.servlet.ServletRequest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Carries the time at which a container queued a job to the request that the job turns out to read.
 * Neither container keeps that time: each starts a request's clock on the worker.
 */
final class Arrivals {
  /** The application's own, as in a test. Null for the system's. */
  private final @Nullable CurfewClock clock;

  @SuppressWarnings("ThreadLocalUsage") // one for each application, and empty between jobs
  private final ThreadLocal<@Nullable Arrival> job = new ThreadLocal<>();

  /** By the id of an open connection whose first request has yet to come. */
  private final Map<String, Long> waitsToOpen = new ConcurrentHashMap<>();

  Arrivals(@Nullable CurfewClock clock) {
    this.clock = clock;
  }

  long now() {
    return clock == null ? System.nanoTime() : clock.nanoTime();
  }

  /** Whether a time that the container took can be compared with {@link #now}. */
  boolean isOnSystemClock() {
    return clock == null;
  }

  /** This thread begins a job that was queued at this time. */
  void beginJob(long queuedAt) {
    job.set(new Arrival(queuedAt, now() - queuedAt));
  }

  void endJob() {
    job.set(null);
  }

  /** This thread's job has opened a connection, whose first request was already waiting. */
  void opened(String connectionId) {
    Arrival opening = job.get();
    if (opening != null) {
      waitsToOpen.put(connectionId, opening.queued());
    }
  }

  void closed(String connectionId) {
    waitsToOpen.remove(connectionId);
  }

  /** The arrival of the request on this thread. A job's later requests did not queue with it. */
  Arrival take(ServletRequest request) {
    Arrival arrival = job.get();
    if (arrival == null) {
      arrival = new Arrival(now(), 0);
    } else {
      endJob();
    }
    Long earlier =
        waitsToOpen.isEmpty()
            ? null
            : waitsToOpen.remove(request.getServletConnection().getConnectionId());
    return earlier == null ? arrival : arrival.afterWaiting(earlier);
  }
}
