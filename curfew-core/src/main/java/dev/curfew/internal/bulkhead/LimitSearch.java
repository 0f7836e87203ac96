package dev.curfew.internal.bulkhead;

/**
 * Finds and follows the limit for work that is overloaded.
 *
 * <p>Once a dependency is busy, its run time grows in step with the number running. So after each
 * round the limit is scaled by the target run over the mean run of the round's successes. Work that
 * hangs has no say in that, and simply earns more room.
 *
 * <p>The target rests on the usual run, which changes and cannot be seen through a queue. A
 * <i>probe</i> measures it: a round with a limit too low for a queue to form. The search begins
 * with one, and gives up if that shows that a limit does not help. It probes again now and then,
 * and whenever a cut has not made the work quicker.
 */
final class LimitSearch {
  private static final int MOST = 1_000_000;
  private static final int LEAST_SUCCESSES = 4;
  private static final int ENOUGH_ENDS = 32;
  private static final int ROUNDS_BETWEEN_PROBES = 24;
  private static final int ROUNDS_UNDER_CEILING = 24;

  private enum Phase {
    FIRST_PROBE,
    PROBE,
    FOLLOW,
    GIVEN_UP
  }

  private final Timing timing;
  private final double costUnlimited;

  /** The work that was running when the search began. */
  private final Sample unlimited;

  private Phase phase = Phase.FIRST_PROBE;
  private double limit;
  private Sample round;
  private Sample lastRound;
  private int lastLimit;

  /** Work that started before this says nothing of the present limit. */
  private long changedAt;

  /** Whether more are running than the limit allows, so that the round has not really begun. */
  private boolean draining = true;

  /** Successes a nanosecond, outside a probe. */
  private double goodput;

  /** Just under a limit that lost work. It matters where one more running is too many. */
  private double ceiling = MOST;

  private int roundsUnderCeiling;
  private int roundsToProbe = 3;
  private int quickRounds;
  private int slowRounds;

  LimitSearch(Timing timing, OverloadDetector detector, long now, int running) {
    this.timing = timing;
    this.costUnlimited = detector.cost();
    this.goodput = detector.bestGoodput();
    this.round = new Sample(now);
    this.lastRound = round;
    this.unlimited = new Sample(now);
    this.changedAt = now;
    double guess = goodput > 0 ? goodput * timing.usualRun() : running / 4.0;
    this.limit = Math.max(2, Math.min(Math.round(guess), running / 2));
  }

  int limit() {
    return (int) limit;
  }

  /** The round that is going on. */
  Sample round() {
    return round;
  }

  Sample lastRound() {
    return lastRound;
  }

  double goodput() {
    return goodput;
  }

  boolean isProbing() {
    return phase == Phase.FIRST_PROBE || phase == Phase.PROBE;
  }

  boolean hasGivenUp() {
    return phase == Phase.GIVEN_UP;
  }

  /** How long work takes under this limit. Zero if that is not known. */
  double expectedRun() {
    return lastRound.successes() == 0 ? 0 : Math.min(lastRound.meanRun(), timing.targetRun());
  }

  void addEnd(long now, Run run, boolean lost, int running) {
    if (draining) {
      draining = running >= limit();
      round = new Sample(now);
    }
    if (run.startedAt() < changedAt) {
      if (phase == Phase.FIRST_PROBE) {
        addUnlimited(now, run, lost);
      }
      return;
    }
    round.add(run, lost);
    if (isRoundOver()) {
      int before = limit();
      double next = isProbing() ? afterProbe() : afterRound();
      limit = Math.max(1, Math.min(next, ceiling));
      if (limit() > 1.2 * before || limit() < 0.85 * before) {
        changedAt = now;
      }
      draining = running > limit();
      lastLimit = before;
      lastRound = round;
      round = new Sample(now);
    }
  }

  /** If the work from before the limit succeeds far faster than it could have, it was only slow. */
  private void addUnlimited(long now, Run run, boolean lost) {
    unlimited.extend(now, 0);
    unlimited.add(run, lost);
    if (unlimited.losses() == 0
        && unlimited.successes() >= ENOUGH_ENDS / 2
        && unlimited.length() >= timing.allowed() / 8
        && unlimited.goodput() > 2 * goodput) {
      timing.setUsualRun(unlimited.meanRun());
      phase = Phase.GIVEN_UP;
    }
  }

  /**
   * The first to end after a change are the quickest, so a round lasts until slow ones have too.
   */
  private boolean isRoundOver() {
    if (round.successes() == 0) {
      return round.losses() >= Math.max(2, Math.min(limit, ENOUGH_ENDS / 2));
    }
    if (round.successes() < LEAST_SUCCESSES) {
      return round.losses() >= ENOUGH_ENDS / 2
          || (round.losses() >= 3 && (round.meanRun() > timing.slowRun() || grewTooFar()));
    }
    double run = round.meanRun();
    int ends = round.successes() + round.losses();
    return round.length() >= Math.max(run + 4 * round.deviation(), timing.allowed() / 8)
        && ends >= 0.9 * round.meanRunning()
        && (ends >= ENOUGH_ENDS || round.error() < run / 12);
  }

  private double afterProbe() {
    double usual = timing.usualRun();
    if (round.successes() == 0) {
      return Math.max(limit / 4, Math.min(limit, Math.max(2, goodput * usual / 2)));
    }
    double run = round.meanRun();
    boolean first = phase == Phase.FIRST_PROBE;
    boolean mostlyLost = round.losses() > round.successes();
    boolean changedNothing = Math.abs(round.cost() / costUnlimited - 1.05) < 0.25;
    if (first && (changedNothing || (mostlyLost && run < timing.targetRun()))) {
      phase = Phase.GIVEN_UP;
    } else if (round.lostPart() > 0.25 && run > timing.slowRun() && slowRounds++ == 0) {
      return Math.round(0.7 * limit); // there was still a queue, perhaps of work that was given up
    } else {
      phase = Phase.FOLLOW;
    }
    slowRounds = 0;
    if (run + round.error() < 0.9 * usual || run - round.error() > 1.3 * usual) {
      roundsToProbe = 2;
    }
    timing.setUsualRun(run);
    return Math.max(limit / run, goodput) * timing.targetRun();
  }

  private double afterRound() {
    double run = round.successes() == 0 ? timing.allowed() : round.meanRun();
    goodput = round.meanRunning() / round.cost();
    roundsToProbe -= round.lostPart() > 0.25 && run > 0.75 * timing.allowed() ? 8 : 1;
    if (grewTooFar()) {
      ceiling = limit() - 1;
      roundsUnderCeiling = 0;
      quickRounds = 0;
      return lastLimit;
    }
    if (++roundsUnderCeiling > ROUNDS_UNDER_CEILING) {
      ceiling = MOST;
    }
    if (round.isQuickerThan(timing.usualRun())) {
      timing.setUsualRun((timing.usualRun() + run) / 2);
    }
    double target = timing.targetRun();
    boolean quick = run <= (timing.usualRun() + target) / 2;
    boolean slow = run > Math.min(1.25 * target, (target + timing.allowed()) / 2);
    quickRounds = quick ? quickRounds + 1 : 0;
    slowRounds = slow ? slowRounds + 1 : 0;
    if (run <= target && round.meanRunning() < 0.75 * limit()) {
      return limit;
    }
    if (quick) {
      return Math.max(limit + 1, limit * Math.min(2, Math.pow(target / run, quickRounds)));
    }
    if (slowRounds >= 2 || (roundsToProbe <= 0 && !slow)) {
      return probe(run);
    }
    return slow ? limit() * Math.max(0.5, target / run) : limit * Math.sqrt(target / run);
  }

  /** Whether work is being lost since the last rise, and the rise was enough to explain that. */
  private boolean grewTooFar() {
    return phase == Phase.FOLLOW
        && limit() > lastLimit
        && lastRound.successes() > 0
        && round.lostPart() > lastRound.lostPart() + 0.15
        && lastRound.meanRun() * limit() / lastLimit > 0.85 * timing.allowed();
  }

  private double probe(double run) {
    double unqueued = Math.min(round.meanRunning(), limit()) * timing.usualRun() / run;
    phase = Phase.PROBE;
    slowRounds = 0;
    roundsToProbe = ROUNDS_BETWEEN_PROBES;
    return Math.round(0.8 * Math.max(unqueued, limit / 2));
  }
}
