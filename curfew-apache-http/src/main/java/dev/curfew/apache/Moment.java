package dev.curfew.apache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.Registration;
import java.util.concurrent.CompletableFuture;

/**
 * How long a connection that nobody needs gets to come to rest before it is dropped. It is no
 * deadline: it is real time under any clock, and no caller's outcome depends on it.
 */
final class Moment {
  private static final long MILLIS = 100;

  private Moment() {}

  /** Runs a brief action, a moment from now, unless the result is closed first. */
  static Registration later(Runnable action) {
    return after(MILLIS, action);
  }

  /** The same, for a connection that needs longer. */
  static Registration after(long millis, Runnable action) {
    CompletableFuture<Boolean> due = new CompletableFuture<>();
    due.completeOnTimeout(true, millis, MILLISECONDS)
        .thenAccept(
            passed -> {
              if (passed) {
                action.run();
              }
            });
    return () -> due.complete(false);
  }
}
