package dev.curfew.apache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.Registration;
import java.util.concurrent.CompletableFuture;

/**
 * Times how long a connection that nobody needs may take to come to rest. That is no deadline: it
 * is real time under any clock, and no caller's outcome depends on it.
 */
final class Delays {
  private Delays() {}

  /** Runs a brief action on the JDK's timer thread, unless the result is closed first. */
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
