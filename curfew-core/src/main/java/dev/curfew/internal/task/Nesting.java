package dev.curfew.internal.task;

import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;

/**
 * Bounds the stack when one task's answer gives the next its answer, as in an asynchronous loop.
 * The future would swallow a stack overflow, and the task would never be answered.
 */
public final class Nesting {
  private static final int DEEPEST = 32;
  private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

  private Nesting() {}

  /** Runs a step here, or on a callback thread if this one is too deep in such steps. */
  public static void run(Scope scope, Runnable step) {
    int[] depth = DEPTH.get();
    if (depth[0] == DEEPEST) {
      scope.runtime().run(Lane.CALLBACK, step);
      return;
    }
    depth[0]++;
    try {
      step.run();
    } finally {
      depth[0]--;
    }
  }
}
