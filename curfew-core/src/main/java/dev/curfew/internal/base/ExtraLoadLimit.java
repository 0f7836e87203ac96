package dev.curfew.internal.base;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Caps the load that retries or hedges add. Each first attempt earns a fraction of an extra one.
 * Ten can be saved up, and are there at the start, so a quiet caller is not held back.
 */
public final class ExtraLoadLimit {
  private static final long ONE = 1_000_000;
  private static final long MOST = 10 * ONE;

  private final double fraction;
  private final long earned;
  private final AtomicLong balance;

  public ExtraLoadLimit(double fraction) {
    this.fraction = Require.fraction(fraction, "extraLoad");
    this.earned = Math.round(fraction * ONE);
    this.balance = new AtomicLong(earned == 0 ? 0 : MOST);
  }

  public double fraction() {
    return fraction;
  }

  public void earn() {
    if (balance.get() < MOST) {
      balance.updateAndGet(now -> Math.min(MOST, now + earned));
    }
  }

  public boolean spend() {
    return balance.getAndUpdate(now -> now >= ONE ? now - ONE : now) >= ONE;
  }
}
