package dev.curfew.internal.task;

import dev.curfew.Outcome;
import dev.curfew.Registration;
import dev.curfew.Work;
import dev.curfew.internal.bulkhead.PermitQueue;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.failure.Refusal;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.StopTarget;
import dev.curfew.internal.thread.Disposal;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.ScopeEntry;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The work of a {@code callAsync}: a stage to follow, and to cancel on a stop. */
public final class AsyncCall<T extends @Nullable Object> extends StopTarget
    implements BiFunction<T, @Nullable Throwable, @Nullable Void> {
  /** What the stage stands for. */
  public enum Source {
    /** Anybody's work. A stop cancels it. */
    FUTURE,
    /**
     * The scope's own children or operations, such as a hedge's attempts. The stop reaches them
     * directly, and the scope has no other work, so their refusal is its refusal.
     */
    CHILDREN
  }

  private final TaskFuture<T> task;
  private final CompletionStage<? extends T> stage;
  private final Source source;

  private AsyncCall(TaskFuture<T> task, CompletionStage<? extends T> stage, Source source) {
    this.task = task;
    this.stage = stage;
    this.source = source;
  }

  public static <T extends @Nullable Object> void start(
      TaskFuture<T> task,
      @Nullable PermitQueue bulkhead,
      Source source,
      Callable<? extends CompletionStage<? extends T>> start) {
    if (bulkhead != null) {
      new Limited<T>(task, source, start).open(bulkhead, null).run();
      return;
    }
    Scope scope = task.workScope();
    Frame frame = Frame.pushWork(Frame.stackOfThisThread(), scope, start);
    if (!Answers.open(task, frame, true)) {
      frame.pop();
      return;
    }
    Work<CompletionStage<? extends T>, Exception> work = start::call;
    CompletionStage<? extends T> stage;
    try {
      stage = frame.run(scope.observer() == null ? work : ScopeEntry.observed(scope, work));
    } catch (Throwable error) {
      Answers.failInFrame(task, frame, error);
      return;
    }
    follow(task, frame, source, stage);
  }

  private static <T extends @Nullable Object> void follow(
      TaskFuture<T> task,
      Frame frame,
      Source source,
      @Nullable CompletionStage<? extends T> stage) {
    if (stage == null) {
      Answers.failInFrame(
          task,
          frame,
          new NullPointerException("callAsync's function returned null; return a stage"));
    } else if (Stages.isProtected(stage)) {
      SharedCall.follow(task, frame, stage);
    } else {
      AsyncCall<T> call = new AsyncCall<>(task, stage, source);
      task.workScope().handOver(frame, call);
      frame.pop();
      if (stage instanceof TaskFuture) {
        Stages.<T>listen(stage, call::apply);
      } else {
        stage.handle(call);
      }
    }
  }

  @Override
  protected void onStop(Handover handover) {
    if (source == Source.FUTURE) {
      Scope scope = task.workScope();
      handover.retain();
      // Cancelling a future runs its callbacks.
      handover.run(Lane.CALLBACK, () -> scope.releaseAfter(() -> cancel(scope)));
    }
  }

  private void cancel(Scope scope) {
    if (stage instanceof TaskFuture<?> inner) {
      inner.abandon(Objects.requireNonNull(scope.stop()));
    } else {
      Disposal.run(
          scope,
          () -> {
            if (cancelForeign()) {
              scope.unconfirmed("a future was cancelled; its work may run on");
            }
          });
    }
  }

  private boolean cancelForeign() {
    try {
      CompletableFuture<?> future = stage.toCompletableFuture();
      return !future.isDone() && future.cancel(true);
    } catch (UnsupportedOperationException e) {
      return false; // it cannot be cancelled, so the scope stays open until it completes
    }
  }

  /** The stage has completed. */
  @Override
  public @Nullable Void apply(T value, @Nullable Throwable error) {
    Nesting.run(task.workScope(), () -> conclude(value, error));
    return null;
  }

  private void conclude(T value, @Nullable Throwable error) {
    Scope scope = task.workScope();
    if (stage instanceof TaskFuture<?> inner) {
      Stages.coverEnd(inner, scope);
      task.madeOf(inner.parts());
    }
    if (error == null) {
      Answers.succeed(task, this, value);
    } else if (Failures.unwrap(error) instanceof CancellationException && scope.stop() != null) {
      scope.release(this); // only the echo of our own cancel
    } else {
      boolean passesOn = source == Source.CHILDREN && Failures.unwrap(error) instanceof Refusal;
      Answers.fail(task, this, error, passesOn ? Outcome.of(null, error) : Failures.ofStage(error));
    }
  }

  /** Follows a detached or shared task. A stop only ends the wait for it. */
  private static final class SharedCall extends StopTarget {
    private final Scope scope;
    private final AtomicBoolean over = new AtomicBoolean();
    private volatile Registration listening = Carriers.NOTHING;

    private SharedCall(Scope scope) {
      this.scope = scope;
    }

    static <T extends @Nullable Object> void follow(
        TaskFuture<T> task, Frame frame, CompletionStage<? extends T> stage) {
      SharedCall call = new SharedCall(task.workScope());
      task.madeOf(List.of()); // others have the same value, so it is never discarded
      call.scope.handOver(frame, call);
      frame.pop();
      call.listening =
          Stages.<T>listen(
              stage,
              (value, error) -> Nesting.run(call.scope, () -> call.conclude(task, value, error)));
      if (call.over.get()) {
        call.listening.close();
      }
    }

    private <T extends @Nullable Object> void conclude(
        TaskFuture<T> task, T value, @Nullable Throwable error) {
      if (over.getAndSet(true)) {
        return;
      }
      if (error == null) {
        Answers.succeed(task, this, value);
      } else {
        Answers.fail(task, this, error, Failures.ofStage(error));
      }
    }

    @Override
    protected void onStop(Handover handover) {
      handover.run(
          Lane.CALLBACK,
          () -> {
            if (!over.getAndSet(true)) {
              listening.close();
              scope.release(this);
            }
          });
    }
  }

  /** Behind a bulkhead: starts on the calling thread if a permit is free, else on the executor. */
  private static final class Limited<T extends @Nullable Object>
      extends Launch<T, CompletionStage<? extends T>> {
    private final Source source;

    Limited(
        TaskFuture<T> task, Source source, Callable<? extends CompletionStage<? extends T>> start) {
      super(task, task.workScope().runtime().captureContext(), start);
      this.source = source;
    }

    @Override
    public void admit(boolean afterWaiting) {
      if (afterWaiting) {
        super.admit(true);
      } else {
        run();
      }
    }

    @Override
    void onReturn(Frame frame, CompletionStage<? extends T> stage) {
      follow(task, frame, source, stage);
    }
  }
}
