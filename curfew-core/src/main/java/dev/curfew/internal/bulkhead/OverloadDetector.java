package dev.curfew.internal.bulkhead;

/**
 * Watches unlimited work for the signs of a queue that it cannot see, such as a connection pool's.
 *
 * <p>Timeouts alone are no such sign. A dependency that hangs for some calls still answers the rest
 * quickly, and a limit would only lose those answers. A queue delays every call. So overload is one
 * of these:
 *
 * <ul>
 *   <li>Much work is lost, and what succeeds is slow too.
 *   <li>Nothing succeeds at all, after a rise in load or in run time, or for two seconds.
 *   <li>Successes come at a flat rate far below that of the arrivals, they are getting slower, and
 *       more is running than that rate can finish within the budget. This shows before any loss.
 * </ul>
 *
 * <p>Losses must be spread over a quarter of the budget. Those of a collector's pause all come at
 * its end.
 */
final class OverloadDetector {
  private static final int SAMPLE_SUCCESSES = 6;
  private static final int LEAST_LOSSES = 12;

  /** With fewer running than this there is no queue worth limiting. */
  private static final int LEAST_RUNNING = 4;

  /** The usual run follows slower work, and the best goodput fades, over this many budgets. */
  private static final int MEMORY = 20;

  /** How long all work may be lost with no sign of why, as it is in a stall or a cold start. */
  private static final double STALL_NANOS = 2e9;

  private final Timing timing;
  private Sample sample;
  private Sample previous;
  private double bestGoodput;
  private double usualArrivalRate;
  private long lastRun;

  // The losses since the last success, and how many there usually are before a quick success.
  private int lossesInARow;
  private long rowBeganAt;
  private double usualLossesInARow;

  OverloadDetector(Timing timing, long now) {
    this.timing = timing;
    this.sample = new Sample(now);
    this.previous = sample;
  }

  /** The sample that is being taken. */
  Sample sample() {
    return sample;
  }

  /** The most successes a nanosecond of late. Zero if there have been too few to tell. */
  double bestGoodput() {
    return bestGoodput;
  }

  /** What a success cost when overload was found. See {@link Sample#cost}. */
  double cost() {
    return lossesInARow > 0 ? Double.POSITIVE_INFINITY : previous.cost();
  }

  /** Starts again after a time under a limit, whose last round was this. */
  void resume(long now, Sample last) {
    sample = new Sample(now);
    previous = sample;
    bestGoodput = Math.max(bestGoodput, last.goodput());
    lossesInARow = 0;
    usualLossesInARow = Math.min(32, last.losses() / (last.successes() + 1.0));
  }

  /** Returns whether the work is overloaded. */
  boolean addLoss(long now, long ran, int running) {
    sample.addLoss(ran);
    rowBeganAt = lossesInARow++ == 0 ? now : rowBeganAt;
    if (!timing.knowsUsualRun() && sample.successes() > 0 && sample.losses() == 1) {
      timing.setUsualRun(sample.meanRun()); // there may be no more successes to learn from
    }
    boolean loadRose = sample.arrivalRate() > 1.5 * usualArrivalRate;
    boolean explained = timing.knowsUsualRun() && (loadRose || lastRun > timing.targetRun());
    return running >= LEAST_RUNNING
        && lossesInARow >= LEAST_LOSSES + 12 * usualLossesInARow
        && now - rowBeganAt >= Math.max(timing.allowed() / 4, explained ? 0 : STALL_NANOS);
  }

  /** Returns whether the work is overloaded. */
  boolean addSuccess(long now, long ran, int running) {
    sample.addSuccess(ran);
    lastRun = ran;
    if (ran <= timing.slowRun()) {
      double weight = lossesInARow > usualLossesInARow ? 0.25 : 0.05;
      usualLossesInARow += (Math.min(lossesInARow, 32) - usualLossesInARow) * weight;
    }
    lossesInARow = 0;
    if (sample.successes() < SAMPLE_SUCCESSES || sample.length() < timing.allowed() / 8) {
      return false;
    }
    boolean overloaded = timing.knowsUsualRun() && (isLosing() || isBuildingUp(running));
    if (!overloaded && mayBeLosing()) {
      return false; // a longer sample will tell
    }
    learn();
    previous = sample;
    sample = new Sample(now);
    return overloaded && running >= LEAST_RUNNING;
  }

  private boolean mayBeLosing() {
    return 3 * sample.losses() > 2 * sample.successes()
        && sample.meanRun() > timing.slowRun()
        && sample.length() < 4 * timing.allowed();
  }

  private boolean isLosing() {
    int ends = sample.successes() + sample.losses();
    return sample.losses() - Math.sqrt(ends) > 0.4 * ends
        && sample.lossSpan() >= timing.allowed() / 4
        && sample.isSlowerThan(timing.slowRun());
  }

  private boolean isBuildingUp(int running) {
    return isFallingBehind(previous)
        && isFallingBehind(sample)
        && sample.meanRun() > previous.meanRun()
        && sample.goodput() < 1.2 * previous.goodput()
        && running > Math.max(bestGoodput, sample.goodput()) * timing.allowed();
  }

  private boolean isFallingBehind(Sample of) {
    return of.arrivals() > 1.5 * of.successes()
        && of.losses() == 0
        && of.isSlowerThan(timing.targetRun());
  }

  /** A queue that builds slowly must not pass for the usual, so the usual run is slow to rise. */
  private void learn() {
    double fade = Math.min(0.25, sample.length() / (MEMORY * timing.allowed()));
    double usual = timing.usualRun();
    double weight = !timing.knowsUsualRun() ? 1 : sample.isQuickerThan(usual) ? 0.5 : fade;
    timing.setUsualRun(usual + (sample.meanRun() - usual) * weight);
    // Successes can come in a bunch, so a sample shorter than a run or two counts for less.
    double trust = Math.min(1, sample.length() / (2 * timing.usualRun()));
    double rise = sample.goodput() - bestGoodput;
    bestGoodput += rise > 0 ? rise * trust : -bestGoodput * fade;
    usualArrivalRate +=
        (sample.arrivalRate() - usualArrivalRate) * (usualArrivalRate == 0 ? 1 : 2 * fade);
  }
}
