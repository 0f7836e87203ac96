package dev.curfew.internal.thread;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The handshake that keeps an interrupt inside the frame that it is meant for.
 *
 * <p>Sending one, pushing a frame that must not get it, and leaving a stopped frame exclude one
 * another through the monitor of the thread's stack. Without that, a sender could find the frame in
 * place, stall, and interrupt the thread's next job. A frame that leaves its scope unstopped can
 * never be sent anything, so work that finishes in time skips the monitor.
 *
 * <p>The monitor belongs to one thread's stack, so an interrupt that blocks, as it can while
 * closing a channel, holds up that thread alone.
 */
final class Interrupts {
  private Interrupts() {}

  /**
   * Interrupts a frame's thread, if nothing has changed since it was looked at.
   *
   * @param top the thread's top frame at that time
   * @param stillThere the last check, made as close to the interrupt as can be
   */
  static boolean send(Frame frame, Frame top, BooleanSupplier stillThere) {
    synchronized (frame.stack()) {
      if (frame.stack().getAcquire() != top || !stillThere.getAsBoolean()) {
        return false;
      }
      frame.progress().interrupted = true;
      frame.thread().interrupt();
      return true;
    }
  }

  /** Pushes a frame that no interrupt which was sent earlier may reach. */
  static void pushShelter(Frame frame) {
    synchronized (frame.stack()) {
      clearOurs(frame.below());
      frame.stack().setRelease(frame);
    }
  }

  /** For a frame that has become a barrier where it stands. */
  static void takeBackBelow(Frame barrier) {
    synchronized (barrier.stack()) {
      clearOurs(barrier.below());
    }
  }

  /** Pops a frame, takes back its interrupt, and lets the stop of a frame below go on. */
  static void leave(Frame frame) {
    Runnable resumed;
    synchronized (frame.stack()) {
      if (frame.wasInterrupted()) {
        Thread.interrupted();
      }
      frame.stack().setRelease(frame.below());
      Frame stopped = innermostStopped(frame.below());
      resumed = stopped == null ? null : ThreadWatch.resume(stopped);
    }
    if (resumed != null) {
      resumed.run();
    }
  }

  /** The frame whose stop may interrupt a thread that has this top frame. */
  static @Nullable Frame innermostStopped(@Nullable Frame top) {
    for (Frame frame = top; frame != null; frame = nextInReach(frame)) {
      if (frame.isInterruptible() && frame.hasStopped()) {
        return isHeldBack(frame) ? null : frame;
      }
    }
    return null;
  }

  /** A call opened inside a barrier inherits the stop, but must not bring its interrupt in. */
  private static boolean isHeldBack(Frame stopped) {
    Frame frame = stopped;
    while (frame != null && !frame.isBarrier()) {
      frame = frame.below();
    }
    return frame != null && !frame.isInterruptible() && frame.stop() == stopped.stop();
  }

  private static void clearOurs(@Nullable Frame from) {
    if (Thread.currentThread().isInterrupted()) {
      for (Frame frame = from; frame != null; frame = nextInReach(frame)) {
        if (frame.wasInterrupted()) {
          frame.progress().interrupted = false;
          Thread.interrupted();
        }
      }
    }
  }

  private static @Nullable Frame nextInReach(Frame frame) {
    return frame.isBarrier() ? null : frame.below();
  }
}
