package dev.curfew.internal.thread;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.CancelledException;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.StopTarget;
import dev.curfew.internal.timer.Alarm;
import dev.curfew.internal.timer.Stripe;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Parks a thread until a condition holds, a time comes, or its scope's stop applies to it. The stop
 * wakes it with no interrupt. Whoever makes the condition true must unpark the thread.
 */
public final class Wait extends StopTarget implements ForkJoinPool.ManagedBlocker {
  private final Thread thread = Thread.currentThread();
  private final BooleanSupplier condition;
  private final BooleanSupplier timeHasCome;
  private volatile boolean woken;

  private Wait(BooleanSupplier condition, BooleanSupplier timeHasCome) {
    this.condition = condition;
    this.timeHasCome = timeHasCome;
  }

  public static void until(@Nullable Scope scope, BooleanSupplier condition) {
    until(scope, condition, null, NEVER);
  }

  /**
   * Returns whether the condition holds; if not, the time on that runtime's clock has come.
   *
   * @throws RuntimeException the scope's stop, or a {@link CancelledException} for an interrupt
   */
  public static boolean until(
      @Nullable Scope scope, BooleanSupplier condition, @Nullable ScopeRuntime clock, long time) {
    Wait wait = new Wait(condition, () -> clock != null && time != NEVER && clock.now() >= time);
    Alarm alarm = clock == null || time == NEVER ? null : wait.unparkAt(clock, time, false);
    Frame barrier = scope == null ? null : Frame.push(scope, Frame.Kind.UNINTERRUPTED, null);
    try {
      if (scope == null) {
        wait.park();
      } else {
        wait.parkIn(scope);
      }
    } finally {
      if (alarm != null) {
        alarm.unset();
      }
      if (barrier != null) {
        barrier.pop();
      }
    }
    boolean holds = condition.getAsBoolean();
    if (!holds && wait.thread.isInterrupted()) {
      throw Errors.interrupted(scope, null);
    }
    return holds;
  }

  private void parkIn(Scope scope) {
    scope.retain(this);
    try {
      park();
      while (scope.stop() != null) {
        // Work that has not started is waiting for its permit, and has no clean-up.
        long spared = scope.started() ? CleanUp.sparedFor(scope) : 0;
        if (spared == 0) {
          Objects.requireNonNull(scope.stop()).onReachedWork();
          throw Errors.stopped(scope, null);
        }
        woken = false;
        if (isReleasable()) {
          return;
        }
        Alarm cut = unparkAt(scope.runtime(), Nanos.plus(scope.runtime().now(), spared), true);
        park();
        cut.unset();
      }
    } finally {
      scope.release(this);
    }
  }

  private void park() {
    try {
      ForkJoinPool.managedBlock(this);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Alarm unparkAt(ScopeRuntime runtime, long time, boolean wakes) {
    Runnable ring = wakes ? this::wake : () -> LockSupport.unpark(thread);
    return Alarm.at(runtime.timer().wheel(Stripe.ofThisThread()), time, Runnable::run, ring);
  }

  @Override
  protected void onStop(Handover handover) {
    handover.afterUnlock(this::wake);
  }

  private void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  @Override
  public boolean isReleasable() {
    return woken
        || thread.isInterrupted()
        || condition.getAsBoolean()
        || timeHasCome.getAsBoolean();
  }

  @Override
  public boolean block() {
    while (!isReleasable()) {
      LockSupport.park(this);
    }
    return true;
  }
}
