package dev.curfew.jdbc;

import dev.curfew.jdbc.internal.driver.KnownDriver;
import dev.curfew.jdbc.internal.pool.Pool;
import dev.curfew.jdbc.internal.proxy.CurfewDataSource;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Makes JDBC code obey the current curfew. */
public final class CurfewJdbc {
  private static final Duration COMMIT_TIME = Duration.ofSeconds(30);
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private CurfewJdbc() {}

  /**
   * Wraps a data source, usually a pool. Each call on it and its connections then obeys the scope
   * that is current on the calling thread. Outside any curfew, calls behave as the driver's do.
   *
   * <ul>
   *   <li>A stop ends the wait for a connection, and cancels a statement or a fetch on the server.
   *       The call throws {@link java.sql.SQLTimeoutException} after a timeout, and otherwise
   *       {@link java.sql.SQLException}, with the stop as its cause.
   *   <li>SQL in clean-up, such as a {@code finally} block, still runs. So do rollback and close.
   *   <li>After the stop, the work's open transaction is rolled back instead of committed. A commit
   *       in flight gets 30 seconds, and the tag {@code jdbc.lastCommit} says what became of it.
   *   <li>If the server does not respond within the grace period, the connection is destroyed and
   *       the scope's end is unconfirmed.
   * </ul>
   *
   * <p>This method opens no connection, and returns a wrapper of its own as it is. The first call
   * logs the {@link #gaps()}. The wrapper is {@link AutoCloseable}: closing it closes the data
   * source, if that can be closed.
   */
  public static DataSource wrap(DataSource dataSource) {
    return wrap(dataSource, COMMIT_TIME);
  }

  /**
   * Like {@link #wrap(DataSource)}, with another time for which a commit that has begun may go on
   * after the stop. Then its connection is closed, and its result is unknown.
   */
  public static DataSource wrap(DataSource dataSource, Duration commitTime) {
    Objects.requireNonNull(dataSource, "dataSource is null; pass the pool to wrap");
    Objects.requireNonNull(commitTime, "commitTime is null");
    if (commitTime.isNegative() || commitTime.isZero()) {
      throw new IllegalArgumentException("commitTime is " + commitTime + "; it must be positive");
    }
    if (!WARNED.getAndSet(true)) {
      gaps().forEach(gap -> System.getLogger("dev.curfew").log(Level.WARNING, gap));
    }
    return dataSource instanceof CurfewDataSource
        ? dataSource
        : new CurfewDataSource(dataSource, commitTime);
  }

  /**
   * What is not covered with the drivers and pools on the class path, one sentence each: a version
   * outside the tested range, or something that a stop needs and could not link. Usually empty.
   */
  public static List<String> gaps() {
    return Stream.concat(KnownDriver.gaps().stream(), Pool.gaps().stream()).toList();
  }
}
