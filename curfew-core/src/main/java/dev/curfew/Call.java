package dev.curfew;

import dev.curfew.Scope.Decision;
import dev.curfew.Scope.Style;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs work on the calling thread, for {@code call}, {@code run} and {@code attempt}. */
final class Call {
  private Call() {}

  static <T extends @Nullable Object, X extends Exception> T call(Curfew curfew, Work<T, X> work)
      throws X {
    AtomicReference<@Nullable Frame> stack = Frame.stack();
    return run(stack, curfew.newScope(Frame.currentScope(stack), Style.CALL), work);
  }

  static <T extends @Nullable Object> Outcome<T> attempt(Curfew curfew, Work<? extends T, ?> work) {
    AtomicReference<@Nullable Frame> stack = Frame.stack();
    Scope scope = curfew.newScope(Frame.currentScope(stack), Style.ATTEMPT);
    try {
      return new Outcome.Success<>(run(stack, scope, work));
    } catch (Throwable error) {
      Scope parent = scope.parent;
      Stop enclosing = parent == null ? null : parent.poll();
      if (parent != null && enclosing != null) {
        Interrupts.sendToSelf();
        throw Failures.stopped(parent, enclosing, error);
      }
      return scope.verdict == Verdict.FAILED ? Failures.ofWork(error) : Outcome.of(null, error);
    }
  }

  private static <T extends @Nullable Object, X extends Exception> T run(
      AtomicReference<@Nullable Frame> stack, Scope scope, Work<T, X> work) throws X {
    Frame frame = Frame.pushWork(stack, scope);
    T value;
    try {
      boolean admitted =
          scope.curfew.bulkhead == null
              ? scope.open(frame, true, null)
              : Queued.admit(scope, frame);
      if (!admitted) {
        throw Objects.requireNonNull(scope.stop).toException(scope, null);
      }
      value = Listeners.run(scope, work);
    } catch (Throwable error) {
      throw Failures.<X>asDeclared(fail(scope, frame, error));
    }
    Decision decision = scope.decide(frame, Verdict.SUCCESS);
    frame.pop();
    if (decision == Decision.LOST) {
      throw late(scope, value, null);
    }
    if (decision == Decision.WON) {
      Ending.releaseCall(scope, null);
    }
    return value;
  }

  /** Settles the scope, and returns what to throw. */
  private static Throwable fail(Scope scope, Frame frame, Throwable error) {
    Throwable thrown = error;
    Verdict verdict;
    if (!scope.started()) {
      verdict = Verdict.of(Outcome.of(null, error));
    } else if (error instanceof InterruptedException) {
      verdict = Verdict.CANCELLED;
    } else if (Failures.ofWork(error) instanceof Outcome.TimedOut<?> timedOut) {
      verdict = Verdict.TIMED_OUT;
      thrown = timedOut.error();
    } else {
      verdict = Verdict.FAILED;
    }
    Decision decision = scope.decide(frame, verdict);
    frame.pop();
    if (decision == Decision.LOST) {
      return late(scope, null, error);
    }
    thrown = Failures.keepInterrupt(scope, thrown); // from elsewhere, since no stop came first
    Ending.releaseCall(scope, thrown);
    return thrown;
  }

  private static RuntimeException late(
      Scope scope, @Nullable Object value, @Nullable Throwable error) {
    Cleanup.lateResult(scope, value, error);
    Ending.releaseCall(scope, null);
    return Failures.stopped(scope, Objects.requireNonNull(scope.stop), error);
  }

  /** A caller that waits for its bulkhead. */
  private static final class Queued extends Member implements Permit.Claimant {
    private final Thread thread = Thread.currentThread();
    private boolean admittedAtOnce;
    private volatile boolean admitted;
    private volatile @Nullable Refusal refusal;

    static boolean admit(Scope scope, Frame frame) {
      Queued caller = new Queued();
      Permit permit = Permit.claim(scope, caller, null);
      if (!scope.open(caller, false, null)) {
        return false;
      }
      permit.request();
      if (caller.admittedAtOnce) {
        return scope.start(caller, frame, scope.openedAt);
      }
      if (caller.refusal == null) {
        Wait.until(scope, () -> caller.admitted || caller.refusal != null);
      }
      Refusal refusal = caller.refusal;
      if (refusal != null) {
        throw refusal;
      }
      return scope.start(caller, frame, scope.runtime().now());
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
}
