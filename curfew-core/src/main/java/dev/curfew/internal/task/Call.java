package dev.curfew.internal.task;

import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import dev.curfew.Verdict;
import dev.curfew.Work;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.bulkhead.PermitQueue;
import dev.curfew.internal.bulkhead.PermitWait;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Ending;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Scope.Decision;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Disposal;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.ScopeEntry;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs work on the calling thread, for {@code call}, {@code run} and {@code attempt}. */
public final class Call {
  private Call() {}

  public static <T extends @Nullable Object, X extends Exception> T call(
      ScopeSource source, Work<T, X> work) throws X {
    AtomicReference<@Nullable Frame> stack = Frame.stackOfThisThread();
    return run(source, stack, source.newScope(Frame.currentScope(stack), Style.CALL), work);
  }

  public static <T extends @Nullable Object> Outcome<T> attempt(
      ScopeSource source, Work<? extends T, ?> work) {
    AtomicReference<@Nullable Frame> stack = Frame.stackOfThisThread();
    Scope scope = source.newScope(Frame.currentScope(stack), Style.ATTEMPT);
    try {
      return new Outcome.Success<>(run(source, stack, scope, work));
    } catch (Throwable error) {
      Scope parent = scope.parent();
      if (parent != null && parent.poll() != null && CleanUp.sparedFor(parent) == 0) {
        throw Errors.stopped(parent, error);
      }
      return scope.verdict() == Verdict.FAILED ? Failures.ofWork(error) : Outcome.of(null, error);
    }
  }

  private static <T extends @Nullable Object, X extends Exception> T run(
      ScopeSource source, AtomicReference<@Nullable Frame> stack, Scope scope, Work<T, X> work)
      throws X {
    PermitQueue queue = source.queue();
    Frame frame = Frame.pushWork(stack, scope, work);
    T value;
    try {
      boolean started =
          queue == null
              ? scope.open(frame, true, null)
              : scope.start(null, frame, PermitWait.open(scope, queue));
      if (!started) {
        throw Errors.stopped(scope, null);
      }
      value = frame.run(scope.observer() == null ? work : ScopeEntry.observed(scope, work));
    } catch (Throwable error) {
      Throwable thrown = fail(scope, frame, error);
      if (!scope.started() && wasCleanUp(scope, null)) {
        return call(source, work); // a new scope sees the stop first, and so opens as clean-up
      }
      throw Failures.<X>asDeclared(thrown);
    }
    Decision decision = scope.decide(frame, Verdict.SUCCESS);
    frame.pop();
    if (decision == Decision.LOST) {
      if (!wasCleanUp(scope, null)) {
        throw late(scope, value, null);
      }
      scope.overrule(Verdict.SUCCESS);
    }
    if (decision != Decision.ENDED) {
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
    } else if (Failures.unwrap(error) instanceof DeadlineExceededException timeout) {
      verdict = Verdict.TIMED_OUT;
      thrown = Errors.leaving(scope, timeout);
    } else {
      verdict = Verdict.FAILED;
    }
    Decision decision = scope.decide(frame, verdict);
    frame.pop();
    if (decision == Decision.LOST) {
      if (!scope.started() || !wasCleanUp(scope, error)) {
        return late(scope, null, error);
      }
      scope.overrule(verdict);
    }
    thrown = Errors.keepInterrupt(scope, thrown); // from elsewhere, since no stop came first
    Ending.releaseCall(scope, thrown);
    return thrown;
  }

  /** Whether the scope, which this thread has left, was opened by clean-up that its stop spares. */
  private static boolean wasCleanUp(Scope scope, @Nullable Throwable error) {
    Scope parent = scope.parent();
    Stop stop = scope.stop();
    return stop != null
        && parent != null
        && parent.stop() == stop
        && (error == null || !stop.explains(error))
        && scope.runtime().now() < Nanos.plus(scope.openedAt(), scope.settings().budget())
        && CleanUp.sparedFor(parent) > 0;
  }

  private static RuntimeException late(
      Scope scope, @Nullable Object value, @Nullable Throwable error) {
    Disposal.lateResult(scope, value, error);
    Ending.releaseCall(scope, null);
    return Errors.stopped(scope, error);
  }
}
