package dev.curfew.jdbc.internal.proxy;

import dev.curfew.Discardable;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.pool.Borrowing;
import dev.curfew.jdbc.internal.pool.Pool;
import dev.curfew.spi.AdapterScope;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.logging.Logger;
import javax.sql.DataSource;

/** Lends connections that obey the current curfew. */
public final class CurfewDataSource implements DataSource, AutoCloseable {
  private final DataSource target;
  private final Pool pool;
  private final Duration commitTime;

  public CurfewDataSource(DataSource target, Duration commitTime) {
    this.commitTime = commitTime;
    this.target = target;
    this.pool = Pool.of(target);
  }

  @Override
  public Connection getConnection() throws SQLException {
    return borrow(target::getConnection);
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    return borrow(() -> target.getConnection(user, password));
  }

  private Connection borrow(SqlCall<Connection> source) throws SQLException {
    AdapterScope scope = AdapterScope.current();
    Connection pooled = scope.isOutside() ? source.run() : Borrowing.borrow(scope, pool, source);
    // A routing data source may lead to one that is wrapped already. Only ours have this type.
    return pooled instanceof Discardable
        ? pooled
        : new ConnectionHandler(scope, pool, pooled, commitTime).connection;
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return WrapperHandler.unwrap(this, target, type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return WrapperHandler.isWrapperFor(this, target, type);
  }

  @Override
  public PrintWriter getLogWriter() throws SQLException {
    return target.getLogWriter();
  }

  @Override
  public void setLogWriter(PrintWriter out) throws SQLException {
    target.setLogWriter(out);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return target.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    target.setLoginTimeout(seconds);
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return target.getParentLogger();
  }

  @Override
  public void close() throws Exception {
    if (target instanceof AutoCloseable closeable) {
      closeable.close();
    }
  }

  @Override
  public String toString() {
    return "CurfewJdbc.wrap(" + target + ")";
  }
}
