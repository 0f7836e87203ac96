package dev.curfew.jdbc.internal.cancel;

import dev.curfew.jdbc.internal.base.SqlAction;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.cancel.CommitTag.Result;
import dev.curfew.jdbc.internal.driver.Activity;
import dev.curfew.spi.AdapterScope;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection's transactions, and its writes in auto-commit mode.
 *
 * <p>Inside a stopped scope, only a transaction that clean-up began may commit. Any other may be
 * half done, so its commit is refused even in a {@code finally}.
 *
 * <p>A commit that has begun gives the driver's own result even if the stop comes meanwhile: a
 * transaction manager that saw the timeout instead would report a rollback. {@link CommitTag} tells
 * the timeout's reader.
 */
public final class Transaction {
  /** A refusal has its own tag, so that it cannot hide a commit that was sent. */
  private static final String REFUSED_COMMIT = "jdbc.refusedCommit";

  private final Connection pooled;
  private final ConnectionGuard guard;
  private final Duration commitTime;

  /** Null until it is needed. */
  private @Nullable Boolean autoCommit;

  /** Whether this borrower turned auto-commit off, and so is no guest in another's transaction. */
  private boolean owned;

  private boolean readOnly;

  /** Whether the application has the driver's own connection, and may write through it unseen. */
  private boolean unwrapped;

  /** Whether clean-up sent the open transaction's first statement. Null if none is open. */
  private @Nullable BooleanSupplier begunByCleanUp;

  private boolean mayHaveWritten;

  public Transaction(Connection pooled, ConnectionGuard guard, Duration commitTime) {
    this.pooled = pooled;
    this.guard = guard;
    this.commitTime = commitTime;
  }

  public void onReadOnly(boolean readOnly) {
    this.readOnly = readOnly;
  }

  /** Whatever is sent through the driver's own connection is taken to begin here. */
  public void onUnwrap() throws SQLException {
    unwrapped = true;
    if (!isAutoCommit()) {
      begin(AdapterScope.current(), null);
    }
  }

  /** Makes the driver's call for a statement. Null stands for SQL that is not known. */
  public <T extends @Nullable Object> T send(
      @Nullable String sql, Activity activity, SqlCall<T> call) throws SQLException {
    AdapterScope scope = AdapterScope.current();
    if (!isAutoCommit()) {
      begin(scope, sql);
      return call.run();
    } else if (scope.isOutside() || !SqlText.mayWrite(sql)) {
      return call.run();
    }
    CommitTag.Pending write = CommitTag.begin(scope);
    RuntimeException stop = scope.refusal(); // its timeout may have been read without the tag
    Result result = stop == null ? Result.UNKNOWN : Result.NOTHING;
    try {
      if (stop != null) {
        throw stop;
      }
      T value = call.run();
      result = Result.COMMITTED;
      return value;
    } catch (SQLException e) {
      boolean allOrNothing = activity != Activity.BATCH && SqlText.isOneChange(sql);
      result = allOrNothing && guard.dialect().undidTheStatement(e) ? Result.NOTHING : result;
      throw e;
    } finally {
      write.end(result);
    }
  }

  public void commit() throws SQLException {
    commitBy(pooled::commit, true);
  }

  public void setAutoCommit(boolean on) throws SQLException {
    SqlAction change = () -> pooled.setAutoCommit(on);
    boolean wasOn = guard.finish(pooled::getAutoCommit);
    autoCommit = null;
    if (wasOn || !on) {
      guard.finish(SqlCall.of(change));
      if (wasOn && !on) {
        owned = true;
        reset();
        if (unwrapped) {
          onUnwrap();
        }
      }
    } else if (mustRollBackQuietly(AdapterScope.current())) {
      rollBackInsteadOfCommit();
      guard.finish(SqlCall.of(change));
    } else if (isOpen()) {
      commitBy(change, false);
    } else {
      guard.finish(SqlCall.of(change));
    }
  }

  /**
   * Restoring auto-commit is usually the line before {@code close()}, which throwing would skip. So
   * it throws only in ordinary work that has not yet heard of the stop.
   */
  private boolean mustRollBackQuietly(AdapterScope scope) {
    if (scope.stop() == null) {
      return false;
    }
    return !isOpen() || guard.lastStop() != null || (scope.refusal() == null && !isCleanUp());
  }

  public void rollback() throws SQLException {
    RuntimeException stop = guard.lastStop();
    try {
      guard.finish(SqlCall.of(pooled::rollback));
    } catch (SQLException e) {
      // Thrown from a catch block, this error replaces the timeout that led to it.
      if (stop != null && stop.getCause() != null && stop.getCause() != e) {
        e.addSuppressed(stop.getCause());
      }
      throw e;
    }
    guard.lostTransaction(); // asking also makes the dialect forget
    reset();
  }

  /**
   * Some drivers commit on close, and some pools lend the open transaction to the next borrower.
   */
  public void rollbackIfAbandoned() throws SQLException {
    if (owned
        && isOpen()
        && (guard.lastStop() != null || AdapterScope.current().stop() != null)
        && guard.isOpen()
        && !guard.finish(pooled::getAutoCommit)) {
      rollback();
    }
  }

  private void commitBy(SqlAction commit, boolean explicit) throws SQLException {
    AdapterScope scope = AdapterScope.current();
    if (mayNotCommit(scope)) {
      throw refuse(scope);
    }
    // After an SQL error, PostgreSQL answers with a rollback, and the driver returns normally.
    boolean doomed = guard.lostTransaction();
    refuseIfIncomplete(doomed, explicit);
    CommitTag.Pending sent = mayHaveWritten || unwrapped ? CommitTag.begin(scope) : null;
    if (sent != null && mayNotCommit(scope)) { // its timeout may have been read without the tag
      sent.end(Result.NOTHING);
      throw refuse(scope);
    }
    Result result = Result.UNKNOWN;
    try {
      guard.finish(commitTime, SqlCall.of(commit));
      result = doomed ? Result.FAILED : Result.COMMITTED;
      reset();
    } catch (SQLException e) {
      begunByCleanUp = null; // the caller has heard
      result = isRejection(e) ? Result.FAILED : result;
      throw e;
    } finally {
      if (sent != null) {
        sent.end(result);
      }
    }
  }

  private boolean mayNotCommit(AdapterScope scope) {
    return scope.stop() != null && (scope.refusal() != null || (isOpen() && !isCleanUp()));
  }

  private SQLException refuse(AdapterScope scope) {
    SQLException rollbackFailure = tryToRollBack(); // first, so that the stop shows its tag
    return refusal(guard.onStop(scope, Objects.requireNonNull(scope.stop())), rollbackFailure);
  }

  /** For a transaction that goes on after a stop in an inner scope. */
  private void refuseIfIncomplete(boolean lost, boolean explicit) throws SQLException {
    RuntimeException stop = guard.lastStop();
    if (stop != null && (lost || !explicit)) {
      String reason =
          lost
              ? "and the database may have rolled back the rest, so it was not committed"
              : "so setAutoCommit(true) rolls it back; call commit() to keep the rest";
      throw refusal(
          new SQLTransactionRollbackException(
              "A curfew stopped a statement of this transaction, " + reason,
              "40000",
              stop.getCause()),
          tryToRollBack());
    }
  }

  private void rollBackInsteadOfCommit() throws SQLException {
    boolean hadWork = isOpen();
    rollback();
    if (hadWork) {
      AdapterScope.current().scope().tag(REFUSED_COMMIT, "rolled back");
    }
  }

  private @Nullable SQLException tryToRollBack() {
    try {
      rollBackInsteadOfCommit();
      return null;
    } catch (SQLException e) {
      return e;
    }
  }

  private static SQLException refusal(SQLException refusal, @Nullable SQLException rollback) {
    if (rollback != null) {
      refusal.addSuppressed(rollback);
    }
    return refusal;
  }

  /**
   * A broken constraint or a serialization failure. After any other error it may have committed.
   */
  private static boolean isRejection(SQLException error) {
    String state = error.getSQLState();
    return state != null && (state.startsWith("23") || state.equals("40001"));
  }

  private void begin(AdapterScope scope, @Nullable String sql) {
    if (!isOpen()) {
      guard.forgetStop();
      begunByCleanUp = scope.isOutside() ? () -> false : scope.markCleanUp();
    }
    // A function in a select may write too, unless the database has been told to refuse that.
    mayHaveWritten = mayHaveWritten || !readOnly || SqlText.mayWrite(sql);
  }

  private boolean isOpen() {
    return begunByCleanUp != null;
  }

  private boolean isCleanUp() {
    return begunByCleanUp != null && begunByCleanUp.getAsBoolean();
  }

  private boolean isAutoCommit() throws SQLException {
    Boolean known = autoCommit == null ? pooled.getAutoCommit() : autoCommit;
    autoCommit = known;
    return known;
  }

  private void reset() {
    begunByCleanUp = null;
    mayHaveWritten = false;
    guard.forgetStop();
  }
}
