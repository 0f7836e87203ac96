package dev.curfew;

import dev.curfew.Scope.Style;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The work of a {@code callAsync}: a stage to follow, and to cancel on a stop. */
final class AsyncCall<T extends @Nullable Object> extends Member
    implements BiFunction<T, @Nullable Throwable, @Nullable Void> {
  private final Task<T> task;
  private final CompletionStage<? extends T> stage;

  private AsyncCall(Task<T> task, CompletionStage<? extends T> stage) {
    this.task = task;
    this.stage = stage;
  }

  static <T extends @Nullable Object> Task<T> start(
      Curfew curfew, Callable<? extends CompletionStage<? extends T>> start) {
    AtomicReference<@Nullable Frame> stack = Frame.stack();
    Scope scope = curfew.newScope(Frame.currentScope(stack), Style.TASK);
    if (curfew.bulkhead != null) {
      return new Limited<T>(scope, start).launch();
    }
    Task<T> task = new Task<>(scope, false);
    Frame frame = Frame.pushWork(stack, scope);
    if (Answers.open(task, frame, true)) {
      follow(task, frame, Listeners.bind(scope, start));
    } else {
      frame.pop();
    }
    return task;
  }

  private static <T extends @Nullable Object> void follow(
      Task<T> task, Frame frame, Callable<? extends CompletionStage<? extends T>> start) {
    Scope scope = task.scope;
    CompletionStage<? extends T> stage;
    try {
      stage = start.call();
      Objects.requireNonNull(stage, "callAsync's function returned null; return a stage");
    } catch (Throwable error) {
      Fork.failInFrame(task, frame, error);
      return;
    }
    AsyncCall<T> call = new AsyncCall<>(task, stage);
    boolean running = scope.locked(() -> scope.handOverLocked(frame, call));
    frame.pop();
    if (!running) {
      Stages.abandon(stage, Objects.requireNonNull(scope.stop), scope);
    }
    stage.handle(call);
  }

  @Override
  void onStop(Stop stop) {
    task.scope.deliverBeforeEndLocked(() -> Stages.abandon(stage, stop, task.scope));
  }

  /** The stage has completed. */
  @Override
  public @Nullable Void apply(T value, @Nullable Throwable error) {
    Nesting.run(task.scope, () -> conclude(value, error));
    return null;
  }

  private void conclude(T value, @Nullable Throwable error) {
    Scope scope = task.scope;
    if (stage instanceof Task<?> inner) {
      Stages.awaitEnd(inner.scope, scope);
      task.parts = inner.parts;
    }
    if (error == null) {
      Answers.succeed(task, this, value);
    } else if (Failures.unwrap(error) instanceof CancellationException) {
      if (scope.stop != null) {
        scope.release(this); // only the echo of our own cancel
      } else {
        Answers.fail(task, this, error, Outcome.of(null, error));
      }
    } else if (stage instanceof Hedge.Attempts
        && Outcome.of(null, error) instanceof Outcome.Rejected<?> rejected) {
      Answers.fail(task, this, error, rejected); // a hedge has no work but its attempts
    } else {
      Answers.fail(task, this, error, Failures.ofWork(error));
    }
  }

  /** Behind a bulkhead: starts on the calling thread if a permit is free, else on the executor. */
  private static final class Limited<T extends @Nullable Object>
      extends Launch<T, CompletionStage<? extends T>> {
    Limited(Scope scope, Callable<? extends CompletionStage<? extends T>> start) {
      super(scope, scope.runtime().capture(), start);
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
    void perform(Frame frame, Callable<? extends CompletionStage<? extends T>> start) {
      follow(task, frame, start);
    }
  }
}
