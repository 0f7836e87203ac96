package dev.curfew;

import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A task's way to a thread: through its bulkheads, then its executor.
 *
 * <p>If the scope stops on the way, the stop answers the task and ends the scope; this object then
 * lets go of the work, and does nothing if an executor still runs it.
 */
abstract class Launch<T extends @Nullable Object, R extends @Nullable Object> extends Member
    implements Runnable, Permit.Claimant {
  final Task<T> task;

  /** A racy read is harmless: {@link Scope#start} decides whether the work runs. */
  private @Nullable Callable<? extends R> work;

  Launch(Scope scope, ContextCarrier.@Nullable Snapshot context, Callable<? extends R> work) {
    this.task = new Task<>(scope, false);
    // The listener enters inside the carried context, so that a span it sets is not overwritten.
    this.work = Carriers.bind(context, Listeners.bind(scope, work));
  }

  /** Runs the work, on a thread that has started in the given frame, and pops that frame. */
  abstract void perform(Frame frame, Callable<? extends R> work);

  /** Opens the scope and sets the work on its way. */
  final Task<T> launch() {
    open(null).run();
    return task;
  }

  /**
   * Opens the scope. Running the result sets the work on its way, unless it is refused already.
   *
   * @param batch a limit to pass before the curfew's own bulkhead
   */
  final Runnable open(@Nullable Bulkhead batch) {
    Scope scope = task.scope;
    boolean limited = batch != null || scope.curfew.bulkhead != null;
    Permit permit = limited ? Permit.claim(scope, this, batch) : null;
    if (!Answers.open(task, this, false)) {
      return () -> {};
    }
    return permit == null ? () -> admit(false) : permit::request;
  }

  @Override
  public void admit(boolean afterWaiting) {
    Executor own = task.scope.curfew.executor;
    if (own != null && afterWaiting) {
      // This thread is ending another scope. A user's executor could block it, or run the work
      // here.
      task.scope.runtime().deliver(() -> submit(own, false));
    } else {
      submit(own != null ? own : task.scope.runtime().workThreads, afterWaiting);
    }
  }

  @Override
  public final void refuse(Refusal refusal, boolean afterWaiting) {
    if (afterWaiting) {
      // Ending this scope hands its permit to the next, which may be refused too: do not recurse.
      task.scope.runtime().deliver(() -> Answers.refuse(task, this, refusal));
    } else {
      Answers.refuse(task, this, refusal);
    }
  }

  private void submit(Executor executor, boolean afterWaiting) {
    try {
      executor.execute(this);
    } catch (Throwable e) {
      String why = e instanceof RejectedExecutionException ? "rejected it" : "threw";
      refuse(new Refusal(task.scope, () -> "its executor " + why, e), afterWaiting);
    }
  }

  @Override
  public final void run() {
    Callable<? extends R> taken = work;
    if (taken == null) {
      return;
    }
    work = null;
    Frame frame = Frame.pushWork(Frame.stack(), task.scope);
    if (task.scope.start(this, frame, task.scope.runtime().now())) {
      perform(frame, taken);
    } else {
      frame.pop();
    }
  }

  @Override
  final void onStop(Stop stop) {
    work = null;
  }
}
