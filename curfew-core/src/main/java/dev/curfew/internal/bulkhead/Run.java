package dev.curfew.internal.bulkhead;

/**
 * How one piece of work went, in nanoseconds.
 *
 * @param given the time from its start to its deadline
 */
record Run(long startedAt, long length, long given, boolean succeeded) {
  /** Whether it failed at its own deadline, and not at some earlier limit. */
  boolean ranOutOfTime() {
    return !succeeded && length >= 0.9 * given;
  }
}
