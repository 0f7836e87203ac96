package dev.curfew.internal.bulkhead;

/** What the work did during one stretch of time. Times are in nanoseconds. */
final class Sample {
  private final long from;
  private long until;
  private int arrivals;
  private int successes;
  private int losses;
  private int refusals;
  private double runSum;
  private double runSquares;
  private double lostTime;
  private long firstLossAt;
  private long lastLossAt;

  /** The sum, over the sample's time, of the number running. */
  private double busyTime;

  Sample(long from) {
    this.from = from;
    this.until = from;
  }

  /** Extends the sample to now. {@code running} is how many have run since the last call. */
  void extend(long now, int running) {
    busyTime += (double) running * (now - until);
    until = now;
  }

  void addArrival() {
    arrivals++;
  }

  void addSuccess(long ran) {
    successes++;
    runSum += (double) ran;
    runSquares += (double) ran * ran;
  }

  /** The time that work ran for each success. It is infinite with none. */
  double cost() {
    return successes == 0 ? Double.POSITIVE_INFINITY : (runSum + lostTime) / successes;
  }

  void addLoss(long ran) {
    lostTime += (double) ran;
    firstLossAt = losses++ == 0 ? until : firstLossAt;
    lastLossAt = until;
  }

  /** A failure that was not a loss says nothing of load. */
  void add(Run run, boolean lost) {
    if (run.succeeded()) {
      addSuccess(run.length());
    } else if (lost) {
      addLoss(run.length());
    }
  }

  void addRefusal() {
    refusals++;
  }

  long from() {
    return from;
  }

  long length() {
    return Math.max(1, until - from);
  }

  int arrivals() {
    return arrivals;
  }

  int successes() {
    return successes;
  }

  int losses() {
    return losses;
  }

  int refusals() {
    return refusals;
  }

  /** Successes a nanosecond. */
  double goodput() {
    return (double) successes / length();
  }

  double arrivalRate() {
    return (double) arrivals / length();
  }

  double meanRunning() {
    return busyTime / length();
  }

  /** How long a success ran. There must be one. */
  double meanRun() {
    return runSum / successes;
  }

  /** The standard deviation of the successes' runs. */
  double deviation() {
    return Math.sqrt(Math.max(0, runSquares / successes - meanRun() * meanRun()));
  }

  /** The standard error of {@link #meanRun}. */
  double error() {
    return deviation() / Math.sqrt(Math.max(1, successes - 1));
  }

  /** Whether the mean run is longer than this by more than chance explains. */
  boolean isSlowerThan(double run) {
    return successes > 0 && meanRun() - 2 * error() > run;
  }

  /** Whether the mean run is shorter than this by more than chance explains. */
  boolean isQuickerThan(double run) {
    return successes > 0 && meanRun() + 2 * error() < run;
  }

  /** The losses, as a part of the losses and successes. */
  double lostPart() {
    return losses / Math.max(1.0, losses + successes);
  }

  /** The time from the first loss to the last. */
  long lossSpan() {
    return lastLossAt - firstLossAt;
  }
}
