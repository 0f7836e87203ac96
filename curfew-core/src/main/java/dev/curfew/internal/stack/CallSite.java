package dev.curfew.internal.stack;

/**
 * What the bytecode says of one line of a stack trace.
 *
 * @param cleansUp whether the call is made from a {@code catch} or {@code finally}, or is a {@code
 *     close}
 * @param retries whether it is in a {@code catch} that goes on to try again, by a loop or a call
 * @param pollsAhead whether the method can go on to test the thread's interrupt flag
 * @param loopsBlindly whether the method can come round to this call again without that test
 * @param returnsNothing whether the method is {@code void}, and so cannot tell its caller to stop
 * @param entersScope whether the method calls {@code CurfewScope.enter}
 */
record CallSite(
    boolean cleansUp,
    boolean retries,
    boolean pollsAhead,
    boolean loopsBlindly,
    OnInterrupt onInterrupt,
    boolean returnsNothing,
    boolean entersScope) {

  /** What the method does if the call throws {@link InterruptedException}. */
  enum OnInterrupt {
    /** An exception goes on to the caller. */
    THROWS,
    /** It carries on, with the flag clear or on its way to a test of it. */
    CARRIES_ON,
    /** It sets the flag again and returns. */
    RETURNS_FLAGGED,
    /** It goes back to the same wait, and the flag is set again, then or when the wait is over. */
    WAITS_AGAIN_FLAGGED
  }

  /** For a class that cannot be read, or has no line numbers. */
  static final CallSite ORDINARY =
      new CallSite(false, false, false, false, OnInterrupt.THROWS, false, false);
}
