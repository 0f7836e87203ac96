package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.scope.Scope.Style;

/**
 * The times of one scope, on its runtime's clock.
 *
 * @param at when the scope stops
 * @param wantedBy when a waiter further up may give up on this work; see {@link Reserve}
 * @param inherited whether this is the parent's very deadline, so that its alarm serves for both
 */
record Deadline(long at, long wantedBy, boolean inherited) {
  static Deadline own(long at) {
    return new Deadline(at, at, false);
  }

  /** The earlier of a scope's own deadline and what its parent leaves it. */
  static Deadline under(Scope parent, long own, Style style, ScopeRuntime runtime, long now) {
    if (parent.deadline() == NEVER) {
      return own(own);
    }
    boolean sameClock = parent.runtime() == runtime;
    long shift = sameClock ? 0 : now - parent.runtime().now();
    long giveUp = style == Style.CALL ? parent.wantedBy() : Reserve.giveUpAt(parent, now - shift);
    long at = Math.min(own, Nanos.plus(style == Style.ATTEMPT ? giveUp : parent.deadline(), shift));
    return new Deadline(
        at, Math.min(at, Nanos.plus(giveUp, shift)), sameClock && at == parent.deadline());
  }
}
