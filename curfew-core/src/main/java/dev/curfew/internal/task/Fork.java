package dev.curfew.internal.task;

import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.ItemWork;
import dev.curfew.internal.bulkhead.PermitQueue;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.Scopes;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Frame;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs blocking work on another thread, for {@code fork} and {@code forkEach}. */
public final class Fork<T extends @Nullable Object> extends Launch<T, T> {
  private Fork(TaskFuture<T> task, @Nullable Snapshot context, Callable<? extends T> work) {
    super(task, context, work);
  }

  public static <T extends @Nullable Object> void one(
      TaskFuture<T> task, @Nullable PermitQueue bulkhead, Callable<? extends T> work) {
    new Fork<T>(task, task.workScope().runtime().captureContext(), work).open(bulkhead, null).run();
  }

  /** Every item's scope opens at the same moment, which is what makes the budget shared. */
  public static <A extends @Nullable Object, T extends @Nullable Object, F extends TaskFuture<T>>
      List<F> each(
          ScopeSource source,
          Collection<? extends A> items,
          @Nullable PermitQueue batch,
          ItemWork<? super A, ? extends T> work,
          Function<Scope, F> newTask) {
    List<A> copy = new ArrayList<>(items); // so that a failing iterator leaves nothing running
    Scope enclosing = Frame.currentScope();
    ScopeRuntime runtime = source.runtimeUnder(enclosing);
    Snapshot context = runtime.captureContext();
    long now = runtime.now();
    long spared = CleanUp.sparedAt(enclosing, source.settings(), runtime, now);
    List<F> tasks = new ArrayList<>(copy.size());
    List<Runnable> starts = new ArrayList<>(copy.size());
    for (A item : copy) {
      F task =
          newTask.apply(
              Scopes.create(source.settings(), enclosing, Style.TASK, runtime, now, spared));
      tasks.add(task);
      starts.add(new Fork<T>(task, context, () -> work.apply(item)).open(source.queue(), batch));
    }
    // Only now, so that the opening does not compete for the tree's lock with the work.
    starts.forEach(Runnable::run);
    return Collections.unmodifiableList(tasks);
  }

  @Override
  void onReturn(Frame frame, T value) {
    Answers.succeed(task, frame, value);
  }
}
