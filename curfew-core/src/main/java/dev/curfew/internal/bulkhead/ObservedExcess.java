package dev.curfew.internal.bulkhead;

import dev.curfew.internal.base.Nanos;

/**
 * What an adaptive bulkhead would refuse, in observe-only mode. No limit can be tried there. But
 * under overload any limit admits one piece of work for each that ends, so the rest is the excess.
 */
final class ObservedExcess {
  /** Stands for the short queue, from which a permit is taken as soon as it is free. */
  private static final int MOST_FREED = 8;

  private long overloadedUntil;
  private int freed;

  /** Work has ended, and has shown overload that is taken to last for so many nanoseconds. */
  void onEnd(long now, long overloadedFor) {
    overloadedUntil = Math.max(overloadedUntil, Nanos.plus(now, overloadedFor));
    freed = Math.min(MOST_FREED, freed + 1);
  }

  boolean refuses(long now) {
    if (freed > 0) {
      freed--;
      return false;
    }
    return now < overloadedUntil;
  }
}
