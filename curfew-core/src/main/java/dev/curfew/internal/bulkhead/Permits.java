package dev.curfew.internal.bulkhead;

import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.SpinLock;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The permits of one bulkhead, the queue for them, and the count of its refusals. A subclass
 * decides who gets a permit, and calls the methods that change these with {@link #lock} held.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // volatile for the readers; writers hold the lock
public abstract sealed class Permits implements PermitQueue permits FixedPermits, AdaptivePermits {
  final SpinLock lock = new SpinLock();

  private final String name;
  private final AtomicLongArray refused = new AtomicLongArray(Admission.values().length);
  private final AtomicLongArray observed = new AtomicLongArray(Admission.values().length);

  // Written under lock.
  private volatile int running;
  private volatile int queued;
  private @Nullable Permit oldest;
  private @Nullable Permit newest;

  Permits(String name) {
    this.name = name;
  }

  public abstract int maxRunning();

  public abstract int maxQueued();

  public final String name() {
    return name;
  }

  public final int running() {
    return running;
  }

  public final int queued() {
    return queued;
  }

  public final long refused(Admission reason) {
    return refused.get(indexOf(reason));
  }

  public final long wouldHaveRefused(Admission reason) {
    return observed.get(indexOf(reason));
  }

  /** The same permits, behind a door that is shut. */
  public final PermitQueue refusing() {
    return new Backlogged(this);
  }

  @Override
  public final Supplier<String> describeNow() {
    int maxRunning = maxRunning();
    int maxQueued = maxQueued();
    int runningNow = running;
    int queuedNow = queued;
    return () -> describe(runningNow, maxRunning, queuedNow, maxQueued);
  }

  @Override
  public final String toString() {
    return describe(running, maxRunning(), queued, maxQueued());
  }

  private String describe(int running, int maxRunning, int queued, int maxQueued) {
    return maxRunning == Integer.MAX_VALUE
        ? "bulkhead \"%s\" (%d running, no limit)".formatted(Log.plain(name), running)
        : "bulkhead \"%s\" (%d of %d running, %d of %d queued)"
            .formatted(Log.plain(name), running, maxRunning, queued, maxQueued);
  }

  /** Counts a refusal, which in observe-only mode does not happen. It needs no lock. */
  final void count(Permit permit, Admission reason) {
    (permit.isObserved() ? observed : refused).incrementAndGet(indexOf(reason));
  }

  final @Nullable Permit oldest() {
    return oldest;
  }

  final @Nullable Permit newest() {
    return newest;
  }

  /** Gives a permit to a newcomer or to an entry of the queue. */
  final void grant(Permit permit) {
    leave(permit, Permit.State.HELD);
    running++;
  }

  /** Returns false if the permit was not held. It can no longer be granted either way. */
  final boolean takeBack(Permit permit) {
    boolean held = permit.state == Permit.State.HELD;
    leave(permit, Permit.State.DONE);
    if (held) {
      running--;
    }
    return held;
  }

  /** Ends a claim that holds no permit. Returns whether it was in the queue. */
  final boolean drop(Permit permit) {
    boolean waited = permit.state == Permit.State.QUEUED;
    if (permit.state != Permit.State.HELD) {
      leave(permit, Permit.State.DONE);
    }
    return waited;
  }

  /** Refuses an entry of the queue. */
  final void shed(Permit permit, Admission reason) {
    leave(permit, Permit.State.DONE);
    count(permit, reason);
    lock.afterUnlock(
        () -> permit.refuse("it was shed, as the oldest entry of the overloaded ", true));
  }

  final void enqueue(Permit permit) {
    permit.state = Permit.State.QUEUED;
    permit.older = newest;
    if (newest == null) {
      oldest = permit;
    } else {
      newest.newer = permit;
    }
    newest = permit;
    queued++;
  }

  private void leave(Permit permit, Permit.State state) {
    if (permit.state == Permit.State.QUEUED) {
      unlink(permit);
    }
    permit.state = state;
  }

  private void unlink(Permit permit) {
    if (permit.older == null) {
      oldest = permit.newer;
    } else {
      permit.older.newer = permit.newer;
    }
    if (permit.newer == null) {
      newest = permit.older;
    } else {
      permit.newer.older = permit.older;
    }
    permit.older = null;
    permit.newer = null;
    queued--;
  }

  @SuppressWarnings("EnumOrdinal")
  private static int indexOf(Admission reason) {
    return reason.ordinal();
  }
}
