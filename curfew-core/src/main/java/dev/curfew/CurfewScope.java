package dev.curfew;

import dev.curfew.internal.adapter.Facades;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.base.Threads;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Ending;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.task.ScopeSource;
import dev.curfew.internal.thread.CancellableSection;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Disposal;
import dev.curfew.internal.thread.PointOfNoReturn;
import dev.curfew.internal.thread.ScopeEntry;
import dev.curfew.internal.thread.ScopedExecutorService;
import dev.curfew.internal.thread.ScopedJob;
import dev.curfew.internal.thread.StopAction;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * One use of a {@link Curfew}. It is <i>answered</i> when its caller has an outcome, and has
 * <i>ended</i> when its work, stop actions and children are over and its resources are closed.
 *
 * <p>Outside any curfew, {@link Curfew#current()} gives a scope that never stops and never ends.
 * Every method may be called from any thread. There is one instance for each scope.
 */
public final class CurfewScope {
  private static final CurfewScope OUTSIDE = new CurfewScope(null);

  static {
    Facades.install(new Insides());
  }

  private final @Nullable Scope scope;

  private CurfewScope(@Nullable Scope scope) {
    this.scope = scope;
  }

  static CurfewScope of(@Nullable Scope scope) {
    return scope == null ? OUTSIDE : (CurfewScope) scope.facade(CurfewScope::new);
  }

  /** The name of the curfew, or {@code none} outside any. */
  public String name() {
    return scope == null ? "none" : scope.settings().name();
  }

  /** Whether this is the scope outside any curfew. Adapters then leave their resource alone. */
  public boolean isOutside() {
    return scope == null;
  }

  /** The scope that this one is a child of. A detached scope has none. */
  public Optional<CurfewScope> parent() {
    return Optional.ofNullable(scope).map(Scope::parent).map(CurfewScope::of);
  }

  /** The runtime whose clock, listeners and grace period apply here. */
  public CurfewRuntime runtime() {
    return scope == null ? CurfewRuntime.global() : (CurfewRuntime) scope.runtime().facade();
  }

  /**
   * The time until the deadline: zero once it has passed or the scope has stopped. Empty if there
   * is no deadline, as after {@link #pointOfNoReturn()}.
   */
  public Optional<Duration> remaining() {
    if (scope == null || scope.deadline() == Nanos.NEVER || scope.isPastPointOfNoReturn()) {
      return Optional.empty();
    }
    long left = scope.stop() != null ? 0 : scope.deadline() - scope.runtime().now();
    return Optional.of(Duration.ofNanos(Math.max(0, left)));
  }

  /** Whether the scope has been stopped. One volatile read, so it suits a tight loop. */
  public boolean isStopped() {
    Stop stop = scope == null ? null : scope.stop();
    if (stop != null) {
      stop.onReachedWork();
    }
    return stop != null;
  }

  /**
   * Throws if the scope has been stopped, or its deadline has passed by the clock. It does not
   * throw in a method that clean-up has called, though it does in the {@code catch} or {@code
   * finally} itself.
   *
   * @throws DeadlineExceededException after a timeout
   * @throws CancelledException after any other stop
   */
  public void checkpoint() {
    if (scope != null) {
      CleanUp.checkpoint(scope);
    }
  }

  /**
   * Stops the scope and its children, unless it is stopped already. Does not wait for the work.
   *
   * @throws IllegalStateException outside any curfew
   */
  public void cancel(String reason) {
    Require.present(reason, "reason");
    Scope inside = inside("cancel");
    inside.stop(Stop.cancel(inside, reason));
  }

  /**
   * Declares that the work must now run to its end, and that its own result is the outcome. No
   * later stop touches this scope or the calls around it on this thread, and curfews opened from
   * here on have only their own budgets. Children opened earlier still stop.
   *
   * <p>It does not reach across a fork or {@link Curfew#detached()}: a parent on another thread
   * still times out.
   *
   * @throws DeadlineExceededException if it is too late
   * @throws CancelledException if the scope was stopped for another reason
   */
  public void pointOfNoReturn() {
    if (scope != null) {
      PointOfNoReturn.pass(scope);
      if (isStopped()) {
        throw Errors.stopped(scope, null);
      }
    }
  }

  /** Adds text to this scope's errors and reports, and its children's. Returns this scope. */
  public CurfewScope tag(String key, String value) {
    Require.present(key, "key");
    Require.present(value, "value");
    if (scope != null) {
      scope.changeDetails(details -> details.tag(key, value));
    }
    return this;
  }

  /**
   * Runs an action once when the scope stops, on a platform thread of the runtime. If it has
   * stopped already, the action runs now, on this thread. If the scope ends unstopped it never
   * runs, so work that may outlive the scope should take a {@link #hold()} first.
   *
   * @return closing it withdraws the action, or, if the stop came first, waits until it has run
   *     (except from inside the action itself)
   */
  public Registration onStop(Runnable action) {
    Require.present(action, "action");
    return scope == null ? Carriers.NOTHING : StopAction.register(scope, action);
  }

  /**
   * Closes a resource once the work and the children have ended, latest first, or now if the scope
   * has ended. A failure to close goes to the {@link Report}.
   *
   * @throws IllegalStateException outside any curfew
   */
  public <R extends AutoCloseable> R own(R resource) {
    Require.present(resource, "resource");
    Disposal.own(inside("own"), resource);
    return resource;
  }

  /**
   * An executor whose jobs are this scope's work from their submission. They always run, since
   * somebody may be waiting for them; the scope's stop, or its failure, interrupts their waits.
   */
  public Executor wrap(Executor executor) {
    Require.present(executor, "executor");
    Scope inside = scope;
    return inside == null
        ? executor
        : job -> ScopedJob.submit(inside, inside.runtime().captureContext(), executor, job);
  }

  /**
   * Like {@link #wrap(Executor)}, with {@code submit}, {@code invokeAll} and {@code invokeAny}.
   * Shutting the result down shuts down the service itself.
   */
  public ExecutorService wrap(ExecutorService service) {
    Require.present(service, "service");
    return scope == null ? service : new ScopedExecutorService(scope, service);
  }

  /**
   * Like {@link #wrap(Executor)}, but every job runs in the context that this thread has now, not
   * in its submitter's. It is for callbacks, which are submitted by whoever completes their future.
   */
  public Executor wrapWithContext(Executor executor) {
    Require.present(executor, "executor");
    ContextCarrier.Snapshot context = runtime().scopes().captureContext();
    return job -> ScopedJob.submit(scope, context, executor, job);
  }

  /**
   * Makes threads that work for this scope while they run: virtual ones on Java 21 and later. Give
   * it to a {@code StructuredTaskScope} so that its subtasks share the deadline.
   */
  public ThreadFactory threadFactory() {
    Scope inside = scope;
    return inside == null ? Threads::forWork : job -> ScopedJob.newThread(inside, job);
  }

  /** Completes when all of the scope's work has really ended. */
  public CompletionStage<Report> ended() {
    return scope == null
        ? new CompletableFuture<Report>().minimalCompletionStage()
        : Ending.ended(scope)
            .thenApply(none -> new Report(scope))
            .toCompletableFuture()
            .minimalCompletionStage();
  }

  /**
   * What has happened to the scope so far.
   *
   * @throws IllegalStateException outside any curfew
   */
  public Report report() {
    return new Report(inside("report"));
  }

  /**
   * Runs work that is stopped by its resource's own cancel. Curfew's interrupts are held back until
   * it is over. On a stopped scope the work does not run. In clean-up it does, and is not
   * cancelled.
   *
   * <p>After a stop, {@code cancel} is called on another thread, one call at a time, 4 ms apart at
   * first and 50 ms at most, until the work returns. This method then waits for a call in flight,
   * and throws the stop with the work's error as its cause; a value goes to the discard action.
   *
   * <p>If that takes more than the grace period, {@code abort} runs on yet another thread, this
   * method waits for the abort instead of the cancel, and the scope's end is unconfirmed. So {@code
   * abort} must make a straying cancel harmless.
   */
  public <T extends @Nullable Object, X extends Exception> T cancellable(
      Runnable cancel, Runnable abort, Work<T, X> work) throws X {
    Require.present(cancel, "cancel");
    Require.present(abort, "abort");
    Require.present(work, "work");
    if (scope == null) {
      return ScopeEntry.uninterrupted(null, work);
    }
    long grace = scope.runtime().settings().gracePeriod();
    return new CancellableSection(scope, CancellableSection.Kind.CANCELLABLE, cancel, abort, grace)
        .run(work);
  }

  /**
   * Runs work as clean-up, as if it stood in a {@code finally}: a stop neither interrupts, refuses
   * nor cancels it, for as long as the runtime's {@link CurfewRuntime#cleanUpTime()}.
   */
  public <T extends @Nullable Object, X extends Exception> T shielded(Work<T, X> work) throws X {
    Require.present(work, "work");
    return ScopeEntry.asCleanUp(work);
  }

  /**
   * Makes this thread work for the scope: it is current, it cannot end, and a stop interrupts the
   * thread's waits. Close the result on this thread; that clears the interrupt.
   *
   * <p>Entering the scope outside any curfew hides the current one until the result is closed.
   */
  public Registration enter() {
    return ScopeEntry.enter(scope);
  }

  /**
   * Keeps the scope from ending until the result is closed, on any thread. While it is held, the
   * deadline applies even if the scope had ended before.
   */
  public Registration hold() {
    return ScopeEntry.hold(scope);
  }

  @Override
  public String toString() {
    return scope == null ? "no curfew" : new Report(scope).toString();
  }

  private Scope inside(String method) {
    if (scope == null) {
      throw new IllegalStateException(
          method + "() needs a scope, and no curfew is current; call it inside a curfew's work");
    }
    return scope;
  }

  /** What the adapters' package needs of this one. */
  private static final class Insides extends Facades<CurfewScope, Curfew> {
    @Override
    public @Nullable Scope scopeBehind(CurfewScope facade) {
      return facade.scope;
    }

    @Override
    public CurfewScope facadeOf(@Nullable Scope scope) {
      return of(scope);
    }

    @Override
    public Curfew refusing(Curfew curfew) {
      return curfew.refusing();
    }

    @Override
    public ScopeSource sourceBehind(Curfew curfew) {
      return curfew.source();
    }

    @Override
    public <T extends @Nullable Object> Task<T> newTask(Scope scope) {
      return new Task<>(scope);
    }
  }
}
