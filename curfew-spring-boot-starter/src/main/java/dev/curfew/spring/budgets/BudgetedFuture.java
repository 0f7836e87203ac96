package dev.curfew.spring.budgets;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A method's plain {@link Future}, answered by the deadline. A stop ends only the wait, since
 * others may share that future. The caller's own {@code cancel} still reaches it.
 */
final class BudgetedFuture implements Future<@Nullable Object> {
  private static final String WHY = "the wait for a future ended; its work may run on";

  private final Task<@Nullable Object> task;
  private volatile @Nullable Future<?> original;

  BudgetedFuture(Curfew curfew, Callable<@Nullable Future<?>> method) {
    task = curfew.<@Nullable Object>callAsync(() -> follow(method.call()));
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean cancelled = task.cancel(mayInterruptIfRunning);
    Future<?> known = original;
    if (known != null) {
      known.cancel(mayInterruptIfRunning);
    }
    return cancelled;
  }

  @Override
  public boolean isCancelled() {
    return task.isCancelled();
  }

  @Override
  public boolean isDone() {
    return task.isDone();
  }

  @Override
  public @Nullable Object get() throws InterruptedException, ExecutionException {
    return task.get();
  }

  @Override
  public @Nullable Object get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return task.get(timeout, unit);
  }

  private CompletionStage<?> follow(@Nullable Future<?> future) throws Exception {
    original = future;
    if (future instanceof CompletionStage<?> stage) {
      return BudgetInterceptor.cancellable(stage);
    } else if (future == null || future.isDone()) {
      return CompletableFuture.<@Nullable Object>completedFuture(
          future == null ? null : valueOf(future));
    }
    // It has no callback, so a thread must wait.
    Curfew wait = Curfew.inherit("wait").withRuntime(Curfew.current().runtime());
    return wait.<@Nullable Object>fork(() -> valueOf(future));
  }

  private static @Nullable Object valueOf(Future<?> future) throws Exception {
    try {
      return future.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception cause ? cause : e;
    } catch (InterruptedException e) {
      Curfew.current().parent().ifPresent(budgeted -> AdapterScope.of(budgeted).unconfirmed(WHY));
      throw e;
    }
  }
}
