package dev.curfew.internal.base;

/**
 * Makes a runaway recursion through curfews overflow at a safe place. Curfew's own steps are the
 * deepest calls of each level, so the overflow would otherwise strike half way through opening or
 * ending a scope, and that scope and its permit would never be given back.
 */
public final class StackRoom {
  /** Ordinary programs nest fewer scopes than this on one thread, and never pay for the check. */
  public static final int RUNAWAY_DEPTH = 32;

  private static final int CALLS = 1000;

  private StackRoom() {}

  /** Throws {@link StackOverflowError} unless there is room to open and end one more scope. */
  public static void require() {
    descend(CALLS);
  }

  private static void descend(int calls) {
    if (calls > 0) {
      descend(calls - 1);
    }
  }
}
