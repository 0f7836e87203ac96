package dev.curfew.internal.bulkhead;

/**
 * How long the work takes when nothing holds it up, and how long it may take. Both are learned.
 * Times are in nanoseconds.
 */
final class Timing {
  /** Zero until work has succeeded. */
  private double usualRun;

  /** The mean of recent budgets. Zero until work with a deadline has come. */
  private double budget;

  /** The part of the budget after which work is given up, by an inner timeout or by its caller. */
  private double usablePart = 1;

  boolean knowsUsualRun() {
    return usualRun > 0;
  }

  double usualRun() {
    return usualRun;
  }

  void setUsualRun(double run) {
    usualRun = Math.max(1, run);
  }

  double budget() {
    return budget;
  }

  void addBudget(long next) {
    budget = budget == 0 ? next : budget + (next - budget) / 16;
  }

  /** How long work can run and still succeed. */
  double allowed() {
    return Math.max(budget * usablePart, 1.1 * usualRun);
  }

  /** A mean run above this has used a quarter of the time that the work has to spare. */
  double slowRun() {
    return usualRun + (allowed() - usualRun) / 4;
  }

  /** The mean run to aim at: enough of a queue to keep the dependency busy, and no more. */
  double targetRun() {
    return Math.min(2 * usualRun, slowRun());
  }

  void addSuccess(long ran) {
    usablePart = Math.min(1, Math.max(usablePart, ran / budget));
  }

  /**
   * Takes note of work that did not succeed, and says whether it was lost to slowness. A quick
   * error was not, and nor was work that began with too little time.
   */
  boolean addFailure(Run run) {
    double tooLong = knowsUsualRun() ? Math.min(1.5 * usualRun, slowRun()) : budget / 8;
    if (run.length() < tooLong) {
      return false;
    }
    double part = run.ranOutOfTime() ? 1 : Math.min(1, run.length() / budget);
    usablePart += (part - usablePart) / 4;
    return true;
  }
}
