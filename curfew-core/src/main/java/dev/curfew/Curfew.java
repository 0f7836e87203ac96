package dev.curfew;

import static dev.curfew.internal.base.Nanos.NEVER;
import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.bulkhead.PermitQueue;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.ScopeSettings;
import dev.curfew.internal.task.AsyncCall;
import dev.curfew.internal.task.Call;
import dev.curfew.internal.task.Fork;
import dev.curfew.internal.task.ScopeSource;
import dev.curfew.internal.thread.Frame;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A named time limit that stops the work. It is immutable: make one for each dependency or
 * operation, keep it in a constant, and use it from any thread.
 *
 * <p>Each use opens a {@link CurfewScope}, a child of the one that is current on the calling
 * thread. Its deadline is the earlier of the budget, counted from that use, and the enclosing
 * deadline. Work whose deadline has passed is not started.
 *
 * <p>Memory effects: what a thread does before it forks happens before the work, which happens
 * before its result is received and before {@link CurfewScope#ended()} completes.
 */
public final class Curfew {
  private final ScopeSettings settings;
  private final @Nullable Bulkhead bulkhead;
  private final boolean refusing;
  private final ScopeSource source;

  private Curfew(Draft draft) {
    bulkhead = draft.bulkhead;
    settings =
        new ScopeSettings(
            draft.name,
            draft.budget,
            draft.reserve,
            draft.tags,
            draft.interruption,
            draft.detached,
            draft.discard,
            draft.executor,
            bulkhead,
            false);
    refusing = draft.refusing;
    PermitQueue queue =
        bulkhead == null ? null : refusing ? bulkhead.queue().refusing() : bulkhead.queue();
    source = new ScopeSource(settings, queue, draft.runtime, CurfewRuntime::globalScopes);
  }

  /** A curfew with a budget. One of zero or less has passed already; a huge one saturates. */
  public static Curfew of(String name, Duration budget) {
    return inherit(name).withBudget(budget);
  }

  /** A curfew with no budget of its own: only the enclosing deadline applies. */
  public static Curfew inherit(String name) {
    return new Curfew(new Draft(Require.name(name)));
  }

  /** The scope that this thread works for. Outside any curfew it is one that never stops. */
  public static CurfewScope current() {
    return CurfewScope.of(Frame.currentScope());
  }

  /** The name that errors, reports and metrics show. */
  public String name() {
    return settings.name();
  }

  /** The budget, or empty if only the enclosing deadline applies. */
  public Optional<Duration> budget() {
    return Nanos.toDuration(settings.budget());
  }

  /** The bulkhead, if there is one. */
  public Optional<Bulkhead> bulkhead() {
    return Optional.ofNullable(bulkhead);
  }

  /** A copy with another budget. */
  public Curfew withBudget(Duration budget) {
    if (budget == null) {
      throw new NullPointerException("budget is null; pass a Duration, or use Curfew.inherit");
    }
    return with(draft -> draft.budget = Nanos.of(budget));
  }

  /**
   * A copy that keeps this much time back for fallbacks. Inside its scopes, {@link #attempt},
   * {@link Task#awaitOutcome} and {@link Tasks#settle} give up that long before the deadline. The
   * default is a tenth of the scope's time, and 50 ms at most.
   */
  public Curfew withReserve(Duration reserve) {
    return with(draft -> draft.reserve = Require.length(reserve, "reserve"));
  }

  /**
   * A copy that forks on this executor. The default is a virtual thread for each task on Java 21
   * and later, and before that a pool of daemon threads that rejects more than 10,000 tasks.
   */
  public Curfew withExecutor(Executor executor) {
    return with(draft -> draft.executor = Require.present(executor, "executor"));
  }

  /** A copy whose work needs a permit, from its start until its scope has ended. */
  public Curfew withBulkhead(Bulkhead bulkhead) {
    return with(draft -> draft.bulkhead = Require.present(bulkhead, "bulkhead"));
  }

  /**
   * A copy that gives this action the non-null values that nobody will receive. It replaces the
   * default, which closes a {@link Discardable} and leaves anything else alone.
   */
  public Curfew withDiscard(Consumer<Object> discard) {
    return with(draft -> draft.discard = Require.present(discard, "discard"));
  }

  /**
   * A copy whose work is never interrupted, by its own stop or an enclosing one. It is for work
   * that reads a shared interruptible channel, which an interrupt would close for everyone.
   */
  public Curfew withoutInterrupt() {
    return with(draft -> draft.interruption = ScopeSettings.Interruption.NOT_AT_ALL);
  }

  /**
   * A copy whose stop interrupts a thread even while it is running, unless it is in clean-up. By
   * default a running thread is interrupted only if a method on its stack tests the flag. This is
   * for a test that cannot be seen there, as in native code or in another class's helper.
   */
  public Curfew withImmediateInterrupt() {
    return with(draft -> draft.interruption = ScopeSettings.Interruption.AT_ONCE);
  }

  /** A copy whose scopes have this {@link CurfewScope#tag tag} from the moment they open. */
  public Curfew withTag(String key, String value) {
    Map<String, String> more = new LinkedHashMap<>(settings.tags());
    more.put(Require.present(key, "key"), Require.present(value, "value"));
    return with(draft -> draft.tags = more);
  }

  /** A copy on this runtime. The default is the enclosing scope's, else the global one. */
  public Curfew withRuntime(CurfewRuntime runtime) {
    return with(draft -> draft.runtime = Require.present(runtime, "runtime").scopes());
  }

  /**
   * A copy that ignores the enclosing deadline and stop, and that the enclosing scope does not wait
   * for. It keeps the runtime, tags and context. It is for background work.
   *
   * @throws IllegalStateException if this curfew has no budget
   */
  public Curfew detached() {
    if (settings.budget() == NEVER) {
      throw new IllegalStateException(
          "detached, \""
              + Log.plain(name())
              + "\" would have no deadline at all; give it a budget with Curfew.of or withBudget"
              + " first");
    }
    return with(draft -> draft.detached = true);
  }

  /**
   * Runs work on this thread, and so with its transaction and thread-locals. A stop interrupts the
   * thread's waits, but not its clean-up. This method returns only when the work does, so it is on
   * time only if the work can be stopped; {@link #fork} is on time regardless.
   *
   * @throws DeadlineExceededException after a timeout, whatever the work then returns or throws
   * @throws CancelledException after any other stop, or an interrupt from elsewhere
   * @throws java.util.concurrent.RejectedExecutionException if the bulkhead or runtime refuses it
   */
  public <T extends @Nullable Object, X extends Exception> T call(Work<T, X> work) throws X {
    return Call.call(source, Require.present(work, "work"));
  }

  /** Like {@link #call}, for work with no result. */
  public <X extends Exception> void run(Action<X> action) throws X {
    call(returningNull(action));
  }

  /**
   * Like {@link #call}, but gives the outcome for a fallback to act on, and gives up one reserve
   * before the enclosing deadline. If the enclosing scope has stopped, that stop is thrown.
   */
  public <T extends @Nullable Object> Outcome<T> attempt(Work<? extends T, ?> work) {
    return Call.attempt(source, Require.present(work, "work"));
  }

  /**
   * Runs work on another thread. The task is answered at the deadline even if the work ignores the
   * interrupt; if the deadline comes while it is queued, it never runs.
   */
  public <T extends @Nullable Object> Task<T> fork(Callable<? extends T> work) {
    Require.present(work, "work");
    Task<T> task = newTask();
    Fork.one(task, source.queue(), work);
    return task;
  }

  /** Like {@link #fork}, for work with no result. */
  public Task<@Nullable Void> forkRun(Action<?> action) {
    Work<@Nullable Void, ?> work = returningNull(action);
    return this.<@Nullable Void>fork(work::run);
  }

  /** Forks a task for each item, in their order. They share one budget, which starts now. */
  public <A extends @Nullable Object, T extends @Nullable Object> List<Task<T>> forkEach(
      Collection<? extends A> items, ItemWork<? super A, ? extends T> work) {
    return forkAll(items, null, work);
  }

  /**
   * Like {@link #forkEach(Collection, ItemWork)}, with only so many running at once. The rest wait
   * in order, on no thread. For a limit on each item, call a second curfew inside the work.
   */
  public <A extends @Nullable Object, T extends @Nullable Object> List<Task<T>> forkEach(
      Collection<? extends A> items, int maxConcurrent, ItemWork<? super A, ? extends T> work) {
    Require.atLeast(1, maxConcurrent, "maxConcurrent");
    return forkAll(items, PermitQueue.forBatch(name(), maxConcurrent), work);
  }

  /**
   * Puts a deadline on code that is already asynchronous. {@code start} runs in the new scope, on
   * this thread unless a bulkhead queues it. A stop calls {@code cancel(true)} on its stage.
   *
   * <p>A plain {@code CompletableFuture} does not pass that on to the work behind it, so the end is
   * then unconfirmed. Use {@link #fork} in place of {@code supplyAsync}.
   */
  public <T extends @Nullable Object> Task<T> callAsync(
      Callable<? extends CompletionStage<? extends T>> start) {
    return follow(AsyncCall.Source.FUTURE, Require.present(start, "start"));
  }

  @Override
  public String toString() {
    return Log.plain(name())
        + " ("
        + (settings.budget() == NEVER ? "inherits" : Nanos.format(settings.budget()))
        + ")";
  }

  ScopeSource source() {
    return source;
  }

  <T extends @Nullable Object> Task<T> follow(
      AsyncCall.Source kind, Callable<? extends CompletionStage<? extends T>> start) {
    Task<T> task = newTask();
    AsyncCall.start(task, source.queue(), kind, start);
    return task;
  }

  /** A copy whose bulkhead refuses all of its work. */
  Curfew refusing() {
    return with(draft -> draft.refusing = true);
  }

  /** For one of several tries inside a scope of this curfew. */
  Curfew forAttempt(boolean needsPermit) {
    return with(
        draft -> {
          draft.name = name() + " attempt";
          draft.budget = Nanos.NEVER;
          draft.detached = false;
          draft.bulkhead = needsPermit ? bulkhead : null;
        });
  }

  private <T extends @Nullable Object> Task<T> newTask() {
    return new Task<>(source.newScope(Frame.currentScope(), Style.TASK));
  }

  private <A extends @Nullable Object, T extends @Nullable Object> List<Task<T>> forkAll(
      Collection<? extends A> items,
      @Nullable PermitQueue batch,
      ItemWork<? super A, ? extends T> work) {
    Require.present(items, "items");
    return Fork.<A, T, Task<T>>each(source, items, batch, Require.present(work, "work"), Task::new);
  }

  private static <X extends Exception> Work<@Nullable Void, X> returningNull(Action<X> action) {
    Require.present(action, "action");
    return () -> {
      action.run();
      return null;
    };
  }

  private Curfew with(Consumer<Draft> change) {
    Draft draft = new Draft(name());
    draft.budget = settings.budget();
    draft.reserve = settings.reserve();
    draft.executor = settings.executor();
    draft.bulkhead = bulkhead;
    draft.refusing = refusing;
    draft.discard = settings.discard();
    draft.tags = settings.tags();
    draft.interruption = settings.interruption();
    draft.detached = settings.detached();
    draft.runtime = source.runtime();
    change.accept(draft);
    return new Curfew(draft);
  }

  private static final class Draft {
    String name;
    long budget = Nanos.NEVER;
    long reserve = UNKNOWN;
    @Nullable Executor executor;
    @Nullable Bulkhead bulkhead;
    @Nullable Consumer<Object> discard;
    Map<String, String> tags = Map.of();
    ScopeSettings.Interruption interruption = ScopeSettings.Interruption.WHEN_WAITING;
    boolean detached;
    boolean refusing;
    @Nullable ScopeRuntime runtime;

    Draft(String name) {
      this.name = name;
    }
  }
}
