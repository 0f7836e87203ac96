package dev.curfew.jdbc.internal.driver;

import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One session on a MariaDB or MySQL server, as a second connection can find it again.
 *
 * <p>{@code KILL} takes a session's id, and every server counts its ids from 1. Behind a balancer
 * or round-robin DNS the second connection may reach another server, where that id is somebody
 * else's. So the session is asked once for a fingerprint: the server's names, and the client
 * address that the server has for the id. The second connection must get the same answer.
 */
final class KillTarget {
  /** Opens a second connection with the session's settings. */
  interface Login {
    /** By address, it goes to the session's own IP address and not to what DNS now says. */
    Connection open(boolean byAddress) throws SQLException;
  }

  static final int TIMEOUT_MILLIS = 10_000;

  private static final String SERVER = "select concat_ws(' ', @@hostname, @@port, @@server_id";
  private static final String CLIENT =
      ", (select host from information_schema.processlist where id = ";
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private final long id;
  private final Login login;
  private final String question;
  private final @Nullable String fingerprint;

  private KillTarget(long id, Login login, String question, @Nullable String fingerprint) {
    this.id = id;
    this.login = login;
    this.question = question;
    this.fingerprint = fingerprint;
  }

  static KillTarget identify(Connection session, long id, Login login) throws SQLException {
    SQLException refused = null;
    // A server that only speaks the protocol may have no process list.
    for (String question : List.of(SERVER + CLIENT + id + "))", SERVER + ")")) {
      try {
        return new KillTarget(id, login, question, ask(session, question));
      } catch (SQLException e) {
        if (isLinkFailure(e)) {
          throw e;
        }
        refused = e;
      }
    }
    if (!WARNED.getAndSet(true)) {
      System.getLogger("dev.curfew")
          .log(
              Level.WARNING,
              "A database server does not say which one it is, so Curfew cannot send it KILL"
                  + " safely. A stop will close the connection after the grace period instead.",
              refused);
    }
    return new KillTarget(id, login, "", null);
  }

  long id() {
    return id;
  }

  /** A new connection to the server that has this session. */
  Connection connect() throws CancelNotSentException {
    SQLException failure = null;
    for (int attempt = 0; fingerprint != null && attempt < 2; attempt++) {
      try {
        Connection other = login.open(attempt > 0);
        boolean same = false;
        try {
          other.setNetworkTimeout(Runnable::run, TIMEOUT_MILLIS);
          same = ask(other, question).equals(fingerprint);
          if (same) {
            return other;
          }
        } finally {
          if (!same) {
            other.close();
          }
        }
      } catch (SQLException e) { // such as the account's connection limit
        failure = failure == null ? e : failure;
      }
    }
    throw new CancelNotSentException("The server that runs the query was not reached", failure);
  }

  static boolean isLinkFailure(SQLException error) {
    String state = error.getSQLState();
    return state == null || state.startsWith("08");
  }

  private static String ask(Connection connection, String question) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(question)) {
      return row.next() ? String.valueOf(row.getString(1)) : "";
    }
  }
}
