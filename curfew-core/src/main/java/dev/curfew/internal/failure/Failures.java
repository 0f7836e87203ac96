package dev.curfew.internal.failure;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Turns exceptions into outcomes, and outcomes into what a caller or a future is given. */
public final class Failures {
  private static final int MAX_WRAPPERS = 64;

  private static final int CROWD = 1000;

  private Failures() {}

  /** Peels off what futures wrap around an error. A Curfew timeout comes out unchecked. */
  public static Throwable unwrap(Throwable error) {
    return peel(error, false);
  }

  /** Classifies the error of a future. */
  public static <T extends @Nullable Object> Outcome<T> ofFuture(Throwable error) {
    Throwable cause = peel(error, true);
    if (cause instanceof DeadlineExceededException timeout) {
      return new Outcome.TimedOut<>(timeout);
    } else if (cause instanceof CancelledException cancelled) {
      return new Outcome.Cancelled<>(cancelled);
    } else if (cause instanceof CancellationException) {
      return new Outcome.Cancelled<>(
          new CancelledException(StopAccount.cancelled("its future was cancelled"), cause, true));
    } else if (cause instanceof Refusal refusal) {
      return new Outcome.Rejected<>(refusal);
    }
    return new Outcome.Failed<>(unwrap(cause));
  }

  /** Classifies what work threw. Only a Curfew deadline is more than a failure. */
  public static <T extends @Nullable Object> Outcome<T> ofWork(Throwable error) {
    Throwable cause = unwrap(error);
    return cause instanceof DeadlineExceededException timeout
        ? new Outcome.TimedOut<>(escaped(timeout))
        : new Outcome.Failed<>(cause);
  }

  /** The same for a stage that a scope follows, whose cancellation is the scope's too. */
  public static <T extends @Nullable Object> Outcome<T> ofStage(Throwable error) {
    return unwrap(error) instanceof CancellationException ? ofFuture(error) : ofWork(error);
  }

  /** The error of an outcome that is not a success. */
  public static Throwable errorOf(Outcome<?> outcome) {
    if (outcome instanceof Outcome.TimedOut<?> timedOut) {
      return timedOut.error();
    } else if (outcome instanceof Outcome.Cancelled<?> cancelled) {
      return cancelled.error();
    } else if (outcome instanceof Outcome.Rejected<?> rejected) {
      return rejected.error();
    }
    return ((Outcome.Failed<?>) outcome).error();
  }

  /** What a future fails with, such that {@link #ofFuture} gives the same outcome back. */
  public static Throwable forFuture(Outcome<?> outcome) {
    Throwable error = errorOf(outcome);
    if (error instanceof DeadlineExceededException timeout) {
      return new TaskTimeout(timeout);
    }
    boolean misleading = error instanceof CancellationException || error instanceof Refusal;
    return outcome instanceof Outcome.Failed && misleading ? new NestedFailure(error) : error;
  }

  /** Passes a stage's error on, but never as a timeout that says that nothing has run. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // it stands for a stage's function
  public static <T extends @Nullable Object> T rethrowAsStarted(Throwable error) {
    if (unwrap(error) instanceof DeadlineExceededException timeout && !timeout.started()) {
      throw new CompletionException(new TaskTimeout(escaped(timeout)));
    }
    throw error instanceof CompletionException wrapped ? wrapped : new CompletionException(error);
  }

  /** This timeout once it has come out of work that did run. Others may hold the original. */
  public static DeadlineExceededException escaped(DeadlineExceededException timeout) {
    return timeout.started() ? timeout : copy(timeout, true);
  }

  /** The same, with another account. */
  public static DeadlineExceededException escaped(
      DeadlineExceededException timeout, StopAccount account) {
    DeadlineExceededException copy =
        new DeadlineExceededException(account, true, timeout.getCause(), true);
    if (timeout.getStackTrace().length > 0) {
      copy.setStackTrace(timeout.getStackTrace());
    }
    return withSuppressed(copy, timeout);
  }

  /** This timeout with a stack: the waiter's, if it has none of its own. */
  public static DeadlineExceededException traced(DeadlineExceededException timeout) {
    return timeout.getStackTrace().length > 0 ? timeout : copy(timeout, timeout.started());
  }

  /** This cancellation with a stack: the waiter's, if it has none of its own. */
  public static CancelledException traced(CancelledException error) {
    return error.getStackTrace().length > 0
        ? error
        : withSuppressed(new CancelledException(error.account(), error.getCause(), true), error);
  }

  private static DeadlineExceededException copy(DeadlineExceededException error, boolean started) {
    return withSuppressed(
        new DeadlineExceededException(error.account(), started, error.getCause(), true), error);
  }

  private static <E extends Throwable> E withSuppressed(E copy, Throwable original) {
    for (Throwable suppressed : original.getSuppressed()) {
      copy.addSuppressed(suppressed);
    }
    return copy;
  }

  /** Whether an exception is only this stop, come back out of the work. */
  public static boolean isFrom(Object stop, Throwable error) {
    Throwable cause = unwrap(error);
    return (cause instanceof DeadlineExceededException timeout && timeout.account().isOf(stop))
        || (cause instanceof CancelledException cancelled && cancelled.account().isOf(stop));
  }

  /**
   * Ask before attaching a batch of errors. One that is shared, as a cached failure is, would
   * otherwise collect those of every caller without end.
   */
  public static boolean hasRoom(Throwable error) {
    return error.getSuppressed().length < CROWD;
  }

  /** Adds to an error's suppressed exceptions, unless that would repeat the error itself. */
  public static void attach(Throwable error, Throwable other) {
    if (other != error && other != error.getCause()) {
      error.addSuppressed(other);
    }
  }

  /** Rethrows what work threw. The compiler has checked that it is unchecked or an {@code X}. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public static <X extends Exception> X asDeclared(Throwable error) {
    if (error instanceof Error fatal) {
      throw fatal;
    }
    return error instanceof Exception ? (X) error : (X) new CompletionException(error);
  }

  private static Throwable peel(Throwable error, boolean keepMarker) {
    Throwable outer = error;
    for (int i = 0; i < MAX_WRAPPERS; i++) {
      Throwable inner = outer.getCause();
      boolean wrapper =
          outer instanceof CompletionException
              || outer instanceof ExecutionException
              || (outer instanceof TimeoutException && inner instanceof DeadlineExceededException)
              // Newer JDKs throw a fresh one from join() and get().
              || (outer.getClass() == CancellationException.class
                  && inner instanceof CancelledException);
      if (!wrapper || inner == null || (keepMarker && outer instanceof NestedFailure)) {
        break;
      }
      outer = inner;
    }
    return outer;
  }

  /** A task's timeout, as the type that handlers of futures expect. */
  @SuppressWarnings("OverrideThrowableToString") // the message is built on demand
  private static final class TaskTimeout extends TimeoutException {
    private static final long serialVersionUID = 1;

    TaskTimeout(DeadlineExceededException cause) {
      initCause(cause);
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized")
    public Throwable fillInStackTrace() {
      return this; // only a wrapper
    }

    @Override
    public @Nullable String getMessage() {
      return Objects.requireNonNull(getCause()).getMessage();
    }
  }

  /** Marks a refusal or cancellation that the work threw, and so is not the task's own. */
  private static final class NestedFailure extends CompletionException {
    private static final long serialVersionUID = 1;

    NestedFailure(Throwable cause) {
      super(cause);
    }
  }
}
