package dev.curfew;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A future that reaches back to its work. It is answered by the deadline, with a {@link
 * TimeoutException} caused by a {@link DeadlineExceededException}, whether or not the work has
 * stopped by then; {@link #ended()} tells when it has.
 *
 * <p>Completing a task from outside ({@code cancel}, {@code complete…}, {@code orTimeout}, {@code
 * completeOnTimeout}) stops its work, and so does completing a stage derived from it. To share or
 * cache a task, hand out a {@link #copy()} to each user. A task past its point of no return cannot
 * be completed from outside.
 *
 * <p>A stage's function runs in the scope and context in which it was attached, and runs even if
 * its own stage has been completed from outside meanwhile.
 */
public final class Task<T extends @Nullable Object> extends Stage<T> {
  private static final VarHandle AWAITING =
      Fields.handle(MethodHandles.lookup(), "awaiting", Awaiting.class);

  /** For a derived stage, the scope of the task at the head of its chain. */
  final Scope scope;

  final boolean derived;

  /** Where this task is counted as a failure that nobody has seen. Written under the stripe. */
  @Nullable UnseenFailures unseenIn;

  /** For a derived stage. Set before it is shared. */
  private @Nullable Upstream upstream;

  private volatile @Nullable Awaiting awaiting;

  /** Whether a stop thread is on its way to answer. Written under the stripe. */
  private boolean stopIsAnswer;

  /** What a combinator made the value from. Set before the answer. */
  @Nullable List<Result> parts;

  // These only decide whether to log, so they need not be exact.
  private boolean seen;
  private short limits;

  Task(Scope scope, boolean derived) {
    this.scope = scope;
    this.derived = derived;
  }

  /**
   * Waits for the value, for as long as the current scope has time.
   *
   * @throws DeadlineExceededException if this task or the current scope timed out
   * @throws CancelledException if either was cancelled, or this thread is interrupted
   * @throws CompletionException around a checked exception of the work; others come as they are
   */
  public T await() {
    Outcome<T> outcome = Awaiting.outcome(this, false);
    if (outcome instanceof Outcome.TimedOut<T> timedOut) {
      throw timedOut.error().traced();
    } else if (outcome instanceof Outcome.Cancelled<T> cancelled) {
      throw cancelled.error().traced();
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
    return Awaiting.outcome(this, true);
  }

  /** The scope of the work; for a derived stage, that of the task at the head of its chain. */
  public CurfewScope scope() {
    return scope.handle();
  }

  /** Completes when the work of {@link #scope()} has really ended. */
  public CompletionStage<Report> ended() {
    return Ending.ended(scope);
  }

  /** A plain future with the same answer. Completing or cancelling it does not touch the work. */
  @Override
  public CompletableFuture<T> copy() {
    markSeen();
    CompletableFuture<T> copy = new CompletableFuture<>();
    listen(
        (value, error) ->
            error == null
                ? copy.complete(value)
                : copy.completeExceptionally(
                    error instanceof CompletionException ? error : new CompletionException(error)));
    return copy;
  }

  // Completion from outside

  /** Stops the work, whatever the argument: whether to interrupt is the curfew's setting. */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return (!isDone() && abandon(Stop.cancel(scope, "its task was cancelled"), null))
        || isCancelled();
  }

  @Override
  public boolean complete(@Nullable T value) {
    return !isDone() && fromOutside(completedFromOutside(), null, () -> super.complete(value));
  }

  @Override
  public boolean completeExceptionally(Throwable error) {
    Require.present(error, "error");
    return !isDone() && fromOutside(completedFromOutside(), null, () -> answerExceptionally(error));
  }

  @Override
  public Task<T> completeAsync(Supplier<? extends T> supplier) {
    return completeAsync(supplier, defaultExecutor());
  }

  @Override
  public Task<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
    Require.present(supplier, "supplier");
    Attachment attachment = new Attachment(this);
    CompletableFuture.supplyAsync(() -> attachment.get(supplier), executor)
        .handle((value, error) -> error == null ? complete(value) : completeExceptionally(error));
    return this;
  }

  /** Stops the work as {@link Outcome.TimedOut} after this long, on the runtime's clock. */
  @Override
  public Task<T> orTimeout(long timeout, TimeUnit unit) {
    long limit = Nanos.of(timeout, Require.present(unit, "unit"));
    return after(limit, () -> abandon(Stop.taskLimit(scope, limit), null));
  }

  /** Stops the work and answers with a value after this long, on the runtime's clock. */
  @Override
  public Task<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
    long limit = Nanos.of(timeout, Require.present(unit, "unit"));
    return after(limit, () -> fromOutside(Stop.taskLimit(scope, limit), null, () -> answer(value)));
  }

  @Override
  public void obtrudeValue(T value) {
    complete(value);
    super.obtrudeValue(value);
  }

  @Override
  public void obtrudeException(Throwable error) {
    completeExceptionally(error);
    super.obtrudeException(error);
  }

  /** Stops the work and answers with that stop. Returns whether that is the answer. */
  boolean abandon(Stop stop, @Nullable Scope owner) {
    return !isDone() && fromOutside(stop, owner, () -> answerWith(stop));
  }

  private boolean fromOutside(Stop stop, @Nullable Scope owner, BooleanSupplier answer) {
    if (derived) {
      // Dependents run last to first. So the work is stopped after this stage has its answer, which
      // the stop would otherwise race to give, and before any callback of the user's can block.
      List<Task<?>> stopped = Collections.synchronizedList(new ArrayList<>());
      Upstream work = upstream;
      if (work != null) {
        listen((value, error) -> stopped.addAll(work.stop(stop, owner)));
      }
      boolean won = answer.getAsBoolean();
      List.copyOf(stopped).forEach(Task::answerWithStop);
      return won;
    }
    if (scope.stopUnanswered(stop, true) != null) {
      scope.answerStop(
          () -> {
            boolean unused = answer.getAsBoolean(); // the scope has made sure that it is the first
          });
      return true;
    }
    if (stopIsAnswer) {
      answerWithStop(); // so that the caller finds the task done
    }
    return false;
  }

  private Stop completedFromOutside() {
    return Stop.cancel(scope, "its task was completed from outside");
  }

  private Task<T> after(long delay, Runnable action) {
    if (!isDone()) {
      limits++;
      Alarm alarm = Alarm.after(scope.wheel, delay, action);
      listen(
          (value, error) -> {
            alarm.unset();
            return true;
          });
    }
    return this;
  }

  // Completion by the scope

  boolean answer(T value) {
    return super.complete(value);
  }

  boolean answerExceptionally(Throwable error) {
    return super.completeExceptionally(error);
  }

  void onStopLocked() {
    stopIsAnswer = true;
  }

  void answerWithStop() {
    answerWith(Objects.requireNonNull(scope.stop));
  }

  private boolean answerWith(Stop stop) {
    // A derived stage is answered before its work is stopped, so that may yet start.
    return !isDone() && answerExceptionally(stop.toAnswer(scope, derived || scope.started()));
  }

  // Reading the answer

  @Override
  public T join() {
    markSeen();
    return super.join();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    markSeen();
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    markSeen();
    return super.get(timeout, unit);
  }

  @Override
  public T getNow(T valueIfAbsent) {
    markSeen();
    return super.getNow(valueIfAbsent);
  }

  @Override
  public Task<T> toCompletableFuture() {
    markSeen();
    return this;
  }

  Outcome<T> outcomeNow() {
    return isCompletedExceptionally()
        ? this.<Outcome<T>>listen(Outcome::of).join()
        : new Outcome.Success<>(super.join());
  }

  Awaiting awaiting() {
    Awaiting existing = awaiting;
    if (existing != null) {
      return existing;
    }
    Awaiting fresh = new Awaiting();
    existing = (Awaiting) AWAITING.compareAndExchange(this, null, fresh);
    if (existing != null) {
      return existing;
    }
    listen(
        (value, error) -> {
          fresh.wakeAll();
          return true;
        });
    return fresh;
  }

  void markSeen() {
    seen = true;
    UnseenFailures unseen = unseenIn;
    if (unseen != null) {
      unseen.forget(this);
    }
  }

  boolean isSeen() {
    return seen || getNumberOfDependents() > limits;
  }

  // Derived stages

  @Override
  public <U extends @Nullable Object> Task<U> newIncompleteFuture() {
    return new Task<>(scope, true);
  }

  /** The work that this task still waits for. */
  @Nullable Upstream upstream() {
    if (isDone()) {
      return null;
    }
    return derived ? upstream : Upstream.of(scope);
  }

  void follow(@Nullable Upstream work) {
    upstream = work;
  }
}
