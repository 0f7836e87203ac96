package dev.curfew.spring.mvc;

import static java.util.Objects.requireNonNull;

import dev.curfew.spring.internal.Internals;
import java.lang.reflect.Field;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.web.context.request.async.WebAsyncManager;

/**
 * Stands in for the executor of one request's callable.
 *
 * <p>On a timeout Spring interrupts the callable through its future. That would get past the core's
 * handshake, and land in a rollback or a commit. So the future that Spring is given can only take
 * the callable out of the queue, and the scope does the interrupting.
 */
final class CallableExecutor implements AsyncTaskExecutor {
  /** It has a setter, but no getter. */
  private static final Field EXECUTOR = Internals.field(WebAsyncManager.class, "taskExecutor");

  private final AsyncTaskExecutor executor;
  private final WebAsyncManager manager;
  private final Runnable beforeSubmit;
  private final boolean scopeInterrupts;

  private CallableExecutor(
      WebAsyncManager manager, Runnable beforeSubmit, boolean scopeInterrupts) {
    this.executor = (AsyncTaskExecutor) requireNonNull(Internals.read(EXECUTOR, manager));
    this.manager = manager;
    this.beforeSubmit = beforeSubmit;
    this.scopeInterrupts = scopeInterrupts;
  }

  static void install(WebAsyncManager manager, Runnable beforeSubmit, boolean scopeInterrupts) {
    manager.setTaskExecutor(new CallableExecutor(manager, beforeSubmit, scopeInterrupts));
  }

  @Override
  public void execute(Runnable job) {
    submit(job);
  }

  @Override
  public Future<?> submit(Runnable job) {
    manager.setTaskExecutor(executor);
    beforeSubmit.run();
    Future<?> future = executor.submit(job);
    if (!scopeInterrupts) {
      return future;
    }
    return new CompletableFuture<>() {
      @Override
      public boolean cancel(boolean mayInterruptIfRunning) {
        return future.cancel(false);
      }
    };
  }
}
