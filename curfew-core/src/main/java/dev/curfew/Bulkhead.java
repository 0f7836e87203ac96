package dev.curfew;

import dev.curfew.internal.base.Require;
import dev.curfew.internal.bulkhead.AdaptivePermits;
import dev.curfew.internal.bulkhead.FixedPermits;
import dev.curfew.internal.bulkhead.PermitQueue.Admission;
import dev.curfew.internal.bulkhead.Permits;

/**
 * A limit on the work in flight to one dependency. Share one instance between the curfews that
 * reach it.
 *
 * <p>A permit comes back when the work has really <i>ended</i>, not when its caller is answered, so
 * work that ignores its stop cannot pile up behind a limit that looks free. Queued tasks hold no
 * thread, their budgets run while they wait, and one that is stopped leaves the queue at once.
 *
 * <p>The queue is first in, first out while it drains. Once entries wait so long that they would
 * start with little time left, the newest is served first, and a full queue sheds its oldest entry
 * instead of refusing the newcomer.
 */
public final class Bulkhead {
  /** Why work was refused. */
  public enum Reason {
    /** The bulkhead was at its limit, and its queue had no room. */
    FULL,

    /** The work had too little time left. Only an adaptive bulkhead judges that. */
    TOO_LATE,

    /** A server's workers were overloaded, and this route asked for more than its share. */
    BACKLOG
  }

  private final Permits queue;

  private Bulkhead(Permits queue) {
    this.queue = queue;
  }

  /** Lets {@code maxRunning} scopes run and {@code maxQueued} wait. The rest are rejected. */
  public static Bulkhead of(String name, int maxRunning, int maxQueued) {
    return new Bulkhead(
        new FixedPermits(
            Require.name(name),
            Require.atLeast(1, maxRunning, "maxRunning"),
            Require.atLeast(0, maxQueued, "maxQueued")));
  }

  /**
   * A bulkhead that finds its own limit, from how long work runs and the deadlines that it has.
   *
   * <p>It has no limit until work is lost, or about to be, in a queue of the dependency's, such as
   * a connection pool's. Then it lets just enough run to keep the dependency busy, follows changes
   * in capacity, and lifts the limit when the overload is over. Slow work, and work that hangs
   * while the rest is quick, are not limited. It also refuses work that comes with less time than
   * any has recently needed.
   *
   * <p>It is no guarantee of a bound, and work without a deadline never brings about a limit. Use
   * {@link #of} for those. It learns from one runtime at a time.
   */
  public static Bulkhead adaptive(String name) {
    return new Bulkhead(new AdaptivePermits(Require.name(name)));
  }

  /** Whether it was made by {@link #adaptive}. */
  public boolean isAdaptive() {
    return queue instanceof AdaptivePermits;
  }

  /** The name that refusals and metrics show. */
  public String name() {
    return queue.name();
  }

  /**
   * How many permits there are now. {@link Integer#MAX_VALUE} while an adaptive one has no limit.
   */
  public int maxRunning() {
    return queue.maxRunning();
  }

  /** How many scopes may wait now. */
  public int maxQueued() {
    return queue.maxQueued();
  }

  /** How many scopes hold a permit, including those that are stopped but have not ended. */
  public int running() {
    return queue.running();
  }

  /** How many scopes are waiting for a permit. */
  public int queued() {
    return queue.queued();
  }

  /** How many scopes it has refused for this reason. */
  public long refused(Reason reason) {
    return queue.refused(admission(reason));
  }

  /** How many scopes of an observe-only runtime it would have refused for this reason. */
  public long wouldHaveRefused(Reason reason) {
    return queue.wouldHaveRefused(admission(reason));
  }

  @Override
  public String toString() {
    return queue.toString();
  }

  private static Admission admission(Reason reason) {
    return switch (Require.present(reason, "reason")) {
      case FULL -> Admission.FULL;
      case TOO_LATE -> Admission.TOO_LATE;
      case BACKLOG -> Admission.BACKLOG;
    };
  }

  Permits queue() {
    return queue;
  }
}
