package dev.curfew.jdbc.internal.cancel;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.jdbc.internal.base.InterruptFlag;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.driver.Activity;
import dev.curfew.jdbc.internal.driver.Dialect;
import dev.curfew.spi.AdapterScope;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * One driver call that a stop cancels. This is where the scope is given the dialect's cancel.
 *
 * <p>Errors are caught in methods of their own and passed on as values, because the scope takes
 * whatever runs in or only after a {@code catch} for clean-up.
 */
final class CancellableCall<T extends @Nullable Object> {
  private final AdapterScope scope;
  private final Dialect dialect;
  private final @Nullable Statement statement;
  private final Activity activity;
  private final SqlCall<T> call;
  private final CancelTracker tracker;
  private boolean started;
  private boolean orphaned;
  private boolean answered = true;
  private @Nullable T value;

  CancellableCall(
      AdapterScope scope,
      Dialect dialect,
      @Nullable Statement statement,
      Activity activity,
      SqlCall<T> call) {
    this.scope = scope;
    this.dialect = dialect;
    this.statement = statement;
    this.activity = activity;
    this.call = call;
    this.tracker = new CancelTracker(dialect);
  }

  /** Returns the call's value even if the stop came meanwhile, or throws the stop. */
  @SuppressWarnings("NullAway") // the value is the call's own
  T run(AfterStop afterStop) throws SQLException {
    if (InterruptFlag.wouldCloseASocket() && scope.stop() == null) {
      // The interrupt is from elsewhere. The driver would send the query and then lose its socket.
      throw new SQLException("The thread is interrupted", new InterruptedException());
    }
    dialect.before(scope, activity);
    RuntimeException stop = callUnlessStopped();
    if (stop != null && (started || afterStop == AfterStop.REFUSE || !callAnyway(afterStop))) {
      throw stop;
    }
    return value;
  }

  private @Nullable RuntimeException callUnlessStopped() throws SQLException {
    try {
      scope.call(this::cancel, tracker::abort, this::work);
      return null;
    } catch (DeadlineExceededException | CancelledException stop) {
      return stop;
    }
  }

  private boolean callAnyway(AfterStop afterStop) {
    try {
      return afterStop == AfterStop.CANCEL
          ? scope.closeUnread(this::cancel, tracker::abort, this::work)
          : scope.finish(tracker::abort, this::work);
    } catch (SQLException endedByTheStop) {
      return false;
    }
  }

  void closeUnread() throws SQLException {
    dialect.before(scope, activity);
    try {
      scope.closeUnread(this::cancel, tracker::abort, this::work);
    } catch (SQLException e) {
      if (!tracker.wasCancelled()) { // otherwise it is the cancel's doing
        throw e;
      }
    }
  }

  boolean started() {
    return started;
  }

  boolean wasCancelled() {
    return tracker.wasCancelled();
  }

  boolean isSafeToKeep() throws SQLException {
    boolean linkLost = wasCancelled() && !answered && dialect.connection().isClosed();
    return !orphaned && !linkLost && tracker.isSafeToKeep();
  }

  private void cancel() {
    tracker.cancel(() -> dialect.cancel(statement, activity));
  }

  private boolean work() throws SQLException {
    started = true;
    SQLException error = callTheDriver();
    if (error != null && isSparedAfterGivingUp(error)) {
      dialect.after(false);
      dialect.before(scope, activity);
      error = callTheDriver();
    }
    if (error == null) {
      return true;
    }
    answered = dialect.undidTheStatement(error);
    if (OrphanedQuery.isLeftBy(dialect, error)) {
      orphaned = true;
      // The driver has left the statement, so it can only be reached as a fetch is.
      OrphanedQuery.cancel(scope, () -> dialect.cancel(statement, Activity.FETCH));
    }
    throw scope.refusal() == null ? error : withoutParameters(error);
  }

  private @Nullable SQLException callTheDriver() {
    try {
      value = InterruptFlag.clearDuring(call);
      return null;
    } catch (SQLException e) {
      return e;
    } finally {
      dialect.onReturn();
    }
  }

  /** Clean-up has time of its own, so a lock timeout that was cut to the deadline was too short. */
  private boolean isSparedAfterGivingUp(SQLException error) {
    return activity == Activity.STATEMENT
        && dialect.gaveUpAtTheDeadline(error)
        && scope.stop() != null
        && scope.refusal() == null;
  }

  /** pgjdbc quotes the entry of a batch that it was running, with its values. */
  private SQLException withoutParameters(SQLException error) {
    SQLException reason = error.getNextException();
    return error instanceof BatchUpdateException batch && reason != null
        ? new BatchUpdateException(
            reason.getMessage(),
            batch.getSQLState(),
            batch.getErrorCode(),
            batch.getLargeUpdateCounts(),
            dialect.withoutValues(reason))
        : dialect.withoutValues(error);
  }
}
