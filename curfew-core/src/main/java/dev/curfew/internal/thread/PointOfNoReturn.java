package dev.curfew.internal.thread;

import dev.curfew.internal.scope.Scope;

/** Takes a scope past its point of no return, and with it the calls around it on this thread. */
public final class PointOfNoReturn {
  private static final ThreadLocal<long[]> PASSES = ThreadLocal.withInitial(() -> new long[1]);

  private PointOfNoReturn() {}

  /** How often this thread has passed one. A retry with no scope of its own goes by this. */
  public static long passesOnThisThread() {
    return PASSES.get()[0];
  }

  /** Does nothing if the scope has stopped. */
  public static void pass(Scope scope) {
    scope.poll();
    Frame top = Frame.top();
    int callsAround = 0;
    Frame frame = top;
    for (Scope next = scope; next != null && next.isInline(); next = next.parent()) {
      frame = Frame.workingFor(next.parent(), frame);
      // A callback is only one part of its scope's work, whose answer comes from elsewhere.
      if (frame == null || frame.kind() == Frame.Kind.CALLBACK) {
        break;
      }
      callsAround++;
    }
    scope.passPointOfNoReturn(callsAround);
    // Its frame is a barrier from now on. The thread may be working for others below it.
    Frame own = scope.isPastPointOfNoReturn() ? Frame.workingFor(scope, top) : null;
    if (own != null) {
      Interrupts.takeBackBelow(own);
      PASSES.get()[0]++;
    }
  }
}
