package dev.curfew;

import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Scope;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A future that reaches back to its work. It is answered by the deadline, with a {@link
 * TimeoutException} caused by a {@link DeadlineExceededException}, whether or not the work has
 * stopped by then; {@link #ended()} tells when it has.
 *
 * <p>Completing a task from outside ({@code cancel}, {@code complete…}, {@code orTimeout}, {@code
 * completeOnTimeout}) stops its work. So does completing a stage derived from it, unless another
 * stage or waiter still wants the answer, or the task is detached. To cache a task, keep its {@link
 * #shared()}. A task past its point of no return cannot be completed from outside.
 *
 * <p>A stage's function is the work of the scope in which it was attached, and runs in that
 * context. As in the JDK it is skipped once its stage is complete, except for those that see
 * failures: {@code whenComplete}, {@code handle} and {@code exceptionally…} always run.
 */
public final class Task<T extends @Nullable Object> extends Stage<T> {
  Task(Scope scope) {
    this(scope, Role.HEAD);
  }

  private Task(Scope scope, Role role) {
    super(scope, role);
  }

  /**
   * Waits for the value, for as long as the current scope has time.
   *
   * @throws DeadlineExceededException if this task or the current scope timed out
   * @throws CancelledException if either was cancelled, or this thread is interrupted
   * @throws CompletionException around a checked exception of the work; others come as they are
   */
  public T await() {
    Outcome<T> outcome = outcome(false);
    if (outcome instanceof Outcome.TimedOut<T> timedOut) {
      throw Failures.traced(timedOut.error());
    } else if (outcome instanceof Outcome.Cancelled<T> cancelled) {
      throw Failures.traced(cancelled.error());
    }
    return outcome.orThrow();
  }

  /**
   * Waits for the outcome, but only until one reserve before the current scope's deadline, so that
   * a fallback has time to run. It then gives {@link Outcome.TimedOut}, and stops this task if it
   * is the current scope's own work.
   *
   * @throws DeadlineExceededException if the current scope timed out
   * @throws CancelledException if the current scope was cancelled, or this thread is interrupted
   */
  public Outcome<T> awaitOutcome() {
    return outcome(true);
  }

  /** The scope of the work; for a derived stage, that of the task at the head of its chain. */
  public CurfewScope scope() {
    return CurfewScope.of(workScope());
  }

  /** Completes when the work of {@link #scope()} has really ended. */
  public CompletionStage<Report> ended() {
    return scope().ended();
  }

  /**
   * A task with the same answer that any number of users can be given, since none of them can stop
   * the work or change what the others get. Its {@code cancel} and {@code complete…} return false,
   * and its {@code orTimeout} and {@code completeOnTimeout} return a new task for that user alone.
   */
  public Task<T> shared() {
    return isShared() ? this : (Task<T>) view(Role.SHARED);
  }

  @Override
  public Task<T> completeAsync(Supplier<? extends T> supplier) {
    return completeAsync(supplier, defaultExecutor());
  }

  @Override
  public Task<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
    completeWith(supplier, executor);
    return this;
  }

  /** Stops the work as {@link Outcome.TimedOut} after this long, on the runtime's clock. */
  @Override
  public Task<T> orTimeout(long timeout, TimeUnit unit) {
    Task<T> limited = forOneUser();
    limited.timeOutAfter(Nanos.of(timeout, Require.present(unit, "unit")));
    return limited;
  }

  /** Stops the work and answers with a value after this long, on the runtime's clock. */
  @Override
  public Task<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
    Task<T> limited = forOneUser();
    limited.completeAfter(Nanos.of(timeout, Require.present(unit, "unit")), value);
    return limited;
  }

  @Override
  public Task<T> toCompletableFuture() {
    markSeen();
    return this;
  }

  /** A task, so that every stage derived from this one is a task too. */
  @Override
  public <U extends @Nullable Object> Task<U> newIncompleteFuture() {
    return newTask(Role.DERIVED);
  }

  /**
   * For Curfew's own use.
   *
   * @hidden
   */
  @Override
  @SuppressWarnings("InvalidBlockTag") // javadoc allows it
  protected <U extends @Nullable Object> Task<U> newTask(Role role) {
    return new Task<>(workScope(), role);
  }

  private Task<T> forOneUser() {
    return isShared() ? (Task<T>) view(Role.DERIVED) : this;
  }
}
