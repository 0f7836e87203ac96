package dev.curfew.internal.bulkhead;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.scope.Scope;
import org.jspecify.annotations.Nullable;

/**
 * A fixed number of permits, and a queue of a fixed size.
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
public final class FixedPermits extends Permits {
  private final int maxRunning;
  private final int maxQueued;

  /** Whether this is the limit of a {@code forkEach}: program logic, not protection. */
  private final boolean batch;

  /** How long the last work that succeeded while others were queued had run. Written under lock. */
  private long lastRun = Nanos.NEVER;

  /** Lets {@code maxRunning} scopes run and {@code maxQueued} wait. */
  public FixedPermits(String name, int maxRunning, int maxQueued) {
    this(name, maxRunning, maxQueued, false);
  }

  FixedPermits(String name, int maxRunning, int maxQueued, boolean batch) {
    super(name);
    this.maxRunning = maxRunning;
    this.maxQueued = maxQueued;
    this.batch = batch;
  }

  @Override
  public int maxRunning() {
    return maxRunning;
  }

  @Override
  public int maxQueued() {
    return maxQueued;
  }

  @Override
  public Admission request(Permit permit) {
    return lock.locked(() -> requestLocked(permit));
  }

  @Override
  public void withdraw(Permit permit) {
    lock.update(() -> drop(permit));
  }

  @Override
  public void giveBack(Permit permit) {
    long ran = queued() > 0 ? permit.timeToSuccess() : UNKNOWN;
    Permit next = lock.<@Nullable Permit>locked(() -> giveBackLocked(permit, ran));
    if (next != null) {
      next.proceed(true);
    }
  }

  private Admission requestLocked(Permit permit) {
    if (permit.state != Permit.State.NEW) {
      return Admission.QUEUED; // its scope has stopped, and the stop is its answer
    }
    if (running() < maxRunning || (!batch && permit.isObserved())) {
      if (running() - maxRunning >= maxQueued) {
        count(permit, Admission.FULL);
      }
      grant(permit);
      return Admission.GRANTED;
    }
    if (queued() == maxQueued) {
      Permit oldest = oldest();
      if (oldest == null || !isStanding(oldest, permit)) {
        count(permit, Admission.FULL);
        return Admission.FULL;
      }
      shed(oldest, Admission.FULL);
    }
    enqueue(permit);
    return Admission.QUEUED;
  }

  private @Nullable Permit giveBackLocked(Permit permit, long ran) {
    lastRun = ran == UNKNOWN ? lastRun : ran;
    boolean freed = takeBack(permit) && running() < maxRunning;
    Permit oldest = oldest();
    Permit newest = newest();
    if (!freed || oldest == null || newest == null) {
      return null;
    }
    Permit next = isStanding(oldest, newest) ? newest : oldest;
    grant(next);
    return next;
  }

  /** A burst arrives all at once and so is never standing, however long it takes to drain. */
  private boolean isStanding(Permit oldest, Permit newest) {
    Scope first = oldest.scope;
    Scope last = newest.scope;
    long quarter = (first.deadline() - first.openedAt()) / 4;
    long patience = lastRun <= quarter && queued() < maxQueued ? 2 * quarter : quarter;
    return first.runtime() == last.runtime() && last.openedAt() - first.openedAt() > patience;
  }
}
