package dev.curfew.internal.bulkhead;

/**
 * Tells which work comes with too little time to be worth starting: less than the quickest recent
 * success took, while other work with as little has just run out of time.
 *
 * <p>The evidence lapses, so such work is tried again every half second.
 */
final class ShortNotice {
  private static final int SUCCESSES_REMEMBERED = 64;
  private static final int LEAST_MISSES = 3;
  private static final long LAPSE = 500_000_000;

  // The quickest success of this batch, and of the one before.
  private long quickest = Long.MAX_VALUE;
  private long quickestBefore = Long.MAX_VALUE;
  private int successes;

  private int misses;
  private long triedAt;

  void add(long now, Run run) {
    if (run.succeeded()) {
      addSuccess(run.length());
    } else if (run.ranOutOfTime() && isShort(run.given())) {
      misses = Math.min(LEAST_MISSES, misses + 1);
      triedAt = now;
    }
  }

  private void addSuccess(long ran) {
    if (ran < 0.9 * least()) {
      misses = 0;
    }
    if (++successes % SUCCESSES_REMEMBERED == 0) {
      quickestBefore = quickest;
      quickest = ran;
    }
    quickest = Math.min(quickest, ran);
  }

  boolean refuses(long now, long timeLeft) {
    if (misses < LEAST_MISSES || !isShort(timeLeft)) {
      return false;
    }
    if (now - triedAt < LAPSE) {
      return true;
    }
    triedAt = now;
    return false;
  }

  private boolean isShort(long time) {
    return least() != Long.MAX_VALUE && time < least();
  }

  private long least() {
    return Math.min(quickest, quickestBefore);
  }
}
