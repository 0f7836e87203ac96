package dev.curfew.internal.thread;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import org.jspecify.annotations.Nullable;

/** How far a stop has got with one frame. Guarded by the monitor of the frame's stack. */
final class StopProgress {
  /** Whether the thread's interrupt flag, if it is set, is Curfew's to clear. */
  boolean interrupted;

  /** Whether the watch's next look is on its way. */
  boolean watching;

  @Nullable ThreadWatch watch;

  /** The bound of a clean-up frame that has its own, in place of the runtime's. */
  long ownBound = UNKNOWN;

  private long inCleanUpSince = UNKNOWN;
  private long spentInCleanUp;
  private boolean seenAtOrdinaryWork;
  private boolean cut;

  /** Notes where the thread is now. Returns how much longer its clean-up is spared; 0 if not. */
  long observe(boolean inCleanUp, long now, long bound) {
    if (inCleanUpSince != UNKNOWN) {
      spentInCleanUp += Math.max(0, now - inCleanUpSince);
    }
    inCleanUpSince = inCleanUp ? now : UNKNOWN;
    seenAtOrdinaryWork |= !inCleanUp;
    cut |= inCleanUp && spentInCleanUp >= bound;
    return inCleanUp ? Math.max(0, bound - spentInCleanUp) : 0;
  }

  /** Whether the thread has been seen outside clean-up since the stop. */
  boolean wasSeenAtOrdinaryWork() {
    return seenAtOrdinaryWork;
  }

  boolean wasCut() {
    return cut;
  }
}
