package dev.curfew.internal.bulkhead;

import dev.curfew.internal.failure.Refusal;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.thread.Wait;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that waits for its scope's permit. */
public final class PermitWait implements Permit.Claimant {
  private final Thread thread = Thread.currentThread();
  private boolean admittedAtOnce;
  private volatile boolean admitted;
  private volatile @Nullable Refusal refusal;

  private PermitWait() {}

  /**
   * Opens the scope, and returns the time at which it had its permit. {@link Scope#start} must
   * follow, and tells whether that was soon enough.
   *
   * @throws RuntimeException the refusal, the scope's stop, or a cancellation for an interrupt
   */
  public static long open(Scope scope, PermitQueue queue) {
    PermitWait caller = new PermitWait();
    Permit permit = Permit.claim(scope, caller, queue, null);
    if (!scope.open(null, false, null)) {
      return scope.openedAt();
    }
    permit.request();
    if (caller.admittedAtOnce) {
      return scope.openedAt();
    }
    if (caller.refusal == null) {
      Wait.until(scope, () -> caller.admitted || caller.refusal != null);
    }
    Refusal refusal = caller.refusal;
    if (refusal != null) {
      throw refusal;
    }
    return scope.runtime().now();
  }

  @Override
  public void admit(boolean afterWaiting) {
    if (afterWaiting) {
      admitted = true;
      LockSupport.unpark(thread);
    } else {
      admittedAtOnce = true;
    }
  }

  @Override
  public void refuse(Refusal refusal, boolean afterWaiting) {
    this.refusal = refusal;
    if (afterWaiting) {
      LockSupport.unpark(thread);
    }
  }
}
