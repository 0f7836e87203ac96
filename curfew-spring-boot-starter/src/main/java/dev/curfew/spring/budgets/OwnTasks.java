package dev.curfew.spring.budgets;

import dev.curfew.CurfewScope;
import dev.curfew.Task;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Tells the tasks that a scope began from futures that it only waits for, such as cached ones. */
public final class OwnTasks {
  private OwnTasks() {}

  /** Whether a stage is a task of this scope or of one inside it, which its stop reaches anyway. */
  public static boolean isOwnedBy(CurfewScope scope, CompletionStage<?> stage) {
    CurfewScope owner = stage instanceof Task<?> task ? task.scope() : null;
    while (owner != null && !owner.equals(scope)) {
      owner = owner.parent().orElse(null);
    }
    return owner != null;
  }

  /** A future with the same result. Cancelling it does nothing to the stage. */
  public static CompletableFuture<?> follower(CompletionStage<?> stage) {
    if (stage instanceof Task<?> task) {
      return task.copy();
    }
    CompletableFuture<@Nullable Object> follower = new CompletableFuture<>();
    stage.whenComplete(
        (value, error) -> {
          if (error == null) {
            follower.complete(value);
          } else {
            follower.completeExceptionally(error);
          }
        });
    return follower;
  }
}
