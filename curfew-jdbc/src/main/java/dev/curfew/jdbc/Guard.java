package dev.curfew.jdbc;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Makes the driver calls of one borrowed connection under the current scope. A call is of one of
 * two kinds. A <i>stoppable</i> one is refused after the stop, and cancelled by it. A
 * <i>shielded</i> one always runs and gives its own result. Neither is interrupted, and both are
 * aborted if the server stays silent for the grace period.
 *
 * <p>Calls take turns, and a turn lasts until no cancel is in flight. Without that, a parent that
 * timed out could close the connection under its child, and the child's cancel would hit the next
 * borrower. A statement outside any curfew waits for the turn but does not keep it, so another
 * thread can still close its connection.
 *
 * <p>The plain fields belong to whichever thread is using the connection.
 */
final class Guard {
  private final Pool pool;
  private final Connection pooled;
  private final ReentrantLock turn = new ReentrantLock();
  private volatile Dialect dialect;
  private boolean detected;
  private boolean discarded;
  private volatile boolean closed;

  /** What the last stopped call threw, until {@link #forgetStop}. */
  private @Nullable RuntimeException stop;

  Guard(Pool pool, Connection pooled) {
    this.pool = pool;
    this.pooled = pooled;
    this.dialect = new Dialect(pooled);
    if (!pool.mayBeLazy()) {
      detectDialect();
    }
  }

  /** Due at the first statement: any sooner, a lazy proxy would fetch its connection too early. */
  void detectDialect() {
    if (!detected) {
      detected = true;
      dialect = Dialect.of(pooled);
    }
  }

  Dialect dialect() {
    return dialect;
  }

  /** False once the connection is destroyed, or back in the pool and perhaps somebody else's. */
  private boolean isUsable() {
    return !closed && !discarded;
  }

  @Nullable RuntimeException stop() {
    return stop;
  }

  void forgetStop() {
    stop = null;
  }

  <T extends @Nullable Object> T shielded(SqlCall<T> call) throws SQLException {
    return shielded(null, this::abort, call);
  }

  /** Opens or closes a statement, which some drivers do without the server. */
  <T extends @Nullable Object> T openOrClose(SqlCall<T> call) throws SQLException {
    return dialect.preparesLocally() ? afterTurn(call) : shielded(call);
  }

  /**
   * Closes an unfinished result. After a stop, its query is cancelled so that it is not drained.
   */
  void closeStream(@Nullable Statement statement, ResultSet rows) throws SQLException {
    CurfewScope scope = Curfew.current();
    try {
      shielded(
          () -> dialect.cancel(statement, Activity.FETCH), this::abort, SqlAction.of(rows::close));
    } catch (SQLException e) {
      if (!scope.isStopped()) { // otherwise it is the cancel's doing
        throw e;
      }
    }
  }

  /** Gives the connection back. */
  void close() throws SQLException {
    turn.lock(); // even outside a curfew, or a call could begin on a connection that is leaving
    try {
      shielded(
          null,
          () -> !pooled.isClosed() && abort(), // once it is back, it may be somebody else's
          SqlAction.of(this::giveBack));
    } finally {
      turn.unlock();
    }
  }

  private void giveBack() throws SQLException {
    boolean wasOpen = !closed;
    closed = true;
    if (!discarded) {
      try (pooled) {
        if (wasOpen) {
          dialect.release();
        }
      }
      if (wasOpen) {
        pool.onReturn();
      }
    } else if (wasOpen) {
      pool.closeEvicted(pooled);
    }
  }

  <T extends @Nullable Object> T stoppable(
      @Nullable Statement statement, Activity activity, SqlCall<T> call) throws SQLException {
    CurfewScope scope = Curfew.current();
    if (scope.isOutside()) {
      return afterTurn(call);
    }
    try {
      takeTurn(scope);
      try {
        if (!isUsable()) {
          scope.checkpoint();
          return scope.<T, SQLException>shielded(call::call); // for the driver's own error
        }
        return new Stoppable<>(scope, statement, activity, call).run();
      } finally {
        turn.unlock();
      }
    } catch (RuntimeException e) {
      if (scope.isStopped() || Thread.currentThread().isInterrupted()) {
        stop = e;
      }
      throw e;
    }
  }

  private <T extends @Nullable Object> T shielded(
      @Nullable SqlAction cancel, SqlCall<Boolean> abort, SqlCall<T> call) throws SQLException {
    CurfewScope scope = Curfew.current();
    if (scope.isOutside()) {
      return afterTurn(call);
    }
    Fence fence = new Fence(cancel == null ? () -> {} : cancel, abort);
    boolean orphaned = false;
    turn.lock();
    try {
      if (!isUsable() || (cancel == null && dialect.isEmbedded())) { // nothing to abort
        return scope.<T, SQLException>shielded(() -> Threads.withFlagClear(call));
      } else if (cancel == null) {
        return scope.<T, SQLException>shielded(fence::abort, () -> Threads.withFlagClear(call));
      }
      return scope.<T, SQLException>shielded(
          fence::cancel, fence::abort, () -> Threads.withFlagClear(call));
    } catch (SQLException e) {
      orphaned = !dialect.isEmbedded() && !scope.isStopped() && Orphan.isLeftBy(e);
      throw e;
    } finally {
      try {
        if (!fence.close() || orphaned) {
          discard(scope);
        }
      } finally {
        turn.unlock();
      }
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // it only waits for the holder
  private <T extends @Nullable Object> T afterTurn(SqlCall<T> call) throws SQLException {
    if (turn.isLocked()) {
      turn.lock();
      turn.unlock();
    }
    return call.call();
  }

  private void takeTurn(CurfewScope scope) throws SQLException {
    try {
      if (!turn.tryLock()) {
        turn.lockInterruptibly();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      scope.checkpoint();
      throw new SQLException("Interrupted while another thread was using the connection", e);
    }
  }

  private boolean abort() throws SQLException {
    if (!dialect.isEmbedded()) {
      dialect.abort();
    }
    return !dialect.isEmbedded();
  }

  /** Destroys a connection whose state on the server is not known. */
  private void discard(CurfewScope scope) throws SQLException {
    discarded = true;
    scope.unconfirmed("a JDBC connection was given up before the server had ended its work");
    if (!closed) {
      scope.<@Nullable Void, SQLException>shielded(
          () -> Threads.withFlagClear(SqlAction.of(this::destroy)));
    }
  }

  private void destroy() {
    try {
      abort(); // first, since a polite close waits for the server
      if (dialect.connection != pooled) {
        dialect.connection.close();
      }
    } catch (SQLException | RuntimeException alreadyBroken) {
      // The caller is about to get the error that matters.
    }
    pool.evict(pooled);
  }

  /** One stoppable call. It keeps the value from the scope, whose discard action is the user's. */
  private final class Stoppable<T extends @Nullable Object> {
    private final CurfewScope scope;
    private final @Nullable Statement statement;
    private final Activity activity;
    private final SqlCall<T> call;
    private @Nullable T value;
    private boolean started;
    private boolean orphaned;

    Stoppable(
        CurfewScope scope, @Nullable Statement statement, Activity activity, SqlCall<T> call) {
      this.scope = scope;
      this.statement = statement;
      this.activity = activity;
      this.call = call;
    }

    @SuppressWarnings("NullAway") // the value is the call's own
    T run() throws SQLException {
      Fence fence = new Fence(() -> dialect.cancel(statement, activity), Guard.this::abort);
      dialect.before(scope, activity);
      try {
        scope.<@Nullable Void, SQLException>cancellable(fence::cancel, fence::abort, this::work);
        return value;
      } finally {
        if (orphaned) {
          // The driver has left the statement, so it can only be reached as a fetch is.
          Orphan.cancel(scope, () -> dialect.cancel(statement, Activity.FETCH));
        }
        boolean stopped = started && scope.isStopped();
        if (!fence.close() || orphaned || (stopped && dialect.connection.isClosed())) {
          discard(scope);
        } else if (stopped) { // the stop's interrupt has been let through by now
          scope.<@Nullable Void, SQLException>shielded(
              () -> Threads.withFlagClear(SqlAction.of(() -> dialect.after(true))));
        } else {
          dialect.after(false);
        }
      }
    }

    private @Nullable Void work() throws SQLException, InterruptedException {
      // Curfew's interrupts are held back here, so this one is from elsewhere. The driver would
      // send the query and then lose its socket.
      Thread thread = Thread.currentThread();
      if (thread.isInterrupted() && Threads.isVirtual(thread)) {
        throw new InterruptedException();
      }
      started = true;
      try {
        value = Threads.withFlagClear(call);
        return null;
      } catch (SQLException e) {
        orphaned = !dialect.isEmbedded() && Orphan.isLeftBy(e);
        throw isStopped() ? withoutParameters(e) : e;
      } finally {
        dialect.onReturn();
      }
    }

    /** Reads the clock, since a lock timeout that was cut to the deadline can beat the timer. */
    private boolean isStopped() {
      try {
        scope.checkpoint();
        return false;
      } catch (RuntimeException stopped) {
        return true;
      }
    }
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
