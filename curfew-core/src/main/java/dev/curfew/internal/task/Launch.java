package dev.curfew.internal.task;

import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.Registration;
import dev.curfew.internal.bulkhead.Permit;
import dev.curfew.internal.bulkhead.PermitQueue;
import dev.curfew.internal.failure.Refusal;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.StopTarget;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.ScopeEntry;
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
abstract class Launch<T extends @Nullable Object, R extends @Nullable Object> extends StopTarget
    implements Runnable, Permit.Claimant {
  final TaskFuture<T> task;
  private final Scope scope;
  private final @Nullable Snapshot context;
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

  /** A racy read is harmless: {@link Scope#start} decides whether the work runs. */
  private @Nullable Callable<? extends R> work;

  Launch(TaskFuture<T> task, @Nullable Snapshot context, Callable<? extends R> work) {
    this.task = task;
    this.scope = task.workScope();
    this.context = context;
    this.work = work;
  }

  /** The work has returned, in this frame, which is still to be popped. */
  abstract void onReturn(Frame frame, R result);

  /**
   * Opens the scope. Running the result sets the work on its way, unless it is refused already.
   *
   * @param batch a limit to pass before the curfew's own bulkhead
   */
  final Runnable open(@Nullable PermitQueue bulkhead, @Nullable PermitQueue batch) {
    boolean limited = batch != null || bulkhead != null;
    Permit permit = limited ? Permit.claim(scope, this, bulkhead, batch) : null;
    if (!Answers.open(task, this, false)) {
      return () -> {};
    }
    return permit == null ? () -> admit(false) : permit::request;
  }

  @Override
  public void admit(boolean afterWaiting) {
    Executor own = scope.settings().executor();
    if (own != null && afterWaiting) {
      // This thread is ending another scope. A user's executor could block it, or run the work.
      scope.runtime().run(Lane.CALLBACK, () -> submit(own, false));
    } else {
      submit(own != null ? own : scope.runtime().workThreads(), afterWaiting);
    }
  }

  @Override
  public final void refuse(Refusal refusal, boolean afterWaiting) {
    if (afterWaiting) {
      // Ending this scope hands its permit to the next, which may be refused too: do not recurse.
      scope.runtime().run(Lane.CALLBACK, () -> Answers.refuse(task, this, refusal));
    } else {
      Answers.refuse(task, this, refusal);
    }
  }

  private void submit(Executor executor, boolean afterWaiting) {
    try {
      executor.execute(this);
    } catch (Throwable e) {
      String why = e instanceof RejectedExecutionException ? "rejected it" : "threw";
      refuse(Errors.refusal(scope, () -> "its executor " + why, e), afterWaiting);
    }
  }

  @Override
  public final void run() {
    Callable<? extends R> taken = work;
    if (taken == null) {
      return;
    }
    work = null;
    Frame frame = Frame.pushWork(Frame.stackOfThisThread(), scope, taken);
    if (!scope.start(this, frame, scope.runtime().now())) {
      frame.pop();
      return;
    }
    R result;
    try {
      result = frame.<R, Exception>run(() -> inCallersContext(taken));
    } catch (Throwable error) {
      Answers.failInFrame(task, frame, error);
      return;
    }
    onReturn(frame, result);
  }

  /** The observer enters inside the carried context, so that a span it sets is not overwritten. */
  private R inCallersContext(Callable<? extends R> taken) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    if (before != loader) {
      thread.setContextClassLoader(loader);
    }
    try (Registration restored = Carriers.restore(context);
        Registration observed = ScopeEntry.observe(scope)) {
      return taken.call();
    } finally {
      if (before != loader) {
        thread.setContextClassLoader(before);
      }
    }
  }

  @Override
  protected final void onStop(Handover handover) {
    work = null;
  }

  @Override
  protected final boolean isWaiting() {
    return true;
  }
}
