package dev.curfew;

import dev.curfew.internal.base.Require;
import dev.curfew.internal.bulkhead.PermitQueue;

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
  private final PermitQueue queue;

  private Bulkhead(PermitQueue queue) {
    this.queue = queue;
  }

  /** Lets {@code maxRunning} scopes run and {@code maxQueued} wait. The rest are rejected. */
  public static Bulkhead of(String name, int maxRunning, int maxQueued) {
    return new Bulkhead(
        new PermitQueue(
            Require.name(name),
            Require.atLeast(1, maxRunning, "maxRunning"),
            Require.atLeast(0, maxQueued, "maxQueued")));
  }

  /** The name that refusals and metrics show. */
  public String name() {
    return queue.name();
  }

  /** How many permits there are. */
  public int maxRunning() {
    return queue.maxRunning();
  }

  /** How many scopes may wait. */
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

  @Override
  public String toString() {
    return queue.toString();
  }

  PermitQueue queue() {
    return queue;
  }
}
