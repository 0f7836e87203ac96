package dev.curfew;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A section that is stopped by its resource's own cancel, not by an interrupt.
 *
 * <p>Two races shape it. A cancel that arrives before the resource has begun is lost, so it is
 * repeated. A cancel that arrives after the resource has finished hits its next user, so none
 * starts once the work has returned, and the section waits for one in flight.
 */
final class Section extends Member {
  private static final long FIRST_PAUSE = 4_000_000;
  private static final long LONGEST_PAUSE = 50_000_000;

  private final Scope scope;
  private final @Nullable Runnable cancel;
  private final Runnable abort;

  /** Whether the work runs, and its result stands, in spite of a stop. */
  private final boolean shielded;

  /** Guarded by the stripe. */
  private @Nullable Stopping stopping;

  Section(Scope scope, @Nullable Runnable cancel, Runnable abort, boolean shielded) {
    this.scope = scope;
    this.cancel = cancel;
    this.abort = abort;
    this.shielded = shielded;
  }

  <T extends @Nullable Object, X extends Exception> T run(Work<T, X> work) throws X {
    if (!enter()) {
      scope.release();
      Interrupts.sendToSelf();
      throw Objects.requireNonNull(scope.stop).toException(scope, null);
    }
    Frame barrier = Frame.pushBarrier();
    try {
      T value;
      try {
        value = work.run();
      } catch (Throwable error) {
        leave(null, error);
        throw Failures.<X>asDeclared(Failures.keepInterrupt(scope, error));
      }
      leave(value, null);
      return value;
    } finally {
      barrier.pop();
    }
  }

  private boolean enter() {
    long now = scope.runtime().now();
    return scope.locked(
        () -> {
          scope.retainLocked();
          scope.noticeLocked(now);
          Stop stop = scope.stop;
          if (stop == null) {
            scope.addLocked(this);
          } else if (shielded) {
            beginStoppingLocked(stop, Math.max(now, stop.timeIn(scope.runtime())));
          }
          return stop == null || shielded;
        });
  }

  /** Returns, or throws the stop, once no cancel can reach the resource any more. */
  private void leave(@Nullable Object value, @Nullable Throwable error) {
    Scope toClose = scope.<@Nullable Scope>locked(this::leaveLocked);
    Stopping stopped = stopping; // it no longer changes
    if (stopped == null) {
      Ending.closeUpwards(toClose);
      return;
    }
    stopped.quiet.join();
    if (shielded) {
      scope.release();
      return;
    }
    Cleanup.lateResult(scope, value, error);
    scope.release();
    throw Failures.stopped(scope, stopped.stop, error);
  }

  private @Nullable Scope leaveLocked() {
    scope.removeLocked(this);
    if (stopping == null) {
      return scope.releaseLocked();
    }
    stopping.onReturnLocked();
    return null;
  }

  @Override
  void onStop(Stop stop) {
    beginStoppingLocked(stop, stop.timeIn(scope.runtime()));
  }

  private void beginStoppingLocked(Stop stop, long now) {
    stopping = new Stopping(stop);
    scope.wheel.arm(stopping, Nanos.plus(now, scope.runtime().grace));
    stopping.cancelLocked();
  }

  /** The cancels after a stop, and the alarm for the abort. Guarded by the stripe. */
  private final class Stopping extends Alarm {
    final Stop stop;

    /** Completes when the section may be left. */
    final CompletableFuture<@Nullable Void> quiet = new CompletableFuture<>();

    /**
     * In real time even under a manual clock, since it is a real resource that missed the cancel.
     */
    private final Alarm repeat =
        new Alarm(scope.runtime().realTimeWheel(scope.wheel.stripe)) {
          @Override
          void onDue(long now) {
            cancelLocked();
          }
        };

    private long pause = FIRST_PAUSE;
    private boolean cancelling;
    private boolean aborted;
    private volatile boolean returned;

    Stopping(Stop stop) {
      super(scope.wheel);
      this.stop = stop;
    }

    void onReturnLocked() {
      returned = true;
      repeat.wheel.disarm(repeat);
      settleLocked();
    }

    /** The grace period is over. */
    @Override
    void onDue(long now) {
      aborted = true;
      scope.doubtLocked("its resource was aborted, having not responded within the grace period");
      wheel.deliver(
          () -> {
            Cleanup.run(scope, abort::run);
            quiet.complete(null);
          });
    }

    private void cancelLocked() {
      Runnable action = cancel;
      if (action != null) {
        cancelling = true;
        wheel.deliver(() -> cancelOnce(action));
      }
    }

    private void cancelOnce(Runnable action) {
      if (!returned) {
        Cleanup.run(scope, action::run);
      }
      long now = repeat.wheel.runtime.now();
      scope.update(
          () -> {
            cancelling = false;
            if (returned) {
              settleLocked();
            } else {
              repeat.wheel.arm(repeat, now + pause);
              pause = Math.min(pause * 2, LONGEST_PAUSE);
            }
          });
    }

    private void settleLocked() {
      if (!cancelling && !aborted) {
        wheel.disarm(this);
        wheel.stripe.afterUnlock(() -> quiet.complete(null));
      }
    }
  }
}
