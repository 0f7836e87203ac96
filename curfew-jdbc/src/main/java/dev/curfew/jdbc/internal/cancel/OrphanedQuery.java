package dev.curfew.jdbc.internal.cancel;

import dev.curfew.Curfew;
import dev.curfew.jdbc.internal.base.SqlAction;
import dev.curfew.jdbc.internal.driver.Dialect;
import dev.curfew.spi.AdapterScope;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A query whose socket was closed by an interrupt from elsewhere, as happens on a virtual thread.
 * The server has not noticed, and would run the query to its end and commit it.
 */
final class OrphanedQuery {
  /** A cancel can overtake its query, and with the socket gone nothing shows whether it has. */
  private static final long[] REPEAT_AFTER_MILLIS = {10, 100};

  private static final int MAX_CAUSES = 16;

  private OrphanedQuery() {}

  /** Whether this error, just thrown on this thread, means that an interrupt closed the socket. */
  static boolean isLeftBy(Dialect dialect, SQLException error) {
    Throwable cause =
        !dialect.isEmbedded() && Thread.currentThread().isInterrupted() ? error : null;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof IOException) {
        return true;
      }
    }
    return false;
  }

  /** Returns after the first cancel, or the grace period. The repeats follow in the background. */
  static void cancel(AdapterScope scope, SqlAction cancel) {
    CompletableFuture<@Nullable Void> first = new CompletableFuture<>();
    Curfew.of("jdbc-cancel", scope.scope().runtime().gracePeriod())
        .detached()
        .forkRun(
            () -> {
              attempt(cancel);
              first.complete(null);
              for (long pause : REPEAT_AFTER_MILLIS) {
                Thread.sleep(pause);
                attempt(cancel);
              }
            })
        .whenComplete((done, error) -> first.complete(null));
    first.join();
  }

  private static void attempt(SqlAction cancel) {
    try {
      cancel.run();
    } catch (SQLException e) {
      // The session has ended, or the next attempt may reach it. The end is unconfirmed either way.
    }
  }
}
