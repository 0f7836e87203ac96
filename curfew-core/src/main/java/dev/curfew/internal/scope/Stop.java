package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import dev.curfew.Verdict;
import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.failure.StopAccount;
import org.jspecify.annotations.Nullable;

/** Why and when work was stopped. One instance is shared by every scope that the stop reaches. */
public final class Stop {
  private enum Cause {
    /** The origin's deadline came. */
    DEADLINE,
    /** The deadline is near, and what is left of the time is of no use to this work. */
    GAVE_UP,
    /** A limit set on a task ran out. */
    TASK_LIMIT,
    CANCEL
  }

  private final Scope origin;
  private final Cause cause;
  private final long at;
  private final long limit;
  private final String reason;
  private volatile boolean reachedWork;

  private Stop(Scope origin, Cause cause, long at, long limit, String reason) {
    this.origin = origin;
    this.cause = cause;
    this.at = at;
    this.limit = limit;
    this.reason = reason;
  }

  static Stop deadline(Scope origin, long now) {
    return new Stop(origin, Cause.DEADLINE, now, 0, "");
  }

  public static Stop gaveUp(Scope waiting) {
    return new Stop(waiting, Cause.GAVE_UP, waiting.runtime().now(), 0, "");
  }

  public static Stop taskLimit(Scope origin, long limit) {
    return new Stop(origin, Cause.TASK_LIMIT, origin.runtime().now(), limit, "");
  }

  public static Stop cancel(Scope origin, String reason) {
    return new Stop(origin, Cause.CANCEL, origin.runtime().now(), 0, reason);
  }

  /** The scope that was stopped first, whose descendants the stop then reached. */
  public Scope origin() {
    return origin;
  }

  public Verdict verdict() {
    return cause == Cause.CANCEL ? Verdict.CANCELLED : Verdict.TIMED_OUT;
  }

  /** Notes that some work has been interrupted, refused, cancelled or told of this stop. */
  public void onReachedWork() {
    if (!reachedWork) {
      reachedWork = true;
    }
  }

  public boolean reachedWork() {
    return reachedWork;
  }

  /** The time of the stop on a runtime's clock. */
  public long timeIn(ScopeRuntime runtime) {
    return runtime == origin.runtime() ? at : runtime.now();
  }

  /** How long after its origin's deadline this stop came, or -1 if it is not that deadline. */
  public long lateness() {
    return cause == Cause.DEADLINE ? at - origin.deadline() : -1;
  }

  /** The scope whose limit fired, which the origin may have inherited. */
  private Scope limiter() {
    Scope scope = origin;
    while (cause != Cause.TASK_LIMIT
        && scope.parent() != null
        && !scope.isIndependent()
        && scope.deadline() < Nanos.plus(scope.openedAt(), scope.settings().budget())) {
      scope = scope.parent();
    }
    return scope;
  }

  /** The first half of a timeout's message. */
  private String describe() {
    Scope limiter = limiter();
    String name = '"' + Log.plain(limiter.settings().name()) + '"';
    if (cause == Cause.TASK_LIMIT) {
      return name + " ran out of the " + Nanos.format(limit) + " set on its task";
    }
    if (limiter.settings().budget() == NEVER && limiter.isIndependent()) {
      return name + " ran out of the time for clean-up";
    }
    boolean early = cause == Cause.GAVE_UP || origin.deadline() < limiter.deadline();
    String budget = Nanos.format(limiter.settings().budget());
    return name
        + (early ? " has too little left of its " : " ran out of its ")
        + budget
        + " budget";
  }

  /** This stop as an exception, for the work of a scope. */
  public RuntimeException toException(Scope scope, boolean started, @Nullable Throwable late) {
    return cause == Cause.CANCEL
        ? new CancelledException(Errors.cancelled(this, scope, reason), late, true)
        : toTimeout(scope, started, late);
  }

  /** The same, for a stop that is known to be a timeout. */
  public DeadlineExceededException toTimeout(
      Scope scope, boolean started, @Nullable Throwable late) {
    return new DeadlineExceededException(timedOut(scope), started, late, true);
  }

  /** What a task fails with. It has no stack, which would say nothing and cost most of the stop. */
  public Throwable toAnswer(Scope scope, boolean started) {
    return cause == Cause.CANCEL
        ? new CancelledException(Errors.cancelled(this, scope, reason), null, false)
        : Failures.forFuture(
            new Outcome.TimedOut<>(
                new DeadlineExceededException(timedOut(scope), started, null, false)));
  }

  /** Whether an exception is only this stop, come back out of the work. */
  public boolean explains(Throwable error) {
    return Failures.isFrom(this, error);
  }

  private StopAccount timedOut(Scope scope) {
    return Errors.account(
        this, scope, () -> limiter().settings().name(), work -> describe() + " in " + work);
  }
}
