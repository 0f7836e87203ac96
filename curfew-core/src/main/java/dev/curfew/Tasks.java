package dev.curfew;

import dev.curfew.internal.base.Require;
import dev.curfew.internal.join.Join;
import dev.curfew.internal.join.Quorum;
import dev.curfew.internal.join.Settle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Joins tasks and other futures. Once a result is decided, the unfinished tasks of the current
 * scope are stopped and the successes that it leaves out go to their discard action. Another
 * scope's task is stopped only if nobody else wants it, and a detached or {@link Task#shared()
 * shared} one never. A future that Curfew did not make is left to run on, and the end is then
 * unconfirmed.
 *
 * <p>A result fails with the first failure, and carries the others as suppressed exceptions. What
 * the work of other inputs threw behind a successful result is in the late errors of its report. A
 * derived stage has the discard action of the task at the head of its chain. The result is a child
 * of the current scope, and its {@link Task#ended()} covers that scope's inputs.
 */
public final class Tasks {
  private Tasks() {}

  /** Every value, in input order. Fails on the first failure. */
  public static <T extends @Nullable Object> Task<List<T>> all(
      List<? extends CompletionStage<? extends T>> tasks) {
    return Tasks.<T, List<T>>join(Quorum.Kind.ALL, 0, tasks, values -> values);
  }

  /**
   * Like {@link #all}, for parts of different types. Once it has succeeded, each part's {@code
   * await()} returns at once.
   */
  public static Task<@Nullable Void> allOf(CompletionStage<?>... parts) {
    List<CompletionStage<?>> list = Arrays.asList(Require.present(parts, "parts"));
    return Tasks.<@Nullable Object, @Nullable Void>join(
        Quorum.Kind.ALL_OF, 0, list, values -> null);
  }

  /** The first success. Fails when every input has. */
  public static <T extends @Nullable Object> Task<T> any(
      List<? extends CompletionStage<? extends T>> tasks) {
    return Tasks.<T, T>join(Quorum.Kind.ANY, 1, atLeast(1, tasks), values -> values.get(0));
  }

  /** The first answer of any kind. */
  public static <T extends @Nullable Object> Task<T> race(
      List<? extends CompletionStage<? extends T>> tasks) {
    return Tasks.<T, T>join(Quorum.Kind.RACE, 1, atLeast(1, tasks), values -> values.get(0));
  }

  /** The first {@code needed} successes, as they arrived. Fails when too few can succeed. */
  public static <T extends @Nullable Object> Task<List<T>> quorum(
      int needed, List<? extends CompletionStage<? extends T>> tasks) {
    Require.atLeast(1, needed, "needed");
    return Tasks.<T, List<T>>join(
        Quorum.Kind.QUORUM, needed, atLeast(needed, tasks), values -> values);
  }

  /**
   * Every outcome, in input order. One reserve before the current scope's deadline it gives up on
   * the rest as {@link Outcome.TimedOut}, and stops them, except tasks of other scopes.
   */
  public static <T extends @Nullable Object> Task<List<Outcome<T>>> settle(
      List<? extends CompletionStage<? extends T>> tasks) {
    List<CompletionStage<? extends T>> inputs = copyOf(tasks);
    Task<List<Outcome<T>>> task =
        new Task<>(Join.newScope("settle", inputs, CurfewRuntime::globalScopes));
    new Settle<T>(task, inputs).start();
    return task;
  }

  private static <T extends @Nullable Object, R extends @Nullable Object> Task<R> join(
      Quorum.Kind kind,
      int needed,
      List<? extends CompletionStage<? extends T>> tasks,
      Function<List<T>, R> shape) {
    List<CompletionStage<? extends T>> inputs = copyOf(tasks);
    Task<R> task = new Task<>(Join.newScope(kind.scopeName(), inputs, CurfewRuntime::globalScopes));
    new Quorum<T, R>(task, kind, needed, inputs, shape).start();
    return task;
  }

  private static <T extends @Nullable Object> List<CompletionStage<? extends T>> copyOf(
      List<? extends CompletionStage<? extends T>> tasks) {
    return new ArrayList<>(Require.present(tasks, "tasks"));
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
