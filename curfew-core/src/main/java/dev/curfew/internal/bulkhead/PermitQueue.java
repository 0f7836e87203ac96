package dev.curfew.internal.bulkhead;

import java.util.function.Supplier;

/** Where a scope asks for its permit. */
public interface PermitQueue {
  /** What became of a request for a permit. */
  enum Admission {
    GRANTED,
    QUEUED,
    FULL,
    TOO_LATE,
    BACKLOG
  }

  /** The limit of a {@code forkEach}. */
  static PermitQueue forBatch(String name, int maxRunning) {
    return new FixedPermits(name, maxRunning, Integer.MAX_VALUE, true);
  }

  Admission request(Permit permit);

  /** Takes a permit out of the queue, or keeps it from joining. One that is held stays held. */
  void withdraw(Permit permit);

  /** Passes a held permit straight to the next entry, so that a newcomer cannot slip in between. */
  void giveBack(Permit permit);

  /**
   * For a refusal's message: the bulkhead as it is now. The text is made only if it is asked for.
   */
  Supplier<String> describeNow();
}
