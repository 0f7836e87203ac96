package dev.curfew.jdbc;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;

/**
 * The ends of a connection's transactions.
 *
 * <p>A commit that has begun gives the driver's own result even if the stop comes meanwhile: a
 * transaction manager that saw the timeout instead would report a rollback. The scope's tag tells
 * the timeout's reader, and is set first because a task is answered at its deadline.
 */
final class Transaction {
  /** Of commits that were sent. A refusal has its own tag, so that it cannot hide one of them. */
  private static final String LAST_COMMIT = "jdbc.lastCommit";

  private static final String REFUSED_COMMIT = "jdbc.refusedCommit";

  private final Connection pooled;
  private final Guard guard;

  /** Whether a statement has run since the transaction began. */
  private boolean dirty;

  /**
   * Whether this borrower turned auto-commit off, and so is not a guest in another's transaction.
   */
  private boolean owned;

  Transaction(Connection pooled, Guard guard) {
    this.pooled = pooled;
    this.guard = guard;
  }

  void onStatement() {
    dirty = true;
  }

  void commit() throws SQLException {
    commitBy(pooled::commit, true);
  }

  void setAutoCommit(boolean on) throws SQLException {
    SqlAction change = () -> pooled.setAutoCommit(on);
    boolean wasOn = guard.shielded(pooled::getAutoCommit);
    if (wasOn || !on) {
      guard.shielded(change);
      if (wasOn && !on) {
        owned = true;
        reset();
      }
    } else if (Curfew.current().isStopped() && (!dirty || guard.stop() != null)) {
      // Nothing is lost that the caller has not heard of. This is usually a finally block, and
      // throwing would skip its close().
      rollback();
      guard.shielded(change);
    } else if (dirty) {
      commitBy(change, false);
    } else {
      guard.shielded(change);
    }
  }

  void rollback() throws SQLException {
    RuntimeException stop = guard.stop();
    try {
      guard.shielded(SqlAction.of(pooled::rollback));
    } catch (SQLException e) {
      // Thrown from a catch block, this error replaces the timeout that led to it.
      if (stop != null && stop.getCause() != null && stop.getCause() != e) {
        e.addSuppressed(stop.getCause());
      }
      throw e;
    }
    guard.dialect().lostTransaction();
    reset();
  }

  /**
   * Some drivers commit on close, and some pools lend the open transaction to the next borrower.
   */
  void rollbackIfAbandoned() throws SQLException {
    boolean stopped = guard.stop() != null || Curfew.current().isStopped();
    if (stopped && owned && dirty && !pooled.isClosed() && !guard.shielded(pooled::getAutoCommit)) {
      rollback();
    }
  }

  private void commitBy(SqlAction commit, boolean explicit) throws SQLException {
    CurfewScope scope = Curfew.current();
    boolean doomed;
    try {
      scope.checkpoint();
      refuseIfIncomplete(explicit);
      // After an SQL error, PostgreSQL answers with a rollback, and the driver returns normally.
      doomed = guard.dialect().lostTransaction();
      scope.tag(LAST_COMMIT, "unknown");
      if (scope.isStopped()) { // its timeout may have been read without the tag
        scope.checkpoint();
      }
    } catch (SQLException | RuntimeException refusal) {
      try {
        rollback();
        scope.tag(REFUSED_COMMIT, "rolled back");
      } catch (SQLException e) {
        refusal.addSuppressed(e);
      }
      throw refusal;
    }
    try {
      guard.shielded(commit);
    } catch (SQLException e) {
      dirty = false; // the caller has heard
      if (isRejection(e)) {
        scope.tag(LAST_COMMIT, "failed");
      }
      throw e;
    }
    scope.tag(LAST_COMMIT, doomed ? "failed" : "committed");
    reset();
  }

  /**
   * A broken constraint or a serialization failure. After any other error it may have committed.
   */
  private static boolean isRejection(SQLException error) {
    String state = error.getSQLState();
    return state != null && (state.startsWith("23") || state.equals("40001"));
  }

  /** For a transaction that goes on after a stop in an inner scope. */
  private void refuseIfIncomplete(boolean explicit) throws SQLException {
    RuntimeException stop = guard.stop();
    if (stop == null) {
      return;
    }
    String reason = "A curfew stopped a statement of this transaction, ";
    if (guard.dialect().lostTransaction()) {
      throw new SQLTransactionRollbackException(
          reason + "and the database rolled back all of it", "40000", stop.getCause());
    } else if (!explicit) {
      // The unchecked stop has probably skipped a catch block that would have rolled back.
      throw new SQLTransactionRollbackException(
          reason + "so setAutoCommit(true) rolls it back; call commit() to keep the rest",
          "40000",
          stop.getCause());
    }
  }

  private void reset() {
    dirty = false;
    guard.forgetStop();
  }
}
