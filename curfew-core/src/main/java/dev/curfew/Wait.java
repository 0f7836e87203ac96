package dev.curfew;

import static dev.curfew.Nanos.NEVER;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Parks a thread until a condition holds, a time comes, or its scope stops. It does not count on
 * the stop's interrupt, which may be held back or turned off. Whoever makes the condition true must
 * unpark the thread.
 */
final class Wait extends Alarm implements ForkJoinPool.ManagedBlocker {
  private static final long POLL_NANOS = 1_000_000;

  private final Thread thread = Thread.currentThread();
  private final BooleanSupplier condition;
  private final boolean polls;
  private volatile boolean woken;

  private Wait(Wheel wheel, BooleanSupplier condition, boolean polls) {
    super(wheel);
    this.condition = condition;
    this.polls = polls;
  }

  static void until(@Nullable Scope scope, BooleanSupplier condition) {
    until(scope, condition, NEVER, false);
  }

  /**
   * Returns whether the condition holds; if not, the time has come.
   *
   * @param time on the clock of the scope's runtime, or the global one's outside any scope
   * @param polls whether to look each millisecond too, in case the unpark is held up
   * @throws RuntimeException the scope's stop, or a {@link CancelledException} for an interrupt
   */
  static boolean until(@Nullable Scope scope, BooleanSupplier condition, long time, boolean polls) {
    Wait wait =
        new Wait(
            scope == null ? CurfewRuntime.global().localWheel() : scope.wheel, condition, polls);
    wait.join(scope, time);
    try {
      ForkJoinPool.managedBlock(wait);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      if (time != NEVER) {
        wait.unset();
      }
      if (scope != null) {
        scope.release(wait);
      }
    }
    // In this order: Curfew's own interrupt is only ever sent after the stop is visible.
    boolean interrupted = wait.thread.isInterrupted();
    Failures.throwIfStopped(scope);
    boolean holds = condition.getAsBoolean();
    if (interrupted && !holds) {
      throw Failures.interrupted(scope, null);
    }
    return holds;
  }

  private void join(@Nullable Scope scope, long time) {
    wheel.stripe.update(
        () -> {
          if (scope != null) {
            scope.retainLocked();
            scope.addLocked(this);
            if (scope.stop != null) {
              woken = true;
            }
          }
          if (time != NEVER) {
            wheel.arm(this, time);
          }
        });
  }

  @Override
  void onStop(Stop stop) {
    wakeLocked();
  }

  @Override
  void onDue(long now) {
    wakeLocked();
  }

  private void wakeLocked() {
    woken = true;
    wheel.stripe.afterUnlock(() -> LockSupport.unpark(thread));
  }

  @Override
  public boolean isReleasable() {
    return woken || thread.isInterrupted() || condition.getAsBoolean();
  }

  @Override
  public boolean block() {
    while (!isReleasable()) {
      if (polls) {
        LockSupport.parkNanos(this, POLL_NANOS);
      } else {
        LockSupport.park(this);
      }
    }
    return true;
  }
}
