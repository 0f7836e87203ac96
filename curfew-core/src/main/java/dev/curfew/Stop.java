package dev.curfew;

import org.jspecify.annotations.Nullable;

/** Why and when work was stopped. One instance is shared by every scope that the stop reaches. */
final class Stop {
  private enum Cause {
    /** The origin's deadline came. */
    DEADLINE,
    /** The deadline is near, and what is left of the time is of no use to this work. */
    GAVE_UP,
    /** A limit set on a task ran out. */
    TASK_LIMIT,
    CANCEL
  }

  final Scope origin;
  private final Cause cause;
  private final long at;
  private final long limit;
  private final String reason;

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

  static Stop gaveUp(Scope waiting) {
    return new Stop(waiting, Cause.GAVE_UP, waiting.runtime().now(), 0, "");
  }

  static Stop taskLimit(Scope origin, long limit) {
    return new Stop(origin, Cause.TASK_LIMIT, origin.runtime().now(), limit, "");
  }

  static Stop cancel(Scope origin, String reason) {
    return new Stop(origin, Cause.CANCEL, origin.runtime().now(), 0, reason);
  }

  Verdict verdict() {
    return cause == Cause.CANCEL ? Verdict.CANCELLED : Verdict.TIMED_OUT;
  }

  /** The time of the stop on a runtime's clock. */
  long timeIn(CurfewRuntime runtime) {
    return runtime == origin.runtime() ? at : runtime.now();
  }

  /** How long after its origin's deadline this stop came, or -1 if it is not that deadline. */
  long lateness() {
    return cause == Cause.DEADLINE ? at - origin.deadline : -1;
  }

  /** The scope whose limit fired, which the origin may have inherited. */
  Scope limiter() {
    Scope scope = origin;
    while (cause != Cause.TASK_LIMIT
        && scope.parent != null
        && scope.deadline < Nanos.plus(scope.openedAt, scope.curfew.budget)) {
      scope = scope.parent;
    }
    return scope;
  }

  /** The first half of a timeout's message. */
  String describe() {
    Scope limiter = limiter();
    String name = '"' + Log.plain(limiter.curfew.name) + '"';
    if (cause == Cause.TASK_LIMIT) {
      return name + " ran out of the " + Nanos.format(limit) + " set on its task";
    }
    boolean early = cause == Cause.GAVE_UP || origin.deadline < limiter.deadline;
    String budget = Nanos.format(limiter.curfew.budget);
    return name
        + (early ? " has too little left of its " : " ran out of its ")
        + budget
        + " budget";
  }

  /** This stop as an exception, for the work of a scope. */
  RuntimeException toException(Scope scope, @Nullable Throwable late) {
    return cause == Cause.CANCEL
        ? new CancelledException(this, scope, reason, late)
        : new DeadlineExceededException(this, scope, scope.started(), late);
  }

  /** This stop as what a task fails with. */
  Throwable toAnswer(Scope scope, boolean started) {
    return cause == Cause.CANCEL
        ? new CancelledException(this, scope, reason)
        : Failures.forFuture(
            new Outcome.TimedOut<>(DeadlineExceededException.untraced(this, scope, started)));
  }

  /** Whether an exception is only this stop, come back out of the work. */
  boolean explains(Throwable error) {
    Throwable cause = Failures.unwrap(error);
    return (cause instanceof DeadlineExceededException timeout && timeout.stop == this)
        || (cause instanceof CancelledException cancelled && cancelled.stop == this);
  }
}
