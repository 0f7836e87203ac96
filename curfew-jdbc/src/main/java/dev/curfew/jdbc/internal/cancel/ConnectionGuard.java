package dev.curfew.jdbc.internal.cancel;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import dev.curfew.jdbc.internal.base.InterruptFlag;
import dev.curfew.jdbc.internal.base.SqlAction;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.base.Stops;
import dev.curfew.jdbc.internal.driver.Activity;
import dev.curfew.jdbc.internal.driver.Dialect;
import dev.curfew.jdbc.internal.driver.KnownDriver;
import dev.curfew.jdbc.internal.pool.Pool;
import dev.curfew.spi.AdapterScope;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Makes the driver calls of one borrowed connection under the current scope, and sees that the
 * connection goes back clean or not at all. A call is of one of two kinds:
 *
 * <ul>
 *   <li>{@link #stoppable}, such as a query: refused after the stop and cancelled by it, unless the
 *       thread is in clean-up.
 *   <li>{@link #finish}, such as a rollback: it always runs, and gives its own result.
 * </ul>
 *
 * <p>Neither is interrupted, and both are aborted if the server stays silent.
 *
 * <p>Calls take turns, and a turn lasts until no cancel is in flight. Without that, a parent that
 * timed out could close the connection under its child, and the child's cancel would hit the next
 * borrower. A statement outside any curfew waits for the turn but does not keep it, so another
 * thread can still close its connection.
 *
 * <p>The plain fields belong to whichever thread is using the connection.
 */
public final class ConnectionGuard {
  private static final String ABANDONED =
      "a JDBC connection was given up before the server had ended its work";
  private static final String CUT = "a JDBC connection was evicted, since its clean-up was cut";
  private static final int VALIDATION_SECONDS = 1;

  private final Pool pool;
  private final Connection pooled;
  private final Registration lent;
  private final ReentrantLock turn = new ReentrantLock();
  private volatile Dialect dialect;
  private boolean detected;

  /** Once the application's {@code close()} has reached the pool. */
  private volatile boolean closing;

  /** Once it is evicted, or back in the pool and perhaps somebody else's. */
  private volatile boolean gone;

  private @Nullable RuntimeException lastStop;
  private boolean statementWasStopped;

  public ConnectionGuard(AdapterScope borrower, Pool pool, Connection pooled) {
    this.pool = pool;
    this.pooled = pooled;
    detected = !pool.mayBeLazy();
    dialect = detected ? KnownDriver.dialectOf(pooled) : new Dialect(pooled);
    lent = borrower.expectRelease("a JDBC connection that it borrowed was still lent");
  }

  /** Due at each new statement: any sooner, a lazy proxy would fetch its connection too early. */
  public void detectDialect() throws SQLException {
    dialect = detected ? KnownDriver.dialectOf(pooled, dialect) : KnownDriver.dialectOf(pooled);
    detected = true;
    dialect.findSession(null);
  }

  public Dialect dialect() {
    return dialect;
  }

  boolean isOpen() throws SQLException {
    return !gone && !pooled.isClosed();
  }

  /** The stop that last refused or ended a call, until {@link #forgetStop}. */
  @Nullable RuntimeException lastStop() {
    return lastStop;
  }

  void forgetStop() {
    lastStop = null;
    statementWasStopped = false;
  }

  /** A rollback to a savepoint has worked, so the database still has the transaction. */
  public void onRollbackToSavepoint() {
    statementWasStopped = false;
  }

  boolean lostTransaction() {
    return dialect.lostTransaction(statementWasStopped);
  }

  /** Sends a statement. */
  public <T extends @Nullable Object> T stoppable(
      @Nullable Statement statement, Activity activity, SqlCall<T> call) throws SQLException {
    return stoppable(statement, activity, AfterStop.REFUSE, call);
  }

  /** Reads a statement's result. */
  public <T extends @Nullable Object> T fetch(
      @Nullable Statement statement, AfterStop afterStop, SqlCall<T> call) throws SQLException {
    return stoppable(statement, Activity.FETCH, afterStop, call);
  }

  private <T extends @Nullable Object> T stoppable(
      @Nullable Statement statement, Activity activity, AfterStop afterStop, SqlCall<T> call)
      throws SQLException {
    AdapterScope scope = AdapterScope.current();
    if (scope.isOutside() || turn.isHeldByCurrentThread()) { // or the driver has called back
      return afterTurn(call);
    }
    takeTurn(scope);
    CancellableCall<T> attempt = new CancellableCall<>(scope, dialect, statement, activity, call);
    try {
      return gone ? forItsError(scope, call) : attempt.run(afterStop);
    } catch (DeadlineExceededException | CancelledException stop) {
      statementWasStopped |= attempt.started();
      throw onStop(scope, stop);
    } finally {
      try {
        settle(scope, attempt);
      } finally {
        turn.unlock();
      }
    }
  }

  /**
   * Closes an unfinished result. After a stop its query is cancelled, so that it is not drained.
   */
  public void closeUnread(AdapterScope scope, @Nullable Statement statement, SqlAction close)
      throws SQLException {
    if (scope.isOutside() || gone) {
      finish(SqlCall.of(close));
      return;
    }
    turn.lock();
    var attempt =
        new CancellableCall<>(scope, dialect, statement, Activity.FETCH, SqlCall.of(close));
    try {
      attempt.closeUnread();
    } finally {
      try {
        settle(scope, attempt);
      } finally {
        turn.unlock();
      }
    }
  }

  private void settle(AdapterScope scope, CancellableCall<?> attempt) throws SQLException {
    if (gone) {
      return;
    } else if (!attempt.isSafeToKeep()) {
      evict(scope, ABANDONED);
      return;
    }
    try {
      if (attempt.wasCancelled()) {
        finish(SqlCall.of(() -> dialect.after(true)));
      } else {
        dialect.after(false);
      }
    } catch (SQLException | RuntimeException e) { // which must not replace the call's own result
      if (isOpen()) { // HikariCP 5 has closed it already if the cancel looked like a timeout
        evict(scope, "a JDBC connection could not be reset after a call: " + e);
      }
    }
  }

  /** Notes that a stop has refused or ended a call, and returns what the call must throw. */
  SQLException onStop(AdapterScope scope, RuntimeException stop) {
    lastStop = stop;
    if (scope.cleanUpWasCut()) {
      evict(scope, CUT); // now, since the rest of that clean-up may never reach its close()
    }
    return Stops.asSqlException(stop);
  }

  public <T extends @Nullable Object> T finish(SqlCall<T> call) throws SQLException {
    return finish(null, call);
  }

  /** Without a patience, the abort comes after the grace period. */
  <T extends @Nullable Object> T finish(@Nullable Duration patience, SqlCall<T> call)
      throws SQLException {
    AdapterScope scope = AdapterScope.current();
    if (scope.isOutside()) {
      return afterTurn(call);
    }
    SqlCall<T> work = () -> InterruptFlag.clearDuring(call);
    CancelTracker tracker = new CancelTracker(dialect);
    Runnable abort = () -> abortIfStillOurs(tracker);
    boolean orphaned = false;
    turn.lock();
    try {
      if (gone || dialect.isEmbedded()) { // nothing to abort
        return scope.uninterrupted(work);
      }
      return patience == null ? scope.finish(abort, work) : scope.finish(patience, abort, work);
    } catch (SQLException e) {
      orphaned = scope.stop() == null && OrphanedQuery.isLeftBy(dialect, e);
      throw e;
    } finally {
      try {
        if (orphaned || !tracker.isSafeToKeep()) {
          evict(scope, ABANDONED);
        }
      } finally {
        turn.unlock();
      }
    }
  }

  /** Opens or closes a statement, which some drivers do without the server. */
  public <T extends @Nullable Object> T openOrClose(SqlCall<T> call) throws SQLException {
    return dialect.preparesLocally() ? afterTurn(call) : finish(call);
  }

  /**
   * Repairs what the application may have left half done through the driver's own API, where Curfew
   * could not see it. If the connection does not answer after that, it is evicted.
   */
  public void repair(AdapterScope user) throws SQLException {
    if (gone) {
      return;
    }
    boolean usable;
    try {
      usable =
          finish(
              () -> {
                detectDialect();
                dialect.endOpenTransfer();
                return !Stops.cutShort(user) || dialect.connection().isValid(VALIDATION_SECONDS);
              });
    } catch (SQLException e) {
      usable = false;
    }
    if (!usable) {
      evict(user, ABANDONED);
    }
  }

  /** Gives the connection back. */
  public void close() throws SQLException {
    turn.lock(); // even outside a curfew, or a call could begin on a connection that is leaving
    try {
      AdapterScope scope = AdapterScope.current();
      if (scope.cleanUpWasCut()) {
        evict(scope, CUT);
      }
      if (!gone) {
        finish(SqlCall.of(this::giveBack));
      } else if (!closing) {
        closing = true;
        pool.onEvictedClosed(pooled);
      }
    } finally {
      lent.close();
      turn.unlock();
    }
  }

  private void giveBack() throws SQLException {
    try (pooled) {
      closing = true;
      dialect.release();
    } finally {
      gone = true;
    }
    pool.onReturn();
  }

  /** A pool may go on working in {@code close()} after it has lent the connection to another. */
  private void abortIfStillOurs(CancelTracker tracker) {
    try {
      if (!closing || !pooled.isClosed()) {
        tracker.abort();
      }
    } catch (SQLException e) {
      throw new IllegalStateException("The pool could not say whether it has the connection", e);
    }
  }

  /** Destroys a connection whose state on the server is not known. */
  private void evict(AdapterScope scope, String why) {
    if (gone) {
      return;
    }
    gone = true;
    lent.close();
    scope.unconfirmed(why);
    try {
      scope.uninterrupted(() -> InterruptFlag.clearDuring(SqlCall.of(this::destroy)));
    } catch (SQLException alreadyBroken) {
      // The caller is about to get the error that matters.
    }
  }

  private void destroy() throws SQLException {
    try {
      if (!dialect.isEmbedded()) {
        dialect.abort(); // first, since a polite close waits for the server
      }
    } catch (SQLException | RuntimeException alreadyBroken) {
      // It is closed below in any case.
    }
    try {
      if (dialect.connection() != pooled) {
        dialect.connection().close();
      }
    } finally {
      pool.evict(pooled);
    }
  }

  /** A connection that is gone fails at once, in the driver's own words. */
  private static <T extends @Nullable Object> T forItsError(AdapterScope scope, SqlCall<T> call)
      throws SQLException {
    RuntimeException stop = scope.refusal();
    if (stop != null) {
      throw stop;
    }
    return scope.uninterrupted(call);
  }

  @SuppressWarnings("LockNotBeforeTry") // it only waits for the holder
  private <T extends @Nullable Object> T afterTurn(SqlCall<T> call) throws SQLException {
    if (turn.isLocked()) {
      turn.lock();
      turn.unlock();
    }
    return call.run();
  }

  private void takeTurn(AdapterScope scope) throws SQLException {
    if (!turn.tryLock() && !awaitTurn()) {
      RuntimeException stop = scope.refusal();
      if (stop != null) {
        throw Stops.asSqlException(stop);
      }
      Thread.currentThread().interrupt();
      throw new SQLException("Interrupted while another thread was using the connection");
    }
  }

  private boolean awaitTurn() {
    try {
      turn.lockInterruptibly();
      return true;
    } catch (InterruptedException e) {
      return false;
    }
  }
}
