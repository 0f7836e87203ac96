package dev.curfew.internal.task;

import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.Registration;
import dev.curfew.Verdict;
import dev.curfew.Work;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Scope.Decision;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.Scopes;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.ScopeEntry;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a stage's function as the work of the scope in which it was attached, and in that context,
 * whichever thread completes the stage. For a detached task it is the work of a new detached scope,
 * with the same budget.
 */
public final class StageFunction {
  private final TaskFuture<?> source;
  private final @Nullable Upstream upstream;
  private final @Nullable Scope scope;
  private final @Nullable Snapshot context;

  /** The future whose completion means that the function has run, or need not. */
  private volatile @Nullable TaskFuture<?> stage;

  private volatile boolean skippable;

  /** Keeps the scope open while the function is in its executor's queue. */
  private volatile @Nullable Registration queued;

  StageFunction(TaskFuture<?> source, @Nullable Upstream upstream) {
    this.source = source;
    this.upstream = upstream;
    scope = Frame.currentScope();
    context = (scope == null ? source.workScope() : scope).runtime().captureContext();
  }

  public Executor on(Executor executor) {
    Require.present(executor, "executor");
    // The JDK makes the same swap, in case the common pool has no threads.
    Executor chosen = executor == ForkJoinPool.commonPool() ? source.defaultExecutor() : executor;
    return job -> {
      if (isSkipped()) {
        job.run(); // it does nothing, and so is not worth the executor's time
        return;
      } else if (scope == null || isDetached()) {
        chosen.execute(job);
        return;
      }
      Registration hold = ScopeEntry.hold(scope);
      queued = hold;
      releaseWithStage();
      try {
        chosen.execute(job);
      } catch (RuntimeException | Error e) {
        hold.close();
        throw e;
      }
    };
  }

  public Runnable runnable(Runnable action) {
    Require.present(action, "action");
    return () -> run(false, action);
  }

  public <A extends @Nullable Object> Consumer<A> consumer(Consumer<? super A> action) {
    Require.present(action, "action");
    return a -> run(false, () -> action.accept(a));
  }

  public <A extends @Nullable Object, B extends @Nullable Object> BiConsumer<A, B> biConsumer(
      BiConsumer<? super A, ? super B> action) {
    Require.present(action, "action");
    return (a, b) -> run(false, () -> action.accept(a, b));
  }

  public <A extends @Nullable Object, R extends @Nullable Object> Function<A, R> function(
      Function<? super A, ? extends R> function) {
    Require.present(function, "function");
    return a -> get(false, () -> function.apply(a));
  }

  public <A extends @Nullable Object, B extends @Nullable Object, R extends @Nullable Object>
      BiFunction<A, B, R> biFunction(BiFunction<? super A, ? super B, ? extends R> function) {
    Require.present(function, "function");
    return (a, b) -> get(false, () -> function.apply(a, b));
  }

  /** For {@code exceptionally}, which is a future's {@code catch} block, and so is clean-up. */
  public <R extends @Nullable Object> Function<Throwable, R> catching(
      Function<Throwable, ? extends R> function) {
    Require.present(function, "function");
    return error -> get(true, () -> function.apply(error));
  }

  /** For {@code handle}, which is a {@code catch} block when it has a failure. */
  public <A extends @Nullable Object, R extends @Nullable Object>
      BiFunction<A, Throwable, R> handling(BiFunction<? super A, Throwable, ? extends R> function) {
    Require.present(function, "function");
    return (a, error) -> get(error != null, () -> function.apply(a, error));
  }

  /** For {@code whenComplete}, which is a future's {@code finally} block. */
  public <A extends @Nullable Object> BiConsumer<A, Throwable> finishing(
      BiConsumer<? super A, ? super Throwable> action) {
    Require.present(action, "action");
    return (a, error) -> run(true, () -> action.accept(a, error));
  }

  /** Makes the stage that a function of this class returns the new source. */
  public <A extends @Nullable Object, R extends @Nullable Object>
      Function<A, CompletionStage<R>> composing(Function<A, CompletionStage<R>> attached) {
    return a -> {
      CompletionStage<R> next = Require.present(attached.apply(a), "the function's stage");
      if (upstream != null) {
        upstream.add(next);
      }
      return next;
    };
  }

  boolean isAttachedIn(@Nullable Scope other) {
    return scope != null && scope == other;
  }

  void belongsTo(TaskFuture<?> own, boolean skip) {
    skippable = skip;
    stage = own;
    releaseWithStage();
  }

  <R extends @Nullable Object> R get(boolean cleansUp, Supplier<? extends R> function) {
    source.announce();
    if (isSkipped()) {
      throw new CancellationException(); // into the future behind the relay, which nobody has
    }
    if (upstream != null) {
      upstream.onFunctionBegun();
    }
    Work<R, RuntimeException> plain = function::get;
    Work<R, RuntimeException> work = cleansUp ? () -> ScopeEntry.asCleanUp(plain) : plain;
    try (Registration ignored = Carriers.restore(context)) {
      if (isDetached()) {
        return detached(work);
      } else if (ScopeEntry.isWorkingFor(scope) && (scope == null || !cleansUp)) {
        return function.get();
      }
      return ScopeEntry.callback(scope, function, work);
    } finally {
      Registration hold = queued;
      if (hold != null) {
        hold.close();
      }
    }
  }

  private void run(boolean cleansUp, Runnable action) {
    this.<@Nullable Void>get(
        cleansUp,
        () -> {
          action.run();
          return null;
        });
  }

  private <R extends @Nullable Object> R detached(Work<R, RuntimeException> work) {
    Scope head = source.workScope();
    ScopeRuntime runtime = head.runtime();
    Scope own =
        Scopes.create(head.settings().asPassive(), head, Style.TASK, runtime, runtime.now(), 0);
    own.open(null, true, null);
    try {
      return ScopeEntry.callback(own, work, work);
    } finally {
      if (own.decide(null, Verdict.SUCCESS) != Decision.ENDED) {
        own.release();
      }
    }
  }

  private boolean isSkipped() {
    TaskFuture<?> own = stage;
    return skippable && own != null && own.isDone();
  }

  private boolean isDetached() {
    return source.workScope().settings().detached();
  }

  /** The submission and the return of the stage can come in either order, so both call this. */
  private void releaseWithStage() {
    Registration hold = queued;
    TaskFuture<?> own = stage;
    if (hold != null && own != null) {
      own.whenAnswered(hold::close);
    }
  }
}
