package dev.curfew.internal.bulkhead;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.base.SpinLock;
import dev.curfew.internal.scope.Scope;
import org.jspecify.annotations.Nullable;

/**
 * The permits of one bulkhead, and the queue for them.
 *
 * <p>The queue is first in, first out while it drains. It is <i>standing</i> when its oldest entry
 * had used a quarter of its time before the newest arrived. Then the newest is served first, and a
 * full queue sheds its oldest entry instead of refusing the newcomer, so that the dependency's
 * capacity goes to work that still has time to finish.
 *
 * <p>Quick work gets more patience, since a passing burst would otherwise starve the oldest. Say
 * the budget is 400 ms. The queue normally stands once the oldest entry has waited 100 ms. If the
 * queue has room and the last run took at most 100 ms, it stands only from 200 ms.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // volatile for the readers; writers hold the lock
public final class PermitQueue {
  /** What became of a request for a permit. */
  enum Admission {
    GRANTED,
    QUEUED,
    REFUSED
  }

  private final String name;
  private final int maxRunning;
  private final int maxQueued;

  /** Whether this is the limit of a {@code forkEach}: program logic, not protection. */
  private final boolean batch;

  private final SpinLock lock = new SpinLock();

  // Written under lock.
  private volatile int running;
  private volatile int queued;
  private @Nullable Permit oldest;
  private @Nullable Permit newest;

  /** How long the last work that succeeded while others were queued had run. */
  private long lastRun = Nanos.NEVER;

  /** Lets {@code maxRunning} scopes run and {@code maxQueued} wait. */
  public PermitQueue(String name, int maxRunning, int maxQueued) {
    this(name, maxRunning, maxQueued, false);
  }

  private PermitQueue(String name, int maxRunning, int maxQueued, boolean batch) {
    this.name = name;
    this.maxRunning = maxRunning;
    this.maxQueued = maxQueued;
    this.batch = batch;
  }

  public static PermitQueue forBatch(String name, int maxRunning) {
    return new PermitQueue(name, maxRunning, Integer.MAX_VALUE, true);
  }

  public String name() {
    return name;
  }

  public int maxRunning() {
    return maxRunning;
  }

  public int maxQueued() {
    return maxQueued;
  }

  public int running() {
    return running;
  }

  public int queued() {
    return queued;
  }

  @Override
  public String toString() {
    return describe(running, queued);
  }

  /** As it is whenever it refuses. */
  String describeFull() {
    return describe(maxRunning, maxQueued);
  }

  private String describe(int running, int queued) {
    return "bulkhead \"%s\" (%d of %d running, %d of %d queued)"
        .formatted(Log.plain(name), running, maxRunning, queued, maxQueued);
  }

  Admission request(Permit permit) {
    return lock.locked(() -> requestLocked(permit));
  }

  /** Takes a permit out of the queue, or keeps it from joining. One that is held stays held. */
  void withdraw(Permit permit) {
    lock.update(() -> withdrawLocked(permit));
  }

  /** Passes a held permit straight to the next entry, so that a newcomer cannot slip in between. */
  void giveBack(Permit permit) {
    long ran = queued > 0 ? permit.timeToSuccess() : UNKNOWN;
    Permit next = lock.<@Nullable Permit>locked(() -> giveBackLocked(permit, ran));
    if (next != null) {
      next.proceed(true);
    }
  }

  private Admission requestLocked(Permit permit) {
    if (permit.state != Permit.State.NEW) {
      return Admission.QUEUED; // its scope has stopped, and the stop is its answer
    }
    if (running < maxRunning || (!batch && permit.scope.runtime().settings().observeOnly())) {
      running++;
      permit.state = Permit.State.HELD;
      return Admission.GRANTED;
    }
    if (queued == maxQueued) {
      Permit shed = oldest;
      if (shed == null || !isStanding(shed, permit)) {
        return Admission.REFUSED;
      }
      dequeue(shed, Permit.State.DONE);
      lock.afterUnlock(
          () -> shed.refuse("it was shed, as the oldest entry of the overloaded ", true));
    }
    enqueue(permit);
    return Admission.QUEUED;
  }

  private @Nullable Permit giveBackLocked(Permit permit, long ran) {
    lastRun = ran == UNKNOWN ? lastRun : ran;
    withdrawLocked(permit);
    if (permit.state != Permit.State.HELD) {
      return null;
    }
    permit.state = Permit.State.DONE;
    if (oldest == null || newest == null || running > maxRunning) {
      running--;
      return null;
    }
    Permit next = isStanding(oldest, newest) ? newest : oldest;
    dequeue(next, Permit.State.HELD);
    return next;
  }

  private void withdrawLocked(Permit permit) {
    if (permit.state == Permit.State.QUEUED) {
      dequeue(permit, Permit.State.DONE);
    } else if (permit.state == Permit.State.NEW) {
      permit.state = Permit.State.DONE;
    }
  }

  /** A burst arrives all at once and so is never standing, however long it takes to drain. */
  private boolean isStanding(Permit oldest, Permit newest) {
    Scope first = oldest.scope;
    Scope last = newest.scope;
    long quarter = (first.deadline() - first.openedAt()) / 4;
    long patience = lastRun <= quarter && queued < maxQueued ? 2 * quarter : quarter;
    return first.runtime() == last.runtime() && last.openedAt() - first.openedAt() > patience;
  }

  private void enqueue(Permit permit) {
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

  private void dequeue(Permit permit, Permit.State state) {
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
    permit.state = state;
    queued--;
  }
}
