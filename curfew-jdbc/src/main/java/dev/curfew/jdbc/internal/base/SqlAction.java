package dev.curfew.jdbc.internal.base;

import java.sql.SQLException;

/** A call into the pool or the driver that has no result. */
@FunctionalInterface
public interface SqlAction {
  void run() throws SQLException;
}
