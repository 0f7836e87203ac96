package dev.curfew;

/** Commits a scope, and with it the calls around it on this thread. */
final class PointOfNoReturn {
  private static final ThreadLocal<long[]> PASSES = ThreadLocal.withInitial(() -> new long[1]);

  private PointOfNoReturn() {}

  /** How often this thread has passed one. A retry with no scope of its own goes by this. */
  static long passesOnThisThread() {
    return PASSES.get()[0];
  }

  /** Does nothing if the scope has stopped. */
  static void pass(Scope scope) {
    scope.poll();
    Frame top = Frame.top();
    scope.update(
        () -> {
          Frame frame = top;
          for (Scope next = scope; next != null && next.stop == null; next = next.parent) {
            next.committed = true;
            frame = next.inline ? Frame.workingFor(next.parent, frame) : null;
            if (frame == null) {
              break;
            }
          }
        });
    // Its frame is a barrier from now on. The thread may be working for others below it.
    Frame own = scope.committed ? Frame.workingFor(scope, top) : null;
    if (own != null) {
      Interrupts.takeBackBelow(own);
      PASSES.get()[0]++;
    }
  }
}
