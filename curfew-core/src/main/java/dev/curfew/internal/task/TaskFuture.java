package dev.curfew.internal.task;

import dev.curfew.Outcome;
import dev.curfew.internal.base.Fields;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.timer.Alarm;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The future behind the public {@code Task}: how it is answered, how it is completed from outside,
 * and who still wants it. It adds nothing public to {@link CompletableFuture}.
 */
public abstract class TaskFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  protected enum Role {
    /** Stands for its scope's work. */
    HEAD,
    /** A stage. Its scope is that of the task at the head of its chain. */
    DERIVED,
    /** A view that cannot be completed from outside, and leads back to nothing. */
    SHARED
  }

  private static final VarHandle WAITERS = field("waiters", Waiters.class);
  private static final VarHandle WANTING = field("wanting", int.class);
  private static final VarHandle OWN_DEPENDENTS = field("ownDependents", int.class);

  private final Scope scope;
  private final Role role;
  private volatile @Nullable Waiters waiters;

  /** The stages, waiters and combinators that still want the answer. */
  private volatile int wanting;

  /** How many of the future's dependents are Curfew's. Any other always wants the answer. */
  private volatile int ownDependents;

  /** For a derived stage. Set before it is shared. */
  private @Nullable Upstream upstream;

  /** What a combinator made the value from. Set before the answer. */
  private @Nullable List<Result> parts;

  /** Whether the scope's stop is the answer, and some thread is on its way to give it. */
  private volatile boolean stopIsAnswer;

  /** Whether that thread first runs the callbacks of a derived stage, which may block. */
  private volatile boolean answerIsDeferred;

  private volatile @Nullable UnseenFailures unseenIn;

  // These need not be exact.
  private boolean seen;
  private boolean hasStagesOfItsParent;
  private boolean keepsReserve;

  protected TaskFuture(Scope scope, Role role) {
    this.scope = scope;
    this.role = role;
  }

  /** A new future of the public class. */
  protected abstract <U extends @Nullable Object> TaskFuture<U> newTask(Role role);

  protected final Scope workScope() {
    return scope;
  }

  // Completion from outside

  /** Stops the work, whatever the argument: whether to interrupt is the curfew's setting. */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return (!isDone() && abandon(Stop.cancel(scope, "its task was cancelled"))) || isCancelled();
  }

  @Override
  public boolean complete(@Nullable T value) {
    return !isDone() && fromOutside(completedFromOutside(), () -> answer(value));
  }

  @Override
  public boolean completeExceptionally(Throwable error) {
    Require.present(error, "error");
    return !isDone() && fromOutside(completedFromOutside(), () -> answerExceptionally(error));
  }

  @Override
  public void obtrudeValue(T value) {
    requireNotShared();
    complete(value);
    super.obtrudeValue(value);
    announce();
  }

  @Override
  public void obtrudeException(Throwable error) {
    requireNotShared();
    completeExceptionally(error);
    super.obtrudeException(error);
    announce();
  }

  protected final void completeWith(Supplier<? extends T> supplier, Executor executor) {
    Require.present(supplier, "supplier");
    StageFunction function = new StageFunction(this, null);
    Supplier<T> unlessDone = () -> isDone() ? join() : function.get(false, supplier);
    CompletableFuture.supplyAsync(unlessDone, executor)
        .handle((value, error) -> error == null ? complete(value) : completeExceptionally(error));
  }

  /** After so long on the runtime's clock, stops the work and answers with that timeout. */
  protected final void timeOutAfter(long limit) {
    after(limit, () -> abandon(Stop.taskLimit(scope, limit)));
  }

  protected final void completeAfter(long limit, T value) {
    after(limit, () -> fromOutside(Stop.taskLimit(scope, limit), () -> answer(value)));
  }

  protected final boolean isShared() {
    return role == Role.SHARED;
  }

  /** Stops the work and answers with that stop. Returns whether that is the answer. */
  final boolean abandon(Stop stop) {
    return !isDone() && fromOutside(stop, () -> answerWith(stop));
  }

  private boolean fromOutside(Stop stop, BooleanSupplier answer) {
    if (role == Role.DERIVED) {
      return completeStage(stop, answer);
    } else if (role == Role.SHARED) {
      return false;
    } else if (scope.stopUnanswered(stop, true)) {
      Answers.answerStop(
          this,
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

  /**
   * Dependents run last to first. So the work is stopped after this stage has its answer, and
   * before any callback can block. The stopped tasks are answered last, and by this thread: another
   * would help itself to this stage's callbacks, and {@code complete} would return before they had
   * run.
   */
  private boolean completeStage(Stop stop, BooleanSupplier answer) {
    Upstream work = upstream;
    if (work == null) {
      return answer.getAsBoolean();
    }
    CompletableFuture<List<TaskFuture<?>>> stopped = listen((value, error) -> work.abandon(stop));
    boolean won = answer.getAsBoolean();
    stopped.thenAccept(
        heads -> heads.forEach(head -> Answers.answerStop(head, head::answerWithStop)));
    return won;
  }

  private Stop completedFromOutside() {
    return Stop.cancel(scope, "its task was completed from outside");
  }

  private void after(long delay, Runnable action) {
    if (!isDone()) {
      Alarm alarm = scope.runtime().runAfter(delay, Lane.CALLBACK, action);
      whenAnswered(alarm::unset);
    }
  }

  private void requireNotShared() {
    if (isShared()) {
      throw new UnsupportedOperationException("others have this shared task too; use a copy()");
    }
  }

  // Completion by the scope

  final boolean answer(@Nullable T value) {
    putWaitersFirst();
    boolean won = super.complete(value);
    announce();
    return won;
  }

  final boolean answerExceptionally(Throwable error) {
    putWaitersFirst();
    boolean won = super.completeExceptionally(error);
    announce();
    return won;
  }

  final void expectStopAsAnswer() {
    stopIsAnswer = true;
  }

  /** Stops a head that nobody wants. If it returns true, the caller must answer it. */
  final boolean stopUnwanted(Stop stop) {
    boolean stopped = scope.stopUnanswered(stop, true);
    if (stopped) {
      stopIsAnswer = true;
      answerIsDeferred = true;
    }
    return stopped;
  }

  final void answerWithStop() {
    answerWith(Objects.requireNonNull(scope.stop()));
  }

  private boolean answerWith(Stop stop) {
    // A derived stage is answered before its work is stopped, so that may yet start.
    return !isDone() && answerExceptionally(stop.toAnswer(scope, !isHead() || scope.started()));
  }

  // Waiting for the answer

  @Override
  public T join() {
    markSeen();
    if (!isDone()) {
      want();
      try {
        waiters().answered().join();
      } finally {
        giveUp();
      }
    }
    return super.join();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    markSeen();
    if (!isDone()) {
      want();
      try {
        waiters().answered().get();
      } finally {
        giveUp();
      }
    }
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    markSeen();
    if (!isDone()) {
      want();
      try {
        waiters().answered().get(timeout, unit);
      } finally {
        giveUp();
      }
    }
    return super.get(0, unit);
  }

  @Override
  public T getNow(T valueIfAbsent) {
    markSeen();
    return super.getNow(valueIfAbsent);
  }

  /** A plain future with the same answer. Completing or cancelling it does not touch the work. */
  @Override
  public CompletableFuture<T> copy() {
    CompletableFuture<T> copy = new CompletableFuture<>();
    passOn(copy::complete, copy::completeExceptionally);
    return copy;
  }

  /** A new task with the same answer, which leads back to nothing and always wants this one. */
  protected final TaskFuture<T> view(Role viewRole) {
    TaskFuture<T> view = newTask(viewRole);
    view.parts = List.of(); // others have the same value, so it is never discarded
    passOn(view::answer, view::answerExceptionally);
    return view;
  }

  private void passOn(Predicate<T> success, Predicate<Throwable> failure) {
    markSeen();
    want(); // for good, since nothing tells of a copy's users
    listen(
        (value, error) -> {
          announce();
          return error == null
              ? success.test(value)
              : failure.test(
                  error instanceof CompletionException ? error : new CompletionException(error));
        });
  }

  protected final Outcome<T> outcome(boolean keepReserve) {
    return Awaiting.outcome(this, keepReserve);
  }

  final Outcome<T> outcomeNow() {
    return isCompletedExceptionally()
        ? this.<Outcome<T>>listen(Outcome::of).join()
        : new Outcome.Success<>(super.join());
  }

  /** Adds a dependent with no scope, no context and no relay. */
  final <U extends @Nullable Object> CompletableFuture<U> listen(
      BiFunction<? super T, @Nullable Throwable, ? extends U> listener) {
    return super.handle(listener);
  }

  /** Runs a listener of Curfew's own once this is done, before the callbacks. */
  final void whenAnswered(Runnable listener) {
    waiters().add(listener);
    announce();
  }

  final Waiters waiters() {
    if (waiters == null && WAITERS.compareAndSet(this, null, new Waiters())) {
      if (role == Role.DERIVED) { // the JDK completes it, without calling answer()
        addOwnDependent(1);
        listen((value, error) -> announce());
      }
      announce();
    }
    return Objects.requireNonNull(waiters);
  }

  /** Tells the waiters, if the task is done. */
  final boolean announce() {
    Waiters waiting = waiters;
    if (waiting != null && isDone()) {
      waiting.announce(scope.runtime());
    }
    return true;
  }

  private void putWaitersFirst() {
    if (waiters != null && role != Role.DERIVED && getNumberOfDependents() > 0) {
      listen((value, error) -> announce());
    }
  }

  /** Whether answering may run users' code. */
  final boolean hasCallbacks() {
    Waiters waiting = waiters;
    return ownDependents > 0
        || getNumberOfDependents() > 0
        || (waiting != null && waiting.hasListeners());
  }

  protected final void markSeen() {
    seen = true;
    UnseenFailures unseen = unseenIn;
    if (unseen != null) {
      unseen.forget(this);
    }
    if (answerIsDeferred) {
      answerWithStop();
    }
  }

  final boolean isSeen() {
    return seen || getNumberOfDependents() > 0;
  }

  /** Where this task is counted as a failure that nobody has seen. */
  final @Nullable UnseenFailures unseenIn() {
    return unseenIn;
  }

  final void countIn(@Nullable UnseenFailures unseen) {
    unseenIn = unseen;
  }

  // Who wants the answer

  final void want() {
    Upstream work = upstream;
    if (countWant() && work != null) {
      work.revive();
    }
  }

  /** Returns whether it is the only one. */
  final boolean countWant() {
    return (int) WANTING.getAndAdd(this, 1) == 0;
  }

  final void giveUp() {
    WANTING.getAndAdd(this, -1);
  }

  final void addOwnDependent(int count) {
    OWN_DEPENDENTS.getAndAdd(this, count);
  }

  final boolean isWanted() {
    return wanting > 0 || getNumberOfDependents() > ownDependents;
  }

  // Derived stages

  /** How a stage's function relates to its sources. */
  protected enum Shape {
    /** It has one source, and is skipped once its stage is complete. */
    PLAIN(false, false),
    /** It sees failures, so it may be clean-up, and runs even if its stage is complete. */
    HANDLER(true, false),
    /** It has more than one piece of work behind it. */
    MIXED(false, true),
    MIXED_HANDLER(true, true);

    private final boolean alwaysRuns;
    private final boolean mixed;

    Shape(boolean alwaysRuns, boolean mixed) {
      this.alwaysRuns = alwaysRuns;
      this.mixed = mixed;
    }
  }

  /**
   * Makes a stage with one of the JDK's methods.
   *
   * <p>For all but a plain stage the caller gets a relay of the JDK's future. The JDK skips a
   * function whose own future is complete, so without one, cancelling {@code whenComplete(cleanUp)}
   * would skip the clean-up. And where one of several pieces of work timed out before it started,
   * another may have run, so the relay corrects {@code started()}.
   */
  protected final <U extends @Nullable Object> TaskFuture<U> derive(
      Shape shape,
      @Nullable CompletionStage<?> other,
      Function<StageFunction, CompletableFuture<U>> attach) {
    markSeen();
    Upstream work = scope.settings().detached() ? null : new Upstream();
    StageFunction function = new StageFunction(this, work);
    hasStagesOfItsParent |= function.isAttachedIn(scope.parent());
    if (work != null) {
      work.add(this);
      work.add(other);
    }
    TaskFuture<U> inner = adopt(attach.apply(function));
    // A handler may pass on a value that others have too.
    List<Result> kept = shape.alwaysRuns && isSharedValue() ? List.of() : null;
    if (inner.isDone() && !inner.isCompletedExceptionally()) {
      inner.parts = kept;
      inner.upstream = work;
      return inner; // the function has run
    }
    TaskFuture<U> stage = shape == Shape.PLAIN ? inner : inner.relay(shape.mixed, work);
    stage.parts = kept;
    stage.upstream = work;
    function.belongsTo(shape.alwaysRuns ? inner : stage, !shape.alwaysRuns);
    return stage;
  }

  /** If only the other stage of an "either" is done, the JDK derives the result from that one. */
  private <U extends @Nullable Object> TaskFuture<U> adopt(CompletableFuture<U> inner) {
    if (inner instanceof TaskFuture<U> own && own.scope == scope) {
      return own;
    }
    TaskFuture<U> own = newTask(Role.DERIVED);
    inner.handle(
        (value, error) -> error == null ? own.answer(value) : own.answerExceptionally(error));
    return own;
  }

  private boolean isSharedValue() {
    return role != Role.HEAD && parts != null;
  }

  private TaskFuture<T> relay(boolean mixed, @Nullable Upstream work) {
    Function<Throwable, T> onFailure =
        error -> {
          if (work != null) {
            work.releaseLosers();
          }
          return Failures.rethrowAsStarted(error);
        };
    return (TaskFuture<T>) (mixed ? super.exceptionally(onFailure) : super.copy());
  }

  final boolean isHead() {
    return role == Role.HEAD;
  }

  final @Nullable Upstream upstream() {
    return upstream;
  }

  final @Nullable List<Result> parts() {
    return parts;
  }

  final void madeOf(@Nullable List<Result> parts) {
    this.parts = parts;
  }

  final boolean hasStagesOfItsParent() {
    return hasStagesOfItsParent;
  }

  /** Whether the task gives up by itself at its parent's reserve, with a partial result. */
  final boolean keepsReserve() {
    return keepsReserve;
  }

  final void keepReserve() {
    keepsReserve = true;
  }

  private static VarHandle field(String name, Class<?> type) {
    return Fields.handle(MethodHandles.lookup(), name, type);
  }
}
