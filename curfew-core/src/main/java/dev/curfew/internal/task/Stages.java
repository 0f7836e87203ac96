package dev.curfew.internal.task;

import dev.curfew.Registration;
import dev.curfew.Verdict;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Ending;
import dev.curfew.internal.scope.Lineage;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeDetails;
import dev.curfew.internal.scope.Stop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What a scope may do to a stage that it waits for: a task, or anyone else's future. */
public final class Stages {
  private Stages() {}

  /** The scope of a task's work, or null for a future that Curfew did not make. */
  public static @Nullable Scope scopeOf(CompletionStage<?> stage) {
    return stage instanceof TaskFuture<?> task ? task.workScope() : null;
  }

  /** Whether it is a task that stands for exactly its scope's work. */
  public static boolean isHead(CompletionStage<?> stage) {
    return stage instanceof TaskFuture<?> task && task.isHead();
  }

  /** Whether it is a task that none of its users may stop. */
  public static boolean isProtected(CompletionStage<?> stage) {
    return stage instanceof TaskFuture<?> task
        && (task.isShared() || task.workScope().settings().detached());
  }

  /** Whether any stage, waiter or combinator still wants a task's answer. */
  public static boolean isWanted(TaskFuture<?> task) {
    return task.isWanted();
  }

  /** Stops a task's work at once if it can. Returns the rest, which may run callbacks. */
  public static Runnable stop(TaskFuture<?> task, Stop stop) {
    if (!task.isHead()) {
      return () -> task.abandon(stop);
    }
    return task.workScope().stopUnanswered(stop, true)
        ? () -> Answers.answerStop(task, task::answerWithStop)
        : () -> {};
  }

  /**
   * Keeps a scope from ending before the work behind a task has. That is only work begun beside the
   * scope: any other has an owner to wait for it, and may itself be waiting for this scope.
   */
  public static void coverEnd(TaskFuture<?> task, Scope scope) {
    if (task.isHead() && task.workScope().hasEndedConfirmed()) {
      return;
    }
    Upstream.findOpenWork(
        task,
        work -> {
          // Work with no outcome yet is going on because others want it.
          boolean over = task.isHead() || work.verdict() != Verdict.PENDING;
          if (over && Lineage.isBeside(work, scope)) {
            awaitEnd(work, scope);
          }
        },
        () -> leftRunning(scope));
  }

  public static void leftRunning(Scope scope) {
    scope.unconfirmed("a future that Curfew did not make was left to run on");
  }

  /**
   * Listens for the answer, which counts as seeing a failure and as wanting the work. Closing the
   * result takes both the want and the listener away, so that nothing gathers on a shared future.
   */
  public static <T extends @Nullable Object> Registration listen(
      CompletionStage<? extends T> stage, BiConsumer<T, @Nullable Throwable> listener) {
    if (!(stage instanceof TaskFuture<? extends T> task)) {
      return listenToForeign(stage, listener);
    }
    task.markSeen();
    if (task.isDone()) {
      tell(task, listener);
      return Carriers.NOTHING;
    }
    Runnable told = () -> tell(task, listener);
    task.want();
    task.whenAnswered(told);
    return () -> {
      if (task.waiters().remove(told)) {
        task.giveUp();
      }
    };
  }

  public static void madeOf(TaskFuture<?> task, @Nullable List<Result> parts) {
    task.madeOf(parts);
  }

  public static void keepReserve(TaskFuture<?> task) {
    task.keepReserve();
  }

  /** When a stage's work began, on the clock of the scope that waits for it. */
  public static long startOf(CompletionStage<?> stage, Scope waiting) {
    Scope work = scopeOf(stage);
    return work != null && work.runtime() == waiting.runtime()
        ? work.openedAt()
        : waiting.runtime().now();
  }

  static boolean isDone(Future<?> future) {
    try {
      return future.isDone();
    } catch (UnsupportedOperationException e) { // a minimal stage
      return ((CompletionStage<?>) future).toCompletableFuture().isDone();
    }
  }

  @SuppressWarnings("NullAway") // with an error there is no value
  private static <T extends @Nullable Object> void tell(
      TaskFuture<? extends T> task, BiConsumer<T, @Nullable Throwable> listener) {
    if (task.isCompletedExceptionally()) {
      listener.accept(null, task.listen((value, error) -> error).join());
    } else {
      listener.accept(task.join(), null);
    }
  }

  private static <T extends @Nullable Object> Registration listenToForeign(
      CompletionStage<? extends T> stage, BiConsumer<T, @Nullable Throwable> listener) {
    if (!(stage instanceof CompletableFuture<? extends T> future)) {
      stage.whenComplete(listener);
      return Carriers.NOTHING;
    }
    // Of the JDK's dependents, only that of anyOf is taken off a future that has not completed.
    CompletableFuture<Object> closed = new CompletableFuture<>();
    CompletableFuture.anyOf(future, closed)
        .whenComplete(
            (value, error) -> {
              if (value != closed) {
                future.whenComplete(listener);
              }
            });
    return () -> closed.complete(closed);
  }

  private static void awaitEnd(Scope other, Scope scope) {
    scope.retain();
    Ending.ended(other)
        .thenRun(
            () -> {
              String doubt = other.<@Nullable String>readDetails(ScopeDetails::doubt);
              if (doubt != null) {
                scope.unconfirmed(doubt);
              }
              Nesting.run(scope, scope::release);
            });
  }
}
