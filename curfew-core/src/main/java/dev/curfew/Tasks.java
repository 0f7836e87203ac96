package dev.curfew;

import dev.curfew.Quorum.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Joins tasks and other futures. Once a result is decided, the unfinished inputs are stopped and
 * the successes that it leaves out go to their discard action. So pass a {@link Task#copy()} of a
 * task that others need too.
 *
 * <p>A result fails with the first failure, and carries the others as suppressed exceptions. What
 * the work of other inputs threw behind a successful result is in the late errors of its report. A
 * derived stage has the discard action of the task at the head of its chain. The result is a child
 * of the current scope, and its {@link Task#ended()} covers the inputs.
 */
public final class Tasks {
  private Tasks() {}

  /** Every value, in input order. Fails on the first failure. */
  public static <T extends @Nullable Object> Task<List<T>> all(
      List<? extends CompletionStage<? extends T>> tasks) {
    return new Quorum<T, List<T>>(Kind.ALL, 0, tasks, values -> values).start();
  }

  /**
   * Like {@link #all}, for parts of different types. Once it has succeeded, each part's {@code
   * await()} returns at once.
   */
  public static Task<@Nullable Void> allOf(CompletionStage<?>... parts) {
    List<CompletionStage<?>> list = Arrays.asList(Require.present(parts, "parts"));
    return new Quorum<@Nullable Object, @Nullable Void>(Kind.ALL_OF, 0, list, values -> null)
        .start();
  }

  /** The first success. Fails when every input has. */
  public static <T extends @Nullable Object> Task<T> any(
      List<? extends CompletionStage<? extends T>> tasks) {
    return new Quorum<T, T>(Kind.ANY, 1, atLeast(1, tasks), values -> values.get(0)).start();
  }

  /** The first answer of any kind. */
  public static <T extends @Nullable Object> Task<T> race(
      List<? extends CompletionStage<? extends T>> tasks) {
    return new Quorum<T, T>(Kind.RACE, 1, atLeast(1, tasks), values -> values.get(0)).start();
  }

  /** The first {@code needed} successes, as they arrived. Fails when too few can succeed. */
  public static <T extends @Nullable Object> Task<List<T>> quorum(
      int needed, List<? extends CompletionStage<? extends T>> tasks) {
    Require.atLeast(1, needed, "needed");
    return new Quorum<T, List<T>>(Kind.QUORUM, needed, atLeast(needed, tasks), values -> values)
        .start();
  }

  /**
   * Every outcome, in input order. One reserve before the current scope's deadline it gives up on
   * the rest as {@link Outcome.TimedOut}, and stops them, except tasks of other scopes.
   */
  public static <T extends @Nullable Object> Task<List<Outcome<T>>> settle(
      List<? extends CompletionStage<? extends T>> tasks) {
    return Settle.of(tasks);
  }

  private static <L extends List<?>> L atLeast(int needed, L tasks) {
    int size = Require.present(tasks, "tasks").size();
    if (size < needed) {
      throw new IllegalArgumentException(
          "there are " + size + " tasks, so this can never succeed; pass at least " + needed);
    }
    return tasks;
  }
}
