package dev.curfew.spring.mvc;

import static java.util.Objects.requireNonNull;

import dev.curfew.spring.internal.Internals;
import java.lang.reflect.Field;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.web.context.request.async.WebAsyncManager;

/**
 * Stands in for the executor of one request's callable.
 *
 * <p>On a timeout Spring interrupts the callable through its future, even in the middle of a
 * rollback or a commit. So the future that Spring is given can be limited to taking the callable
 * out of the queue, and the scope then does the interrupting.
 */
final class CallableExecutor implements AsyncTaskExecutor {
  /** It has a setter, but no getter. */
  private static final Field EXECUTOR = Internals.field(WebAsyncManager.class, "taskExecutor");

  private final AsyncTaskExecutor executor;
  private final WebAsyncManager manager;
  private final UnaryOperator<Runnable> prepare;
  private final BooleanSupplier springMayInterrupt;

  private CallableExecutor(
      WebAsyncManager manager,
      UnaryOperator<Runnable> prepare,
      BooleanSupplier springMayInterrupt) {
    this.executor = (AsyncTaskExecutor) requireNonNull(Internals.read(EXECUTOR, manager));
    this.manager = manager;
    this.prepare = prepare;
    this.springMayInterrupt = springMayInterrupt;
  }

  /** Initializes this class, which fails on a version of Spring that lacks the field. */
  static void check() {}

  /**
   * Takes the manager's next callable.
   *
   * @param prepare is called once async handling has begun, and gives the job to submit
   */
  static void install(
      WebAsyncManager manager,
      UnaryOperator<Runnable> prepare,
      BooleanSupplier springMayInterrupt) {
    manager.setTaskExecutor(new CallableExecutor(manager, prepare, springMayInterrupt));
  }

  @Override
  public void execute(Runnable job) {
    submit(job);
  }

  @Override
  public Future<?> submit(Runnable job) {
    manager.setTaskExecutor(executor);
    Future<?> future = executor.submit(prepare.apply(job));
    return new CompletableFuture<>() {
      @Override
      public boolean cancel(boolean mayInterruptIfRunning) {
        return future.cancel(mayInterruptIfRunning && springMayInterrupt.getAsBoolean());
      }
    };
  }
}
