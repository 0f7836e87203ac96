package dev.curfew.jdbc.internal.pool;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.jdbc.internal.base.InterruptFlag;
import dev.curfew.jdbc.internal.base.Reflection;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.base.Stops;
import dev.curfew.spi.AdapterScope;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The wait for a connection.
 *
 * <p>A pool's queue yields only to an interrupt. But the same call may be inside the driver,
 * validating or connecting, where an interrupt destroys a healthy connection or closes H2's file.
 * {@link AdapterScope#callInterruptibly} tells the two apart.
 */
public final class Borrowing {
  private static final String TAG = "jdbc.waitingFor";

  private Borrowing() {}

  public static Connection borrow(AdapterScope scope, Pool pool, SqlCall<Connection> source)
      throws SQLException {
    // Beforehand, since a task's timeout is made before this thread hears of the stop.
    scope.scope().tag(TAG, "a connection from the pool");
    boolean endedByTheStop = false;
    try {
      // Work that was interrupted often sets the flag again, on its way to the clean-up.
      return scope.stop() != null
          ? InterruptFlag.clearDuring(() -> onThisThread(scope, source))
          : pool.take(scope, source);
    } catch (DeadlineExceededException | CancelledException stop) {
      endedByTheStop = true;
      throw Stops.asSqlException(stop);
    } finally {
      if (!endedByTheStop) {
        scope.untag(TAG);
      }
    }
  }

  static Connection onThisThread(AdapterScope scope, SqlCall<Connection> source)
      throws SQLException {
    return scope.callInterruptibly(source);
  }

  /**
   * For a borrow that may block where nothing can stop it. The other thread works for the scope, so
   * the scope ends only once that thread is out of the pool.
   */
  static Connection onAnotherThread(AdapterScope scope, SqlCall<Connection> source)
      throws SQLException {
    Connection connection = unlessStopped(scope, source);
    // The other thread is stopped even if this one is in clean-up. If it is not, this is refused.
    return connection != null ? connection : onThisThread(scope, source);
  }

  private static @Nullable Connection unlessStopped(AdapterScope scope, SqlCall<Connection> source)
      throws SQLException {
    CompletableFuture<Connection> answer = new CompletableFuture<>();
    Thread borrower =
        scope.scope().threadFactory().newThread(() -> borrowFor(answer, scope, source));
    try {
      return scope.call(
          () -> answer.completeExceptionally(new SQLException("The pool had given no connection")),
          () -> {},
          () -> await(answer, borrower));
    } catch (DeadlineExceededException | CancelledException stop) {
      return null;
    }
  }

  private static void borrowFor(
      CompletableFuture<Connection> answer, AdapterScope scope, SqlCall<Connection> source) {
    try {
      Connection connection = onThisThread(scope, source);
      if (!answer.complete(connection)) {
        giveBack(scope, connection);
      }
    } catch (Throwable e) {
      answer.completeExceptionally(e);
    }
  }

  private static Connection await(CompletableFuture<Connection> answer, Thread borrower)
      throws SQLException {
    borrower.start();
    try {
      Connection connection = answer.get();
      borrower.join(); // or it could outlast the call, and delay the closing of its resources
      return connection;
    } catch (ExecutionException e) {
      throw Reflection.rethrow(e);
    } catch (InterruptedException e) { // not Curfew's
      Thread.currentThread().interrupt();
      if (answer.cancel(false) || answer.isCompletedExceptionally()) {
        throw new SQLException("Interrupted while waiting for a connection", e);
      }
      return answer.join();
    }
  }

  private static void giveBack(AdapterScope scope, Connection late) {
    try {
      scope.uninterrupted(SqlCall.of(late::close));
    } catch (SQLException e) {
      scope.unconfirmed("a connection that came late could not be closed: " + e);
    }
  }
}
