package dev.curfew.internal.thread;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.curfew.Work;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.scope.StopTarget;
import dev.curfew.internal.stack.StackRequest;
import dev.curfew.internal.timer.Alarm;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A blocking call that is stopped by its resource's own cancel, not by an interrupt.
 *
 * <p>Two races shape it. A cancel that arrives before the resource has begun is lost, so it is
 * repeated. A cancel that arrives after the resource has finished hits its next user, so none
 * starts once the work has returned, and the section waits for one in flight.
 */
public final class CancellableSection extends StopTarget {
  public enum Kind {
    /** Refused and cancelled, except in clean-up. What it returns after that is discarded. */
    CANCELLABLE,
    /** The same, but whatever it returns is handed over, since it may hold a lock by then. */
    CALL,
    /** Always runs and gives its own result. It is only ever aborted, and not in clean-up. */
    FINISH,
    /** Always runs and gives its own result, but is cancelled even in clean-up. */
    CLOSE_UNREAD
  }

  private static final long FIRST_PAUSE = 4_000_000;
  private static final long LONGEST_PAUSE = 50_000_000;

  private final Scope scope;
  private final Kind kind;
  private final @Nullable Runnable cancel;
  private final Runnable abort;
  private final long patience;
  private @Nullable Frame frame;

  /** Set by the stop, under the scope's lock, or by this thread if the stop was there first. */
  private @Nullable Stopping stopping;

  /** {@code patience} is the time from the stop to the abort. */
  public CancellableSection(
      Scope scope, Kind kind, @Nullable Runnable cancel, Runnable abort, long patience) {
    this.scope = scope;
    this.kind = kind;
    this.cancel = cancel;
    this.abort = abort;
    this.patience = patience;
  }

  /** Whether this thread is in a section, or otherwise beyond the reach of interrupts. */
  public static boolean isInOne() {
    Frame top = Frame.top();
    return top != null
        && (top.kind() == Frame.Kind.UNINTERRUPTED || top.kind() == Frame.Kind.CLOSING_UNREAD);
  }

  public <T extends @Nullable Object, X extends Exception> T run(Work<T, X> work) throws X {
    Frame own = Frame.push(scope, Frame.Kind.UNINTERRUPTED, work);
    frame = own;
    try {
      return own.<T, X>run(() -> runInFrame(work));
    } catch (InterruptedException e) {
      throw (RuntimeException) Errors.keepInterrupt(scope, e);
    } finally {
      own.pop();
    }
  }

  private <T extends @Nullable Object, X extends Exception> T runInFrame(Work<T, X> work)
      throws X, InterruptedException {
    long now = scope.runtime().now();
    if (!scope.retainAndAddUnlessStopped(this, now)) {
      enterStopped(now);
    }
    T value;
    try {
      value = work.run();
    } catch (Throwable error) {
      leave(null, error);
      throw error;
    }
    leave(value, null);
    return value;
  }

  private void enterStopped(long now) {
    long spared = kind == Kind.CLOSE_UNREAD ? 0 : CleanUp.sparedFor(scope);
    if (spared == 0 && canBeRefused()) {
      scope.release();
      stop().onReachedWork();
      throw Errors.stopped(scope, null);
    }
    stopping = new Stopping(Math.max(now, stop().timeIn(scope.runtime())));
    stopping.cancelOrJudgeAgainAfter(spared);
  }

  /** Returns, or throws the stop, once no cancel can reach the resource any more. */
  private void leave(@Nullable Object value, @Nullable Throwable error) {
    if (scope.releaseUnlessStopped(this)) {
      return;
    }
    Stopping stopped = stopping; // null if the scope is past its end, and told nobody
    boolean cancelled = stopped != null && stopped.awaitQuiet();
    boolean keepsOwnResult = !canBeRefused() || (kind == Kind.CALL && error == null);
    if (keepsOwnResult || (!cancelled && CleanUp.sparedFor(scope) > 0)) {
      scope.release();
      return;
    }
    stop().onReachedWork();
    Disposal.lateResult(scope, value, error);
    scope.release();
    throw Errors.stopped(scope, error);
  }

  @Override
  protected void onStop(Handover handover) {
    Stopping begun = new Stopping(UNKNOWN);
    stopping = begun;
    handover.afterUnlock(begun::requestJudgement);
  }

  private boolean canBeRefused() {
    return kind == Kind.CANCELLABLE || kind == Kind.CALL;
  }

  private Stop stop() {
    return Objects.requireNonNull(scope.stop());
  }

  /** The wait for clean-up, then the cancels, then the abort. */
  private final class Stopping {
    private final ScopeRuntime runtime = scope.runtime();

    /** When the section began, if that was after the stop. */
    private final long enteredAt;

    /** Completes when the section may be left. */
    private final CompletableFuture<@Nullable Void> quiet = new CompletableFuture<>();

    @GuardedBy("this")
    private State state = State.SPARED;

    @GuardedBy("this")
    private boolean cancelling;

    @GuardedBy("this")
    private boolean returned;

    private volatile @Nullable Alarm nextStep;
    private long pause = FIRST_PAUSE;
    private boolean wasSpared;

    private enum State {
      SPARED,
      STOPPING,
      ABORTED
    }

    Stopping(long enteredAt) {
      this.enteredAt = enteredAt;
    }

    /** The stack below the section does not change, so only the time spared can. */
    void requestJudgement() {
      Frame own = Objects.requireNonNull(frame);
      StackRequest request = new StackRequest(own.thread());
      runtime.run(Lane.INTERRUPT, () -> judge(own, request));
    }

    private void judge(Frame own, StackRequest request) {
      boolean looks = kind != Kind.CLOSE_UNREAD && !hasReturned();
      StackView view = looks ? StackView.callersOf(own, request.take().stack()) : null;
      request.cancel();
      if (!hasReturned()) { // otherwise the trace may be of whatever came next
        cancelOrJudgeAgainAfter(view == null ? 0 : view.sparedFor());
      }
    }

    void cancelOrJudgeAgainAfter(long spared) {
      if (spared > 0) {
        wasSpared = true;
        next(spared, Lane.INTERRUPT, this::requestJudgement);
        return;
      }
      synchronized (this) {
        if (returned) {
          return;
        }
        state = State.STOPPING;
      }
      // With a cancel, the time to the abort counts from the end of the sparing. Without one, it
      // counts from the stop.
      long now = runtime.now();
      long since = wasSpared && cancel != null ? now : Math.max(enteredAt, stop().timeIn(runtime));
      next(Nanos.plus(since, patience) - now, Lane.ABORT, this::abort);
      if (cancel != null) {
        runtime.run(Lane.CANCEL, () -> cancelOnce(cancel));
      }
    }

    /** Called when the work has returned. Returns whether the stop had gone ahead. */
    boolean awaitQuiet() {
      boolean wentAhead;
      boolean busy;
      synchronized (this) {
        returned = true;
        wentAhead = state != State.SPARED;
        busy = cancelling || state == State.ABORTED;
      }
      if (busy) {
        quiet.join();
      }
      Alarm armed = nextStep;
      if (armed != null) {
        armed.unset();
      }
      return wentAhead;
    }

    private void next(long delay, Lane lane, Runnable step) {
      Alarm armed = runtime.runAfter(delay, lane, step);
      nextStep = armed;
      if (hasReturned() && !isCancelling()) {
        armed.unset();
      }
    }

    private void cancelOnce(Runnable action) {
      synchronized (this) {
        if (returned) {
          return;
        }
        cancelling = true;
      }
      if (canBeRefused()) {
        stop().onReachedWork();
      }
      Disposal.run(scope, action::run);
      boolean over;
      boolean aborted;
      synchronized (this) {
        cancelling = false;
        over = returned;
        aborted = state == State.ABORTED;
      }
      if (!over) {
        // In real time even under a manual clock, since a real resource missed the cancel.
        long wait = pause;
        pause = Math.min(pause * 2, LONGEST_PAUSE);
        runtime.runAfterRealTime(wait, Lane.CANCEL, () -> cancelOnce(action));
      } else if (!aborted) {
        quiet.complete(null);
      }
    }

    private void abort() {
      synchronized (this) {
        if (returned && !cancelling) {
          return;
        }
        state = State.ABORTED;
      }
      scope.unconfirmed("its resource was aborted, having not responded within the grace period");
      Disposal.run(scope, abort::run);
      quiet.complete(null);
    }

    private synchronized boolean hasReturned() {
      return returned;
    }

    private synchronized boolean isCancelling() {
      return cancelling;
    }
  }
}
