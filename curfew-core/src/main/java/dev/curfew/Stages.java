package dev.curfew;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Stops, and waits for, a stage that a scope depends on: a task or anyone else's future. */
final class Stages {
  private Stages() {}

  /**
   * Stops a stage's work. A task gets the stop itself, so that a timeout stays a timeout.
   *
   * @param owner the scope whose end is in doubt if a foreign future is cancelled, since such a
   *     future says nothing of the work behind it
   */
  static void abandon(CompletionStage<?> stage, Stop stop, @Nullable Scope owner) {
    if (stage instanceof Task<?> task) {
      task.abandon(stop, owner);
      return;
    }
    Cleanup.run(
        owner == null ? stop.origin : owner,
        () -> {
          if (cancelForeign(stage) && owner != null) {
            owner.update(() -> owner.doubtLocked("a future was cancelled; its work may run on"));
          }
        });
  }

  /** Keeps a scope from ending before another has. Its own children already do. */
  static void awaitEnd(Scope other, Scope scope) {
    if (other.parent == scope || other.endedBeyondDoubt()) {
      return;
    }
    scope.retain();
    Ending.ended(other)
        .thenAccept(
            report -> {
              report.doubt().ifPresent(why -> scope.update(() -> scope.doubtLocked(why)));
              Nesting.run(scope, scope::release);
            });
  }

  /** Adds a dependent of Curfew's own, which counts as somebody seeing a failure. */
  static <T extends @Nullable Object> void listen(
      CompletionStage<? extends T> stage, BiFunction<T, @Nullable Throwable, Boolean> listener) {
    if (stage instanceof Task<? extends T> task) {
      task.markSeen();
      if (task.isDone() && !task.isCompletedExceptionally()) {
        boolean unused = listener.apply(task.join(), null); // saves making a dependent
      } else {
        task.listen(listener);
      }
    } else {
      stage.handle(listener);
    }
  }

  private static boolean cancelForeign(CompletionStage<?> stage) {
    try {
      CompletableFuture<?> future = stage.toCompletableFuture();
      return !future.isDone() && future.cancel(true);
    } catch (UnsupportedOperationException e) {
      return false; // it cannot be cancelled, so the scope stays open until it completes
    }
  }
}
