package dev.curfew.jdbc;

import dev.curfew.CurfewScope;
import java.net.Socket;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * How to stop one borrowed connection. This class assumes only what JDBC promises, and is the
 * default for any driver; a subclass holds one driver's quirks.
 *
 * <p>{@link #cancel} and {@link #abort} are called on other threads, while the connection's own
 * thread is inside the driver. Everything else is called by the connection's own thread.
 */
class Dialect {
  private static final boolean POSTGRES = Library.isPresent("org.postgresql.core.BaseConnection");
  private static final boolean MARIADB = Library.isPresent("org.mariadb.jdbc.Connection");
  private static final boolean H2 = Library.isPresent("org.h2.jdbc.JdbcConnection");
  private static final boolean SQLITE = Library.isPresent("org.sqlite.SQLiteConnection");

  /** The driver's own connection, where it is known. */
  final Connection connection;

  Dialect(Connection connection) {
    this.connection = connection;
  }

  static Dialect of(Connection pooled) {
    try {
      Dialect known = POSTGRES ? PostgresDialect.detect(pooled) : null;
      known = known == null && MARIADB ? MariaDbDialect.detect(pooled) : known;
      known = known == null && H2 ? H2Dialect.detect(pooled) : known;
      known = known == null && SQLITE ? SqliteDialect.detect(pooled) : known;
      known = known == null ? MySqlDialect.detect(pooled) : known;
      return known == null ? new Dialect(pooled) : known;
    } catch (SQLException | LinkageError cannotUnwrap) {
      return new Dialect(pooled);
    }
  }

  /** Stops what the connection is doing. It may be called many times. */
  void cancel(@Nullable Statement statement, Activity activity) throws SQLException {
    if (statement != null) {
      statement.cancel();
    }
  }

  /** Frees the connection's thread without the server's help. */
  void abort() throws SQLException {
    dontLinger();
    connection.abort(Runnable::run);
  }

  /** The driver's socket, or null if this dialect knows of none. Drivers have no API for it. */
  @Nullable Socket socket() throws ReflectiveOperationException, SQLException {
    return null;
  }

  /**
   * Closing a TLS socket writes to it, and so would wait for a thread that is stuck in a write.
   * Returns the socket, if it can be reached.
   */
  final @Nullable Socket dontLinger() {
    try {
      Socket socket = socket();
      if (socket instanceof SSLSocket) {
        socket.setSoLinger(true, 0);
      }
      return socket;
    } catch (ReflectiveOperationException | RuntimeException | SQLException | SocketException e) {
      return null; // closed already, or a version of the driver that keeps it elsewhere
    }
  }

  /** An embedded database has no link to lose, and may vanish with its last connection. */
  boolean isEmbedded() {
    return false;
  }

  /** Whether all of a result's rows are in memory, so that moving through it cannot block. */
  boolean isBuffered(Statement statement, ResultSet rows) throws SQLException {
    return false;
  }

  /** How many more times {@code next()} will find its row in memory. Zero if that is not known. */
  int rowsAtHand(ResultSet rows) throws SQLException, IllegalAccessException {
    return 0;
  }

  /** Whether opening and closing a statement never touch the network. */
  boolean preparesLocally() {
    return false;
  }

  /** Whether closing an unfinished result waits for all of its rows. */
  boolean drainsOnClose() {
    return false;
  }

  /**
   * Reads the rest of a statement's stream into memory, if the driver would do that before the next
   * statement anyway. Returns whether it has.
   */
  boolean readRest(Statement statement) throws SQLException {
    return false;
  }

  /** Whether reading a column may use a file that an interrupt would close. */
  boolean readsFiles(ResultSet rows) throws SQLException {
    return false;
  }

  /** Prepares for a call that may be cancelled. */
  void before(CurfewScope scope, Activity activity) throws SQLException {}

  /** Notes that the driver has returned from that call. A cancel may still be in flight. */
  void onReturn() {}

  /** The error of a stopped call, less any part that quotes the statement's values. */
  SQLException withoutValues(SQLException error) {
    return error;
  }

  /** Undoes {@link #before}, once no cancel is in flight. */
  void after(boolean stopped) throws SQLException {}

  /** Whether the transaction has lost its earlier work. Asked at its end. */
  boolean lostTransaction() {
    return false;
  }

  /** Leaves the connection as it was lent. */
  void release() throws SQLException {}
}
