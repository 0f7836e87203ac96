package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.NEVER;
import static dev.curfew.internal.base.Nanos.UNKNOWN;

/**
 * When to give up on work so that a fallback still has time to run.
 *
 * <p>A scope's result is <i>wanted by</i> its deadline, or sooner if it is forked and its parent
 * would give up on it before then. A scope gives up on its own parts one reserve before that, so
 * the innermost fallback always comes first.
 */
public final class Reserve {
  private static final long LONGEST_DEFAULT = 50_000_000;

  private Reserve() {}

  /** When a scope gives up on work that began at {@code start}. */
  public static long giveUpAt(Scope scope, long start) {
    if (scope.deadline() == NEVER || scope.isPastPointOfNoReturn()) {
      return NEVER;
    }
    long wantedBy = scope.wantedBy();
    long reserve = scope.settings().reserve();
    if (reserve == UNKNOWN) {
      reserve = Math.min(LONGEST_DEFAULT, Math.max(0, wantedBy - scope.openedAt()) / 10);
    }
    if (wantedBy - start > reserve) {
      return wantedBy - reserve;
    }
    // Work that began inside the reserve gets half of what remains.
    long end = start < wantedBy ? wantedBy : scope.deadline();
    return Math.min(end, start + (end - start) / 2);
  }
}
