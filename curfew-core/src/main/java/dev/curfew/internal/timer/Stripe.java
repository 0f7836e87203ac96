package dev.curfew.internal.timer;

import dev.curfew.internal.base.SpinLock;

/**
 * The one lock of a tree of scopes, which also guards the timer wheels that hold their alarms.
 *
 * <p>A root scope takes the stripe of the thread that opens it, and its descendants share it. So a
 * stop marks a whole tree in one step, and a scope that finishes in time takes the lock twice in
 * its life. Stripes are shared by all runtimes, since one tree may span several. No thread ever
 * holds two.
 */
public final class Stripe extends SpinLock {
  /** A power of two, between two and four times the number of processors. */
  static final int COUNT =
      Math.min(256, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4);

  private static final Stripe[] ALL = new Stripe[COUNT];

  static {
    for (int i = 0; i < COUNT; i++) {
      ALL[i] = new Stripe(i);
    }
  }

  private final int index;

  @SuppressWarnings("unused") // keeps two stripes off one cache line
  private long pad0, pad1, pad2, pad3, pad4, pad5, pad6, pad7, pad8, pad9, pad10, pad11, pad12;

  private Stripe(int index) {
    this.index = index;
  }

  static Stripe at(int index) {
    return ALL[index];
  }

  int index() {
    return index;
  }

  public static Stripe ofThisThread() {
    return ALL[(int) Thread.currentThread().getId() & (COUNT - 1)];
  }
}
