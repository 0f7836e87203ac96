package dev.curfew;

import dev.curfew.internal.base.Require;
import dev.curfew.internal.failure.Failures;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The one answer that a scope gives its caller. */
public sealed interface Outcome<T extends @Nullable Object> {
  /** The work returned before any stop. */
  record Success<T extends @Nullable Object>(T value) implements Outcome<T> {}

  /**
   * A Curfew deadline passed: the scope's own, an inherited one, one that escaped from the work, or
   * {@code orTimeout} on a task.
   */
  record TimedOut<T extends @Nullable Object>(DeadlineExceededException error)
      implements Outcome<T> {}

  /** The scope was stopped for another reason. */
  record Cancelled<T extends @Nullable Object>(CancelledException error) implements Outcome<T> {}

  /**
   * This work was refused by its bulkhead, executor or runtime, and never started. In a chain of
   * stages, earlier work may have run.
   */
  record Rejected<T extends @Nullable Object>(RejectedExecutionException error)
      implements Outcome<T> {}

  /** The work threw anything else, including a timeout of its own or a nested refusal. */
  record Failed<T extends @Nullable Object>(Throwable error) implements Outcome<T> {}

  /** Unwraps and classifies what a future completed with: {@code stage.handle(Outcome::of)}. */
  @SuppressWarnings("NullAway") // with no error, the value is the future's own T
  static <T extends @Nullable Object> Outcome<T> of(@Nullable T value, @Nullable Throwable error) {
    return error == null ? new Success<T>(value) : Failures.ofFuture(error);
  }

  /** Whether this is a {@link Success}. */
  default boolean isSuccess() {
    return this instanceof Success;
  }

  /** The error, unless this is a success. */
  default Optional<Throwable> failure() {
    return isSuccess() ? Optional.empty() : Optional.of(Failures.errorOf(this));
  }

  /**
   * The value. Otherwise throws the error: an unchecked one as it is, a checked one inside {@link
   * CompletionException}.
   */
  default T orThrow() {
    if (this instanceof Success<T> success) {
      return success.value();
    }
    Throwable error = Failures.errorOf(this);
    if (error instanceof Error fatal) {
      throw fatal;
    }
    throw error instanceof RuntimeException unchecked ? unchecked : new CompletionException(error);
  }

  /** The value, or the fallback after a timeout. Anything else still throws. */
  default T orElseOnTimeout(T fallback) {
    return this instanceof TimedOut ? fallback : orThrow();
  }

  /** The value, or the fallback after a timeout or a refusal. Anything else still throws. */
  default T orElseIfUnavailable(T fallback) {
    return this instanceof Rejected ? fallback : orElseOnTimeout(fallback);
  }

  /** The value, or what the function makes of the error, whatever its kind. */
  default T orElseGet(Function<Throwable, ? extends T> fallback) {
    Require.present(fallback, "fallback");
    return isSuccess() ? orThrow() : fallback.apply(Failures.errorOf(this));
  }
}
