package dev.curfew.jdbc.internal.cancel;

import dev.curfew.jdbc.internal.base.SqlAction;
import dev.curfew.jdbc.internal.driver.CancelNotSentException;
import dev.curfew.jdbc.internal.driver.Dialect;
import java.sql.SQLException;

/**
 * What the cancels and the abort of one driver call did to its connection. A cancel that failed may
 * still be on its way to the server, where it would hit the connection's next query.
 */
final class CancelTracker {
  private final Dialect dialect;
  private volatile boolean cancelled;
  private volatile boolean refusalReported;
  private volatile boolean unsafe;

  CancelTracker(Dialect dialect) {
    this.dialect = dialect;
  }

  /** What this throws goes to the scope's report. The scope calls it again in any case. */
  void cancel(SqlAction cancel) {
    cancelled = true;
    try {
      cancel.run();
    } catch (CancelNotSentException e) {
      if (!refusalReported) {
        refusalReported = true;
        throw new IllegalStateException("The JDBC cancel could not be sent", e);
      }
    } catch (SQLException | RuntimeException e) {
      unsafe = true;
      throw new IllegalStateException("The JDBC driver could not cancel", e);
    }
  }

  void abort() {
    if (!dialect.isEmbedded()) {
      unsafe = true;
      try {
        dialect.abort();
      } catch (SQLException e) {
        throw new IllegalStateException("The JDBC driver could not abort the connection", e);
      }
    }
  }

  boolean wasCancelled() {
    return cancelled;
  }

  /** Asked once the call has returned. */
  boolean isSafeToKeep() {
    return !unsafe && !dialect.endedTheSession();
  }
}
