package dev.curfew;

import dev.curfew.internal.scope.Carriers;

/**
 * Hears what happens to a runtime's scopes, for metrics, traces and diagnostics.
 *
 * <p>Methods run on the threads that do or stop the work, never on the timer, and must be quick: a
 * slow one delays its scope's answer. What they throw is logged. For one scope, {@link #opened}
 * comes first, and {@link #stopped}, {@link #overdue} and {@link #straggling} before {@link
 * #ended}. A child ends before its parent, unless it began after the parent had ended.
 */
public interface CurfewListener {
  /**
   * Whether this listener cares only for trouble. It is then not told {@link #opened} or {@link
   * #entered}, nor {@link #ended} for a scope that was neither stopped, overdue nor a straggler,
   * and costs work that finishes in time nothing. The answer must not change.
   */
  default boolean onlyStops() {
    return false;
  }

  /**
   * A scope is opening, on the thread that asked for it.
   *
   * @return the listener for the rest of this scope's events: this one, or one with its own state
   */
  default CurfewListener opened(CurfewScope scope) {
    return this;
  }

  /** This thread begins to work for the scope. It closes the result when it is done. */
  default Registration entered(CurfewScope scope) {
    return Carriers.NOTHING;
  }

  /** The scope was stopped. Its work may still be running. */
  default void stopped(Report report) {}

  /** In observe-only mode: the scope's budget ran out, and it would have been stopped. */
  default void overdue(Report report) {}

  /** The work is still running one grace period after its stop, or was left at shutdown. */
  default void straggling(Straggler straggler) {}

  /** A value came too late, or lost a race, and went to the discard action. */
  default void discarded(Report report) {}

  /** The scope has ended. */
  default void ended(Report report) {}
}
