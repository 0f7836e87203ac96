package dev.curfew.internal.task;

import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.thread.Disposal;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A value, and how to discard it: by the action of the curfew that made it, or, if a combinator put
 * it together, part by part.
 */
public record Result(Scope maker, @Nullable Object value, @Nullable List<Result> parts) {
  /** The value of a stage. {@code owner} answers for one that is not a task. */
  public static Result of(CompletionStage<?> stage, @Nullable Object value, Scope owner) {
    return stage instanceof TaskFuture<?> task
        ? new Result(task.workScope(), value, task.parts())
        : new Result(owner, value, null);
  }

  /** Discards each value that is not in {@code taken}, an identity set, and adds it. */
  public void discard(Set<@Nullable Object> taken) {
    forEachLeaf(
        leaf -> {
          if (taken.add(leaf.value)) {
            Disposal.discard(leaf.maker, leaf.value);
          }
        });
  }

  public void forEachLeaf(Consumer<Result> visitor) {
    ArrayDeque<Result> rest = new ArrayDeque<>(List.of(this));
    for (Result next = rest.poll(); next != null; next = rest.poll()) {
      if (next.parts == null) {
        visitor.accept(next);
      } else {
        rest.addAll(next.parts);
      }
    }
  }

  public static Set<@Nullable Object> identitySet() {
    return Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>(2)));
  }
}
