package dev.curfew.jdbc.internal.proxy;

import dev.curfew.jdbc.internal.base.SqlAction;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.base.Stops;
import dev.curfew.jdbc.internal.cancel.AfterStop;
import dev.curfew.jdbc.internal.driver.Activity;
import dev.curfew.jdbc.internal.driver.Dialect;
import dev.curfew.jdbc.internal.driver.Dialect.Lazy;
import dev.curfew.spi.AdapterScope;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The methods of a result set that may wait for the server or read a file.
 *
 * <p>A statement that succeeded hands over its result, so that code which took a lock with it
 * learns that it has. After the stop, rows in memory can be read up to the next thousandth, and a
 * stream gives its first row and its end if they have arrived.
 */
final class CurfewResultSet extends ForwardingResultSet {
  private static final int ROWS_BETWEEN_CHECKS = 1_000;
  private static final int MOVES_FOR_ONE_ROW = 2;

  private final ConnectionHandler owner;
  private final @Nullable StatementHandler statement;
  private final boolean buffered;
  private final Lazy lazy;

  /** The scope whose work this result is. Null if it was opened after that scope's stop. */
  private final @Nullable AdapterScope opener;

  private long moves;

  /** Why rows are missing. Some drivers would go on to report a normal end. */
  private @Nullable SQLException cutShort;

  CurfewResultSet(ConnectionHandler owner, @Nullable StatementHandler statement, ResultSet rows)
      throws SQLException {
    super(rows);
    this.owner = owner;
    this.statement = statement;
    Dialect dialect = owner.guard.dialect();
    buffered = statement != null && dialect.isBuffered(statement.target, rows);
    lazy = dialect.lazyParts(rows);
    boolean drains = !buffered && statement != null && dialect.drainsOnClose();
    opener = drains && AdapterScope.current().stop() == null ? AdapterScope.current() : null;
    if (drains) {
      owner.stream = this;
    }
  }

  /** For rows that come from none of our statements, such as metadata or a cursor in a column. */
  static ResultSet madeByDriver(ConnectionHandler owner, ResultSet rows) throws SQLException {
    Statement own = rows.getStatement();
    return new CurfewResultSet(
        owner, own == null ? null : new StatementHandler(owner, own, Statement.class, null), rows);
  }

  @Override
  public boolean next() throws SQLException {
    if (buffered && !isDueForACheck()) {
      return rows.next();
    }
    boolean more = fetch(rows::next);
    if (!more && owner.stream == this) {
      owner.stream = null;
    }
    return more;
  }

  @Override
  public void close() throws SQLException {
    if (owner.stream == this && statement != null) {
      owner.stream = null;
      Statement sender = statement.target;
      AdapterScope scope =
          opener != null && Stops.cutShort(opener) ? opener : AdapterScope.current();
      owner.guard.closeUnread(scope, sender, () -> owner.guard.dialect().closeStream(sender, rows));
    } else if (buffered) {
      rows.close();
    } else {
      owner.guard.finish(SqlCall.of(rows::close));
    }
  }

  @Override
  public @Nullable Statement getStatement() throws SQLException {
    return rows.getStatement() == null || statement == null ? null : statement.statement;
  }

  @Override
  public boolean previous() throws SQLException {
    return move(rows::previous);
  }

  @Override
  public boolean first() throws SQLException {
    return move(rows::first);
  }

  @Override
  public boolean last() throws SQLException {
    return move(rows::last);
  }

  @Override
  public boolean isLast() throws SQLException {
    return move(rows::isLast);
  }

  @Override
  public boolean absolute(int row) throws SQLException {
    return move(() -> rows.absolute(row));
  }

  @Override
  public boolean relative(int offset) throws SQLException {
    return move(() -> rows.relative(offset));
  }

  @Override
  public void beforeFirst() throws SQLException {
    move(SqlCall.of(rows::beforeFirst));
  }

  @Override
  public void afterLast() throws SQLException {
    move(SqlCall.of(rows::afterLast));
  }

  @Override
  public void refreshRow() throws SQLException {
    fetch(SqlCall.of(rows::refreshRow));
  }

  @Override
  public void insertRow() throws SQLException {
    write(rows::insertRow);
  }

  @Override
  public void updateRow() throws SQLException {
    write(rows::updateRow);
  }

  @Override
  public void deleteRow() throws SQLException {
    write(rows::deleteRow);
  }

  @Override
  public String getString(int column) throws SQLException {
    return lazy == Lazy.COLUMNS ? column(() -> rows.getString(column)) : rows.getString(column);
  }

  @Override
  public String getNString(int column) throws SQLException {
    return lazy == Lazy.COLUMNS ? column(() -> rows.getNString(column)) : rows.getNString(column);
  }

  @Override
  public byte[] getBytes(int column) throws SQLException {
    return lazy == Lazy.COLUMNS ? column(() -> rows.getBytes(column)) : rows.getBytes(column);
  }

  @Override
  public Object getObject(int column) throws SQLException {
    return wrap(
        lazy == Lazy.COLUMNS ? largeObject(() -> rows.getObject(column)) : rows.getObject(column));
  }

  @Override
  public Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
    return wrap(column(() -> rows.getObject(column, types)));
  }

  @Override
  public <T> T getObject(int column, Class<T> type) throws SQLException {
    return mayFetch(type)
        ? typed(type, () -> rows.getObject(column, type))
        : rows.getObject(column, type);
  }

  @Override
  public String getString(String label) throws SQLException {
    return lazy == Lazy.COLUMNS ? column(() -> rows.getString(label)) : rows.getString(label);
  }

  @Override
  public String getNString(String label) throws SQLException {
    return lazy == Lazy.COLUMNS ? column(() -> rows.getNString(label)) : rows.getNString(label);
  }

  @Override
  public byte[] getBytes(String label) throws SQLException {
    return lazy == Lazy.COLUMNS ? column(() -> rows.getBytes(label)) : rows.getBytes(label);
  }

  @Override
  public Object getObject(String label) throws SQLException {
    return wrap(
        lazy == Lazy.COLUMNS ? largeObject(() -> rows.getObject(label)) : rows.getObject(label));
  }

  @Override
  public Object getObject(String label, Map<String, Class<?>> types) throws SQLException {
    return wrap(column(() -> rows.getObject(label, types)));
  }

  @Override
  public <T> T getObject(String label, Class<T> type) throws SQLException {
    return mayFetch(type)
        ? typed(type, () -> rows.getObject(label, type))
        : rows.getObject(label, type);
  }

  @Override
  public InputStream getAsciiStream(int column) throws SQLException {
    return lazy == Lazy.COLUMNS
        ? (InputStream) largeObject(() -> rows.getAsciiStream(column))
        : rows.getAsciiStream(column);
  }

  @Override
  public InputStream getBinaryStream(int column) throws SQLException {
    return lazy == Lazy.COLUMNS
        ? (InputStream) largeObject(() -> rows.getBinaryStream(column))
        : rows.getBinaryStream(column);
  }

  @Override
  public InputStream getAsciiStream(String label) throws SQLException {
    return lazy == Lazy.COLUMNS
        ? (InputStream) largeObject(() -> rows.getAsciiStream(label))
        : rows.getAsciiStream(label);
  }

  @Override
  public InputStream getBinaryStream(String label) throws SQLException {
    return lazy == Lazy.COLUMNS
        ? (InputStream) largeObject(() -> rows.getBinaryStream(label))
        : rows.getBinaryStream(label);
  }

  @Override
  public Reader getCharacterStream(int column) throws SQLException {
    return lazy == Lazy.COLUMNS
        ? (Reader) largeObject(() -> rows.getCharacterStream(column))
        : rows.getCharacterStream(column);
  }

  @Override
  public Reader getCharacterStream(String label) throws SQLException {
    return lazy == Lazy.COLUMNS
        ? (Reader) largeObject(() -> rows.getCharacterStream(label))
        : rows.getCharacterStream(label);
  }

  @Override
  public Blob getBlob(int column) throws SQLException {
    return lazy != Lazy.NOTHING
        ? (Blob) largeObject(() -> rows.getBlob(column))
        : rows.getBlob(column);
  }

  @Override
  public Clob getClob(int column) throws SQLException {
    return lazy != Lazy.NOTHING
        ? (Clob) largeObject(() -> rows.getClob(column))
        : rows.getClob(column);
  }

  @Override
  public Blob getBlob(String label) throws SQLException {
    return lazy != Lazy.NOTHING
        ? (Blob) largeObject(() -> rows.getBlob(label))
        : rows.getBlob(label);
  }

  @Override
  public Clob getClob(String label) throws SQLException {
    return lazy != Lazy.NOTHING
        ? (Clob) largeObject(() -> rows.getClob(label))
        : rows.getClob(label);
  }

  @Override
  public NClob getNClob(int column) throws SQLException {
    return lazy != Lazy.NOTHING
        ? (NClob) largeObject(() -> rows.getNClob(column))
        : rows.getNClob(column);
  }

  @Override
  public NClob getNClob(String label) throws SQLException {
    return lazy != Lazy.NOTHING
        ? (NClob) largeObject(() -> rows.getNClob(label))
        : rows.getNClob(label);
  }

  @Override
  public Reader getNCharacterStream(int column) throws SQLException {
    return lazy == Lazy.COLUMNS
        ? (Reader) largeObject(() -> rows.getNCharacterStream(column))
        : rows.getNCharacterStream(column);
  }

  @Override
  public Reader getNCharacterStream(String label) throws SQLException {
    return lazy == Lazy.COLUMNS
        ? (Reader) largeObject(() -> rows.getNCharacterStream(label))
        : rows.getNCharacterStream(label);
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return WrapperHandler.unwrap(this, rows, type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return WrapperHandler.isWrapperFor(this, rows, type);
  }

  @Override
  public String toString() {
    return rows.toString();
  }

  /** Takes in the rest here, where a failure is this result's too, before another statement. */
  void makeWay() throws SQLException {
    try {
      if (statement != null && owner.guard.dialect().readRest(statement.target)) {
        owner.stream = null;
      }
    } catch (SQLException e) {
      cutShort = e;
      owner.stream = null;
      throw e;
    }
  }

  boolean wasLeftOpenByAStop() {
    return opener != null && Stops.cutShort(opener);
  }

  /** Closes a stream whose rest is not wanted. A row may be lost, so nobody may read on. */
  void abandon(SQLException why) throws SQLException {
    cutShort = why;
    close();
  }

  private boolean isDueForACheck() {
    return ++moves % ROWS_BETWEEN_CHECKS == 0;
  }

  private <T extends @Nullable Object> T move(SqlCall<T> call) throws SQLException {
    return buffered && !isDueForACheck() ? call.run() : fetch(call);
  }

  private <T extends @Nullable Object> T fetch(SqlCall<T> call) throws SQLException {
    if (cutShort != null) {
      throw new SQLException("This result was cut short, and cannot be read on", cutShort);
    }
    boolean first = !buffered && moves++ < MOVES_FOR_ONE_ROW;
    try {
      return owner.guard.fetch(target(), first ? AfterStop.CANCEL : AfterStop.REFUSE, call);
    } catch (SQLException e) {
      if (!buffered && Stops.isStop(e)) { // the server may still be sending
        try {
          abandon(e);
        } catch (SQLException closing) {
          e.addSuppressed(closing);
        }
      }
      throw e;
    }
  }

  private void write(SqlAction change) throws SQLException {
    owner.send(null, null, Activity.STATEMENT, SqlCall.of(change));
  }

  private <T extends @Nullable Object> T column(SqlCall<T> getter) throws SQLException {
    return owner.guard.fetch(target(), AfterStop.FINISH, getter);
  }

  private Object largeObject(SqlCall<Object> getter) throws SQLException {
    return LargeObjects.guard(owner, column(getter));
  }

  private boolean mayFetch(Class<?> type) {
    return lazy == Lazy.COLUMNS
        || type == ResultSet.class
        || (lazy == Lazy.LARGE_OBJECTS && (type == Blob.class || type == Clob.class));
  }

  /** A caller that asks for a class of the driver's gets the driver's own object. */
  private <T> T typed(Class<T> type, SqlCall<T> getter) throws SQLException {
    T value = column(getter);
    Object ours = wrap(LargeObjects.guard(owner, value));
    return type.isInstance(ours) ? type.cast(ours) : value;
  }

  private Object wrap(Object value) throws SQLException {
    // Testing for an interface is slow when it fails, and would be for every cell.
    if (value instanceof Number || value instanceof String) {
      return value;
    }
    return value instanceof ResultSet cursor ? madeByDriver(owner, cursor) : value;
  }

  private @Nullable Statement target() {
    return statement == null ? null : statement.target;
  }
}
