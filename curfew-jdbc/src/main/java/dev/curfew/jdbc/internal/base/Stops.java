package dev.curfew.jdbc.internal.base;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Verdict;
import dev.curfew.spi.AdapterScope;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;

/** A stop as JDBC code expects it. Frameworks release connections in a catch of SQLException. */
public final class Stops {
  private static final String QUERY_CANCELED = "57014";

  private Stops() {}

  /** Whether a stop ended a scope's work. The deadline of one that has succeeded may pass later. */
  public static boolean cutShort(AdapterScope scope) {
    return scope.stop() != null && scope.scope().report().outcome() != Verdict.SUCCESS;
  }

  /** Whether {@link #asSqlException} made this error. */
  public static boolean isStop(SQLException error) {
    return error.getCause() instanceof DeadlineExceededException
        || error.getCause() instanceof CancelledException;
  }

  public static SQLException asSqlException(RuntimeException stop) {
    return stop instanceof DeadlineExceededException
        ? new SQLTimeoutException(stop.getMessage(), QUERY_CANCELED, stop)
        : new SQLException(stop.getMessage(), QUERY_CANCELED, stop);
  }
}
