package dev.curfew.soak;

/**
 * The size of a run, from the system properties {@code soak.seed}, {@code soak.seconds}, {@code
 * soak.requests} and {@code soak.rate}. After its warm-up it lasts until it has had both its
 * seconds and its requests, and everything that should happen has.
 *
 * @param rate requests a second, which a busy machine need not reach
 */
record Size(int seed, int seconds, int requests, int rate) {
  /** Enough for the classes and caches of every common path to be in the baseline. */
  static final int WARM_UP_REQUESTS = 3000;

  Size {
    if (seconds < 1 || requests < 0 || rate < 1) {
      throw new IllegalArgumentException(
          "soak.seconds and soak.rate must be positive, and soak.requests not negative");
    }
  }

  static Size fromProperties() {
    return new Size(
        property("seed", 1),
        property("seconds", 20),
        property("requests", 0),
        property("rate", 1200));
  }

  int warmUpSeconds() {
    return Math.min(seconds / 5, 45);
  }

  /** A warm-up or a run that is not done by now never will be. */
  int limitSeconds() {
    return 2 * Math.max(seconds, requests / rate) + 300;
  }

  /** More requests than both phases can send at the rate. */
  int capacity() {
    return Math.multiplyExact(rate, 3 * limitSeconds()) + 2 * Load.CALLERS;
  }

  private static int property(String name, int otherwise) {
    return Integer.parseInt(System.getProperty("soak." + name, Integer.toString(otherwise)));
  }
}
