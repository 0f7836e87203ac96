package dev.curfew.internal.thread;

import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.stack.Activity;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The thread that began some work which has no thread of its own, such as an asynchronous call. If
 * that thread is in clean-up when the stop comes, the work is taken to be part of that clean-up.
 */
public final class Opener {
  private static final long SHORTEST_PAUSE = 500_000;
  private static final long LONGEST_PAUSE = 25_000_000;
  private static final int TRIES_FOR_A_STEADY_LOOK = 3;

  private final AtomicReference<@Nullable Frame> stack;

  private Opener(AtomicReference<@Nullable Frame> stack) {
    this.stack = stack;
  }

  public static Opener thisThread() {
    return new Opener(Frame.stackOfThisThread());
  }

  /** One that is never in clean-up. */
  public static Opener nobody() {
    return new Opener(new AtomicReference<>());
  }

  /** Runs an action, which must not block, as soon as the stop no longer spares the opener. */
  public void afterCleanUp(Stop stop, ScopeRuntime runtime, Runnable action) {
    runtime.run(Lane.INTERRUPT, () -> check(stop, runtime, action, SHORTEST_PAUSE));
  }

  /** How much longer the stop spares the opener. Any thread may ask. */
  public long sparedFor(Stop stop) {
    for (int i = 0; i < TRIES_FOR_A_STEADY_LOOK; i++) {
      Frame top = stack.getAcquire();
      Frame stopped = CleanUp.reachedBy(stop, top);
      if (top == null || stopped == null) {
        return 0;
      }
      List<StackTraceElement> trace = Arrays.asList(top.thread().getStackTrace());
      StackView view = StackView.of(top, stopped, trace, Activity.RUNNING);
      if (view != null && stack.getAcquire() == top) {
        return view.wasSeenAtOrdinaryWork() ? 0 : view.sparedFor();
      }
    }
    return 0;
  }

  private void check(Stop stop, ScopeRuntime runtime, Runnable action, long pause) {
    long spared = sparedFor(stop);
    if (spared == 0) {
      action.run();
    } else {
      long next = Math.min(LONGEST_PAUSE, 2 * pause);
      runtime.runAfterRealTime(
          Math.min(spared, pause), Lane.INTERRUPT, () -> check(stop, runtime, action, next));
    }
  }
}
