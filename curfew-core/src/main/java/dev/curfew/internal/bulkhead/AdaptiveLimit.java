package dev.curfew.internal.bulkhead;

import org.jspecify.annotations.Nullable;

/**
 * The rule of an adaptive bulkhead: times in, limits out. It has no clock and no lock of its own.
 * Times are in nanoseconds.
 *
 * <p>There is no limit until the {@link OverloadDetector} finds overload. Then a {@link
 * LimitSearch} sets one, until nothing has been refused for a while. What is over the limit waits,
 * so that a burst or a mistaken limit costs little. Only once the excess has lasted is the queue
 * cut short, so that refusals come at once.
 */
final class AdaptiveLimit {
  static final int MOST_QUEUED = 1000;

  /** The limit is lifted after this many budgets without a refusal. */
  private static final int CALM_BUDGETS = 6;

  private final Timing timing = new Timing();
  private final OverloadDetector detector;
  private @Nullable LimitSearch search;
  private long now;
  private long refusedAt;
  private long startedAt;

  /** How many are running, apart from the stuck. */
  private int running;

  /** How many of those that were running at {@link #stuckAt} still are. */
  private int stuck;

  private long stuckAt = Long.MIN_VALUE;

  /** The last half budget. */
  private Sample demand;

  /** Whether every arrival of {@link #demand} has found others waiting. */
  private boolean queueStood;

  /** How long the queue has stood, or a tenth of the arrivals been refused, while work succeeds. */
  private long excessLength;

  AdaptiveLimit(long now) {
    this.now = now;
    this.detector = new OverloadDetector(timing, now);
    this.demand = new Sample(now);
  }

  /** The latest time that it has been told. */
  long now() {
    return now;
  }

  /** How many may run. */
  int limit() {
    return search == null ? Integer.MAX_VALUE : search.limit() + stuck;
  }

  /** How many may wait. A short queue is just enough to leave no permit unused. */
  int room() {
    if (search == null || excessLength < 1.4 * timing.allowed()) {
      return MOST_QUEUED;
    }
    double servedSoon = search.goodput() * (timing.allowed() - timing.usualRun()) / 8;
    return (int) Math.min(MOST_QUEUED, 2 + search.limit() / 4.0 + Math.min(16, servedSoon));
  }

  /** Work with less time left than this is not worth a place in the queue. */
  long timeNeeded() {
    return search == null ? 0 : (long) Math.max(timing.usualRun(), search.expectedRun());
  }

  /** Whether to serve the newest first, given the time that the oldest has left. */
  boolean prefersNewest(long timeLeft) {
    return search == null
        || search.isProbing()
        || now - refusedAt < timing.allowed()
        || timeLeft < (timing.budget() + search.expectedRun()) / 2;
  }

  /** Work with a deadline has come. {@code budget} includes any time that it has already waited. */
  void onArrival(long time, long budget, boolean findsQueue) {
    advance(time);
    queueStood &= findsQueue;
    timing.addBudget(budget);
    sample().addArrival();
    demand.addArrival();
    if (search == null) {
      return;
    }
    if (running < search.limit()) {
      if (now - refusedAt > CALM_BUDGETS * timing.budget()) {
        lift(search);
      }
    } else if (now - startedAt > 1.5 * timing.budget()) {
      // All that is running has ignored its stop. It must not keep out the work that would show a
      // recovery, so it no longer counts.
      stuck += running;
      running = 0;
      stuckAt = startedAt;
    }
  }

  void onStart(long time) {
    advance(time);
    running++;
    startedAt = now;
  }

  /** Work has left the queue, or never joined it, for want of a permit. */
  void onRefusal() {
    refusedAt = now;
    demand.addRefusal();
  }

  /**
   * Work has ended.
   *
   * @return whether this shows overload that is not limited; the caller may then {@link #impose}
   */
  boolean onEnd(long time, Run run) {
    advance(time);
    if (stuck > 0 && run.startedAt() <= stuckAt) {
      stuck--;
      return false;
    }
    running--;
    if (timing.budget() == 0) {
      return false;
    }
    boolean lost = !run.succeeded() && timing.addFailure(run);
    if (run.succeeded()) {
      timing.addSuccess(run.length());
      demand.addSuccess(run.length());
    }
    if (search == null) {
      return run.succeeded()
          ? detector.addSuccess(now, run.length(), running)
          : lost && detector.addLoss(now, run.length(), running);
    }
    search.addEnd(now, run, lost, running);
    if (search.hasGivenUp()) {
      lift(search);
    }
    return false;
  }

  void impose() {
    search = new LimitSearch(timing, detector, now, running);
    refusedAt = now;
  }

  private void lift(LimitSearch ended) {
    detector.resume(now, ended.lastRound());
    search = null;
  }

  private Sample sample() {
    return search == null ? detector.sample() : search.round();
  }

  /**
   * Threads read the clock before they take the lock, so a time may be a little behind the last.
   */
  private void advance(long time) {
    now = Math.max(now, time);
    sample().extend(now, running);
    demand.extend(now, running);
    if (demand.length() > timing.allowed() / 2) {
      boolean excess = queueStood || 10 * demand.refusals() > demand.arrivals();
      excessLength = excess && demand.successes() > 0 ? excessLength + demand.length() : 0;
      queueStood = true;
      demand = new Sample(now);
    }
  }
}
