package dev.curfew.spi;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.curfew.Action;
import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Outcome;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.Work;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.bulkhead.PermitQueue;
import dev.curfew.internal.bulkhead.PermitWait;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Ending;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Scope.Decision;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.ScopeSettings;
import dev.curfew.internal.scope.Scopes;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.scope.StopTarget;
import dev.curfew.internal.task.AsyncCall;
import dev.curfew.internal.task.ScopeSource;
import dev.curfew.internal.task.TaskFuture;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Disposal;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.Opener;
import dev.curfew.internal.thread.ScopeEntry;
import dev.curfew.internal.timer.Alarm;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Work that goes on without a thread: an asynchronous call, an open body, a server's request.
 *
 * <p>It is open until {@link #succeed}, {@link #fail} or the stop closes it, whichever is first. It
 * keeps its scope from ending until then, or after a stop until the actions of {@link #onStop} have
 * returned. While the thread that began it is in clean-up, the stop waits, within {@code
 * cleanUpTime}. Every method may be called from any thread.
 */
public final class Operation {
  private static final ScopeSettings IN_CLEAN_UP = ScopeSettings.named("clean-up", false);

  private enum State {
    OPEN,
    FINISHED,
    /** The stop has come, and there are no actions to run yet. */
    STOPPED,
    CANCELLING,
    /** The cancel has returned, and some signal has not. */
    CANCELLED,
    TOLD
  }

  private record Actions(
      Consumer<RuntimeException> cancel,
      @Nullable Consumer<RuntimeException> tell,
      @Nullable Snapshot context) {}

  private final @Nullable Scope scope;

  /** Null if the scope was opened for this operation, since such a scope defers its own stop. */
  private final @Nullable Opener opener;

  private final StopTarget target =
      new StopTarget() {
        @Override
        protected void onStop(Handover handover) {
          handover.afterUnlock(Operation.this::onScopeStopped);
        }
      };

  /** No code of others runs under it. */
  private final Object lock = new Object();

  /** Written under the lock. */
  private volatile State state = State.OPEN;

  @GuardedBy("lock")
  private @Nullable Actions actions;

  @GuardedBy("lock")
  private int signals;

  /** Whether the adapter has nothing more to say, so that no actions need be waited for. */
  @GuardedBy("lock")
  private boolean adapterIsDone;

  private volatile boolean finishing;
  private volatile @Nullable Alarm limit;

  private Operation(@Nullable Scope scope, @Nullable Opener opener) {
    this.scope = scope;
    this.opener = opener;
  }

  /**
   * Opens a scope of this curfew, a child of the current one. It waits for a bulkhead's permit, as
   * {@code call} does. If it is too late, the result has a {@link #stop()} and has not {@link
   * #started()}, and must still be closed or given its actions.
   *
   * @throws RejectedExecutionException if the bulkhead or the runtime refuses it
   */
  public static Operation open(Curfew curfew) {
    return open(curfew, Duration.ZERO);
  }

  /** The same, with the budget counted from {@code waited} ago. */
  public static Operation open(Curfew curfew, Duration waited) {
    ScopeSource source = AdapterScope.FACADES.sourceBehind(Require.present(curfew, "curfew"));
    long spent = Require.length(waited, "waited");
    return open(
        source.newScopeWithoutThread(Frame.currentScope(), spent), source.queue(), spent > 0);
  }

  /** Makes an operation of an existing scope's. Outside any curfew it never stops. */
  public static Operation join(CurfewScope scope) {
    Scope joined = AdapterScope.FACADES.scopeBehind(Require.present(scope, "scope"));
    if (joined == null) {
      return new Operation(null, null);
    }
    long spared = joined.poll() == null ? 0 : CleanUp.sparedFor(joined);
    if (spared > 0) {
      ScopeRuntime runtime = joined.runtime();
      Scope own = Scopes.create(IN_CLEAN_UP, joined, Style.TASK, runtime, runtime.now(), spared);
      return open(own, null, false);
    }
    return join(joined, Opener.thisThread());
  }

  /** Like {@link #join}, but no thread's clean-up delays the stop, as for a server's request. */
  public static Operation joinUnspared(CurfewScope scope) {
    Scope joined = AdapterScope.FACADES.scopeBehind(Require.present(scope, "scope"));
    return joined == null ? new Operation(null, null) : join(joined, Opener.nobody());
  }

  /**
   * Like {@code Curfew.callAsync}, but a stop from above waits as it does for an operation, and
   * does not cancel the stage. Hear of it through an operation that {@code start} joins. The scope
   * ends when the stage completes.
   */
  public static <T extends @Nullable Object> Task<T> callAsync(
      Curfew curfew, Callable<? extends CompletionStage<? extends T>> start) {
    Require.present(start, "start");
    ScopeSource source = AdapterScope.FACADES.sourceBehind(Require.present(curfew, "curfew"));
    TaskFuture<T> task =
        AdapterScope.FACADES.newTask(source.newScopeWithoutThread(Frame.currentScope(), 0));
    AsyncCall.start(task, source.queue(), AsyncCall.Source.CHILDREN, start);
    return (Task<T>) task;
  }

  /** A stop for a stream or callback that can only report I/O errors. The stop is its cause. */
  public static InterruptedIOException asIoError(RuntimeException stop) {
    InterruptedIOException error = new InterruptedIOException(stop.getMessage());
    error.initCause(stop);
    return error;
  }

  public CurfewScope scope() {
    return AdapterScope.FACADES.facadeOf(scope);
  }

  /** False if the scope was stopped before the operation could begin. */
  public boolean started() {
    return scope == null || scope.started();
  }

  /** Stops a scope that was opened for this operation, as a timeout, after this long. */
  public void limit(Duration time) {
    long nanos = Require.length(time, "time");
    Scope own = scope;
    if (own == null || opener != null) {
      throw new IllegalStateException("limit() needs a scope of its own; use Operation.open");
    }
    unsetLimit();
    limit =
        own.runtime()
            .runAfter(
                nanos, Lane.ANSWER, () -> own.stopUnanswered(Stop.taskLimit(own, nanos), false));
    if (state != State.OPEN) {
      unsetLimit();
    }
  }

  /** {@link #onStop(Consumer, Consumer)} with nobody to tell. */
  public void onStop(Consumer<RuntimeException> cancel) {
    setActions(new Actions(Require.present(cancel, "cancel"), null, null));
  }

  /**
   * Says, once, what the stop does. If it has come already, both are on their way at once.
   *
   * @param cancel runs first. It may block, but must run none of the application's code.
   * @param tell runs next, in the scope, after any signal in progress. It fails the application's
   *     future, or calls its listener.
   */
  public void onStop(Consumer<RuntimeException> cancel, Consumer<RuntimeException> tell) {
    Snapshot context = scope == null ? null : scope.runtime().captureContext();
    setActions(
        new Actions(Require.present(cancel, "cancel"), Require.present(tell, "tell"), context));
  }

  /** The stop that has closed this operation, or null. It reads the clock. */
  public @Nullable RuntimeException stop() {
    if (scope != null && state == State.OPEN) {
      scope.poll();
    }
    return stopSoFar();
  }

  /**
   * Closes the operation. For a scope that it opened, this is the outcome. It never waits for the
   * stop's actions, so a client's thread may call it under a lock that the cancel needs.
   *
   * @return false if the stop, or an earlier call, came first
   */
  public boolean succeed() {
    return finish(null);
  }

  /** Like {@link #succeed}, for a failure. */
  public boolean fail(Throwable error) {
    return finish(Require.present(error, "error"));
  }

  /**
   * Runs a callback in the scope, with no interrupts, if the operation is still open. So the
   * application hears signals, then the stop, then nothing.
   *
   * @return whether it ran
   */
  public boolean signal(Runnable callback) {
    Require.present(callback, "callback");
    synchronized (lock) {
      if (state != State.OPEN) {
        return false;
      }
      signals++;
    }
    try {
      inScope(callback);
      return true;
    } finally {
      synchronized (lock) {
        signals--;
      }
      tellIfQuiet();
    }
  }

  /**
   * Puts a blocking body under the deadline, with each read as in {@link #read}. Its end, an error
   * or its closing closes the operation. Give {@link #onStop} what unblocks a read.
   */
  public InputStream guard(InputStream body) {
    return new GuardedStream(Require.present(body, "body"), this);
  }

  /**
   * Makes one read of a body, with no interrupts. After the stop it throws {@link #asIoError}, even
   * if the read returned, since a body that was cut can look as if it had ended.
   */
  public <T extends @Nullable Object> T read(Work<T, IOException> read) throws IOException {
    throwIfPresent(stopSoFar(), null);
    T result;
    try {
      result = ScopeEntry.uninterrupted(Frame.currentScope(), read);
    } catch (IOException e) {
      throwIfPresent(stop(), e);
      throw e;
    }
    if (isStopped()) {
      throwIfPresent(stopSoFar(), null);
    }
    return result;
  }

  /**
   * Closes a body, and then the operation. A stop cancels it even in clean-up, so that what is left
   * of the body is not drained.
   */
  public void closeUnread(Action<IOException> close) throws IOException {
    try {
      ScopeEntry.<@Nullable Void, IOException>closingUnread(
          () -> {
            close.run();
            return null;
          });
    } catch (IOException e) {
      if (!isStopped()) { // otherwise it is the cancel's doing
        throw e;
      }
    } finally {
      succeed();
    }
  }

  private static Operation join(Scope scope, Opener opener) {
    Operation operation = new Operation(scope, opener);
    scope.retain(operation.target);
    return operation;
  }

  private static Operation open(Scope scope, @Nullable PermitQueue queue, boolean backdated) {
    Operation operation = new Operation(scope, null);
    boolean started = false;
    try {
      if (queue != null) {
        PermitWait.open(scope, queue);
      } else if (backdated) {
        scope.open(null, false, null);
      }
      started =
          (queue != null || backdated)
              ? scope.start(null, operation.target, scope.runtime().now())
              : scope.open(operation.target, true, null);
    } catch (RuntimeException refused) {
      if (scope.decide(null, Verdict.of(Outcome.of(null, refused))) != Decision.LOST) {
        Ending.releaseCall(scope, refused);
        throw refused;
      }
    }
    if (!started) {
      operation.onStopAllowed();
    }
    return operation;
  }

  private boolean finish(@Nullable Throwable error) {
    finishing = true;
    boolean owns = scope != null && opener == null;
    Verdict verdict = error == null ? Verdict.SUCCESS : Verdict.of(Failures.ofStage(error));
    Decision decision = (scope != null && owns) ? scope.decide(target, verdict) : Decision.WON;
    boolean first;
    synchronized (lock) {
      first = state == State.OPEN && decision != Decision.LOST;
      adapterIsDone = true;
      if (first) {
        state = State.FINISHED;
        actions = null;
      }
    }
    if (!first) {
      cancelIfReady();
    } else if (scope != null && !owns) {
      scope.release(target);
    } else if (scope != null) {
      unsetLimit();
      if (decision == Decision.WON) {
        Ending.releaseCall(scope, error);
      }
    }
    return first;
  }

  private void setActions(Actions given) {
    synchronized (lock) {
      if (state == State.OPEN || state == State.STOPPED) {
        if (actions != null) {
          throw new IllegalStateException("onStop() has been called already; call it once");
        }
        actions = given;
      }
    }
    cancelIfReady();
  }

  private void onScopeStopped() {
    Scope stopped = Objects.requireNonNull(scope);
    if (opener == null) {
      onStopAllowed();
    } else {
      opener.afterCleanUp(
          Objects.requireNonNull(stopped.stop()), stopped.runtime(), this::onStopAllowed);
    }
  }

  /** The stop has come, and is not held back for clean-up. It does not block. */
  private void onStopAllowed() {
    synchronized (lock) {
      if (state != State.OPEN) {
        return;
      }
      state = State.STOPPED;
    }
    if (opener != null) {
      Objects.requireNonNull(Objects.requireNonNull(scope).stop()).onReachedWork();
    }
    unsetLimit();
    cancelIfReady();
  }

  private void cancelIfReady() {
    Actions ready;
    synchronized (lock) {
      ready = actions;
      if (state != State.STOPPED || (ready == null && !adapterIsDone)) {
        return;
      }
      state = State.CANCELLING;
    }
    Scope stopped = Objects.requireNonNull(scope);
    stopped
        .runtime()
        .run(
            Lane.CANCEL,
            () -> {
              if (ready != null) {
                Disposal.run(stopped, () -> ready.cancel.accept(Errors.stopped(stopped, null)));
              }
              synchronized (lock) {
                state = State.CANCELLED;
              }
              tellIfQuiet();
            });
  }

  private void tellIfQuiet() {
    Actions ready;
    synchronized (lock) {
      if (state != State.CANCELLED || signals > 0) {
        return;
      }
      state = State.TOLD;
      ready = actions;
      actions = null;
    }
    Scope stopped = Objects.requireNonNull(scope);
    Consumer<RuntimeException> tell = ready == null ? null : ready.tell;
    Runnable told =
        () -> {
          if (ready != null && tell != null) {
            try (Registration ignored = Carriers.restore(ready.context)) {
              RuntimeException stop = Errors.stopped(stopped, null);
              Disposal.run(stopped, () -> inScope(() -> tell.accept(stop)));
            }
          }
          stopped.release(target); // which may close the application's resources
        };
    stopped.runtime().run(Lane.CALLBACK, told);
  }

  private void inScope(Runnable callback) {
    AdapterScope.of(scope())
        .<@Nullable Void, RuntimeException>uninterrupted(
            () -> {
              callback.run();
              return null;
            });
  }

  /** Like {@link #stop()}, without reading the clock. */
  private @Nullable RuntimeException stopSoFar() {
    Stop stop = scope == null ? null : scope.stop();
    if (scope == null || stop == null) {
      return null;
    }
    // For a scope of its own, finish() may be about to record an outcome that came first.
    boolean applies = opener == null ? !finishing : opener.sparedFor(stop) == 0;
    if (state == State.OPEN && applies) {
      onStopAllowed();
    }
    return isStopped() ? Errors.stopped(scope, null) : null;
  }

  private boolean isStopped() {
    State now = state;
    return now != State.OPEN && now != State.FINISHED;
  }

  private void unsetLimit() {
    Alarm armed = limit;
    if (armed != null) {
      armed.unset();
    }
  }

  private static void throwIfPresent(@Nullable RuntimeException stop, @Nullable IOException error)
      throws InterruptedIOException {
    if (stop != null) {
      InterruptedIOException explained = asIoError(stop);
      if (error != null) {
        explained.addSuppressed(error);
      }
      throw explained;
    }
  }
}
