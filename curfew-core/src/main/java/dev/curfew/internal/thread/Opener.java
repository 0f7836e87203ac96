package dev.curfew.internal.thread;

import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.stack.Activity;
import dev.curfew.internal.stack.StackRequest;
import dev.curfew.internal.stack.WaitMark;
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
    checkSoon(stop, runtime, action, SHORTEST_PAUSE);
  }

  /** How much longer the stop spares the opener. Any thread may ask. */
  public long sparedFor(Stop stop) {
    return sparedFor(stop, stack.getAcquire(), null);
  }

  private void checkSoon(Stop stop, ScopeRuntime runtime, Runnable action, long pause) {
    Frame top = stack.getAcquire();
    StackRequest request = top == null ? null : new StackRequest(top.thread());
    runtime.run(
        Lane.INTERRUPT,
        () -> {
          long spared = sparedFor(stop, top, request);
          if (request != null) {
            request.cancel();
          }
          if (spared == 0) {
            action.run();
          } else {
            long next = Math.min(LONGEST_PAUSE, 2 * pause);
            runtime.afterRealTime(
                Math.min(spared, pause), () -> checkSoon(stop, runtime, action, next));
          }
        });
  }

  /** The request, if there is one, was made while {@code first} was the top frame. */
  private long sparedFor(Stop stop, @Nullable Frame first, @Nullable StackRequest request) {
    for (int i = 0; i < TRIES_FOR_A_STEADY_LOOK; i++) {
      Frame top = stack.getAcquire();
      Frame stopped = CleanUp.reachedBy(stop, top);
      if (top == null || stopped == null || isClosingUnread(top)) {
        return 0;
      }
      boolean requested = request != null && i == 0 && top == first;
      WaitMark mark =
          (request != null && requested ? request : new StackRequest(top.thread())).take();
      StackView view = StackView.of(top, stopped, mark.stack(), Activity.RUNNING);
      if (view != null && stack.getAcquire() == top) {
        return view.wasSeenAtOrdinaryWork() ? 0 : view.sparedFor();
      }
    }
    return 0;
  }

  private static boolean isClosingUnread(Frame top) {
    Frame frame = top;
    while (frame != null && !frame.isWork() && frame.kind() != Frame.Kind.CLOSING_UNREAD) {
      frame = frame.below();
    }
    return frame != null && !frame.isWork();
  }
}
