package dev.curfew.jdbc.internal.driver;

import dev.curfew.spi.AdapterScope;
import java.net.Socket;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * How to stop one borrowed connection. This class assumes only what JDBC promises, and is the
 * default for any driver; a subclass holds one driver's quirks.
 *
 * <p>{@link #cancel} and {@link #abort} are called on other threads, while the connection's own
 * thread is inside the driver. Everything else is called by the connection's own thread.
 */
public class Dialect {
  /** Which parts of a result the driver fetches only when they are asked for. */
  public enum Lazy {
    NOTHING,
    /** The contents of a {@code Blob} or {@code Clob}. */
    LARGE_OBJECTS,
    /** The same, and a getter of text, bytes or objects may fetch too. */
    COLUMNS
  }

  /** SQL states: bad data, a constraint, a rollback, bad SQL, PostgreSQL's or MySQL's cancel. */
  private static final Pattern REJECTED_OR_CANCELLED =
      Pattern.compile("(22|23|42)...|40001|40P01|57014|70100");

  private final Connection connection;

  public Dialect(Connection connection) {
    this.connection = connection;
  }

  /** The driver's own connection, where it is known, and otherwise the pool's. */
  public final Connection connection() {
    return connection;
  }

  // Stopping a call.

  /** Learns which session runs a statement, or with null the next one. It may ask the server. */
  public void findSession(@Nullable Statement statement) throws SQLException {}

  /** Prepares for a call that may be cancelled. */
  public void before(AdapterScope scope, Activity activity) throws SQLException {}

  /** Stops what the connection is doing. It may be called many times. */
  public void cancel(@Nullable Statement statement, Activity activity) throws SQLException {
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLFeatureNotSupportedException e) {
      throw new CancelNotSentException("The driver cannot cancel a statement", e);
    }
  }

  /** Frees the connection's thread without the server's help. */
  public void abort() throws SQLException {
    connection.abort(Runnable::run);
  }

  /** Notes that the driver has returned from that call. A cancel may still be in flight. */
  public void onReturn() {}

  /** Whether a statement failed only because {@link #before} had cut its time to the deadline. */
  public boolean gaveUpAtTheDeadline(SQLException error) {
    return false;
  }

  /** The error of a stopped call, less any part that quotes the statement's values. */
  public SQLException withoutValues(SQLException error) {
    return error;
  }

  /** Undoes {@link #before}, once no cancel is in flight. */
  public void after(boolean cancelled) throws SQLException {}

  /** Whether a cancel has had to end the whole session. */
  public boolean endedTheSession() {
    return false;
  }

  // Transactions, and the way back to the pool.

  /**
   * Whether the transaction has lost its earlier work. Asked at its end. An unknown database may
   * have rolled back when a statement was stopped, and nothing would show it.
   */
  public boolean lostTransaction(boolean statementWasStopped) {
    return statementWasStopped;
  }

  /**
   * Whether this error shows that a statement has ended without effect. Only an answer from the
   * server does: after a lost link or a driver's own timeout, it may have.
   */
  public boolean undidTheStatement(SQLException error) {
    String state = error.getSQLState();
    return isEmbedded() || (state != null && REJECTED_OR_CANCELLED.matcher(state).matches());
  }

  /** Ends what the driver's own API left open, or throws if the connection cannot be used again. */
  public void endOpenTransfer() throws SQLException {}

  /** Leaves the connection as it was lent. */
  public void release() throws SQLException {}

  // What the driver does.

  /** An embedded database has no link to lose, so there is nothing to abort. */
  public boolean isEmbedded() {
    return false;
  }

  /** Whether opening and closing a statement never touch the network. */
  public boolean preparesLocally() {
    return false;
  }

  /** Whether all of a result's rows are in memory, so that moving through it cannot block. */
  public boolean isBuffered(Statement statement, ResultSet rows) throws SQLException {
    return false;
  }

  public Lazy lazyParts(ResultSet rows) throws SQLException {
    return Lazy.NOTHING;
  }

  /** Whether closing an unfinished result waits for all of its rows. */
  public boolean drainsOnClose() {
    return false;
  }

  /** Closes such a result, in a way that leaves the connection usable if it is cancelled. */
  public void closeStream(Statement statement, ResultSet rows) throws SQLException {
    rows.close();
  }

  /**
   * Reads the rest of a statement's stream into memory, if the driver would do that before the next
   * statement anyway. Returns whether it has.
   */
  public boolean readRest(Statement statement) throws SQLException {
    return false;
  }

  /** Closing a TLS socket writes to it, and so would wait for a thread that is stuck in a write. */
  static void disableLinger(@Nullable Socket socket) {
    try {
      if (socket instanceof SSLSocket) {
        socket.setSoLinger(true, 0);
      }
    } catch (SocketException closedAlready) {
      // Then nobody is stuck on it.
    }
  }
}
