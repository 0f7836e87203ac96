package dev.curfew.internal.scope;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.internal.base.Log;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.failure.Refusal;
import dev.curfew.internal.failure.StopAccount;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The exceptions that speak of a scope. */
public final class Errors {
  private Errors() {}

  /** What a stopped scope throws, given what its work threw after the stop. */
  public static RuntimeException stopped(Scope scope, Stop stop, @Nullable Throwable late) {
    if (late == null || !stop.explains(late)) {
      return stop.toException(scope, scope.started(), late);
    }
    // It names the innermost work, and has that work's own error as its cause.
    RuntimeException same = (RuntimeException) Failures.unwrap(late);
    return same instanceof DeadlineExceededException timeout && scope.started()
        ? leaving(scope, timeout)
        : same;
  }

  /** The same, for a scope that is known to have stopped. */
  public static RuntimeException stopped(Scope scope, @Nullable Throwable late) {
    return stopped(scope, Objects.requireNonNull(scope.stop()), late);
  }

  /** For an interrupt that is not Curfew's. */
  public static CancelledException interrupted(@Nullable Scope scope, @Nullable Throwable cause) {
    return new CancelledException(
        cancelled(null, scope, "its thread was interrupted"), cause, true);
  }

  /** Turns an {@link InterruptedException} into a cancellation, and sets the flag again. */
  public static Throwable keepInterrupt(@Nullable Scope scope, Throwable error) {
    if (!(error instanceof InterruptedException)) {
      return error;
    }
    Thread.currentThread().interrupt();
    return interrupted(scope, error);
  }

  public static Refusal refusal(Scope scope, Supplier<String> why, @Nullable Throwable cause) {
    return new Refusal(() -> Lineage.describe(scope) + " was not started: " + why.get(), cause);
  }

  /** A timeout on its way out of a scope whose work ran, with what that scope has to add. */
  public static DeadlineExceededException leaving(Scope scope, DeadlineExceededException timeout) {
    if (scope.readDetails(ScopeDetails::localTags).isEmpty()) {
      return Failures.escaped(timeout);
    }
    StopAccount account = timeout.account().retagged(tags -> Lineage.withLocalTags(scope, tags));
    return Failures.escaped(timeout, account);
  }

  static StopAccount cancelled(@Nullable Stop stop, @Nullable Scope scope, String reason) {
    return scope == null
        ? StopAccount.cancelled(reason)
        : account(stop, scope, () -> reason, work -> work + " was cancelled: " + Log.plain(reason));
  }

  /** {@code message} is given the path and the tags of the work. */
  static StopAccount account(
      @Nullable Stop stop, Scope scope, Supplier<String> subject, UnaryOperator<String> message) {
    return new StopAccount(
        stop,
        subject,
        () -> Lineage.tags(scope),
        tags -> message.apply(Lineage.describe(scope, tags)));
  }
}
