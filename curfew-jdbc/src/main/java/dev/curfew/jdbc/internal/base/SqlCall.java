package dev.curfew.jdbc.internal.base;

import dev.curfew.Work;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A call into the pool or the driver. */
@FunctionalInterface
public interface SqlCall<T extends @Nullable Object> extends Work<T, SQLException> {
  @Override
  T run() throws SQLException;

  static SqlCall<@Nullable Void> of(SqlAction action) {
    return () -> {
      action.run();
      return null;
    };
  }
}
