package dev.curfew.jdbc.internal.driver;

import dev.curfew.spi.AdapterScope;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the MariaDB and MySQL drivers share: a query is stopped by {@code KILL QUERY} from a second
 * connection. The drivers' own cancels are not used, since they send it to whichever server
 * answers; see {@link KillTarget}.
 *
 * <p>{@code KILL QUERY} ends only the entry of a batch that is running, so a batch gets a volley.
 */
abstract class KillQueryDialect extends Dialect {
  private static final int KILLS_IN_A_VOLLEY = 100;
  private static final int VOLLEYS_BEFORE_KILLING_THE_SESSION = 4;

  /** By the driver's object for a session, which outlives each borrowing. */
  private static final Map<Object, KillTarget> TARGETS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final AtomicInteger volleys = new AtomicInteger();
  private volatile @Nullable KillTarget target;
  private volatile boolean running;
  private volatile boolean sessionKilled;

  KillQueryDialect(Connection connection) {
    super(connection);
  }

  /** The driver's object for the session of a statement, or with null of the next statement. */
  abstract Object session(@Nullable Statement statement) throws SQLException;

  abstract long id(Object session) throws SQLException;

  /** The result must not refer to the session, or {@link #TARGETS} would keep it for ever. */
  abstract KillTarget.Login login(Object session) throws SQLException;

  /** Whether the driver would answer the end of its session by sending the statement again. */
  boolean resendsAfterFailover() {
    return false;
  }

  /** Makes the driver give up a batch at the next entry that fails, if it can. */
  void abandonBatch() throws SQLException {}

  @Override
  public void findSession(@Nullable Statement statement) throws SQLException {
    Object session = session(statement);
    long id = id(session);
    KillTarget known = TARGETS.get(session);
    if (known == null || known.id() != id) { // a driver that reconnects keeps its object
      target = null;
      if (statement != null && session != session(null)) {
        return; // the connection has moved to another host, so this session cannot be asked
      }
      known = KillTarget.identify(connection(), id, login(session));
      TARGETS.put(session, known);
    }
    target = known;
  }

  @Override
  public void before(AdapterScope scope, Activity activity) {
    volleys.set(0);
    running = true;
  }

  @Override
  public void onReturn() {
    running = false;
  }

  @Override
  public void cancel(@Nullable Statement statement, Activity activity) throws SQLException {
    if (activity != Activity.BATCH) {
      kill((sql, id) -> sql.execute("KILL QUERY " + id));
    } else if (volleys.get() < VOLLEYS_BEFORE_KILLING_THE_SESSION || resendsAfterFailover()) {
      kill(this::volley);
    } else {
      killSession(); // or the rest of the batch would run on
    }
  }

  private void volley(Statement sql, long id) throws SQLException {
    volleys.incrementAndGet();
    for (int i = 0; i < KILLS_IN_A_VOLLEY && running; i++) {
      abandonBatch();
      sql.execute("KILL QUERY " + id);
    }
  }

  final void killSession() throws SQLException {
    kill(
        (sql, id) -> {
          sessionKilled = true;
          sql.execute("KILL " + id);
        });
  }

  private interface Kill {
    void send(Statement sql, long id) throws SQLException;
  }

  private void kill(Kill kill) throws SQLException {
    KillTarget session = target;
    if (session == null) {
      throw new CancelNotSentException("The query's session is not known", null);
    }
    Connection other = session.connect();
    try (other;
        Statement sql = other.createStatement()) {
      kill.send(sql, session.id());
    } catch (SQLException e) {
      throw KillTarget.isLinkFailure(e) ? e : new CancelNotSentException("KILL was refused", e);
    }
  }

  @Override
  public boolean endedTheSession() {
    return sessionKilled;
  }

  @Override
  public boolean lostTransaction(boolean statementWasStopped) {
    return false;
  }

  @Override
  public boolean isBuffered(Statement statement, ResultSet rows) throws SQLException {
    return statement.getFetchSize() == 0;
  }

  @Override
  public boolean drainsOnClose() {
    return true;
  }
}
