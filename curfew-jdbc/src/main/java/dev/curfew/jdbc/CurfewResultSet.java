package dev.curfew.jdbc;

import dev.curfew.Curfew;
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

/** The methods of a result set that may wait for the server or read a file. */
final class CurfewResultSet extends ForwardingResultSet {
  private final ConnectionHandler owner;
  private final @Nullable StatementHandler statement;
  private final boolean buffered;
  private final boolean readsFiles;

  /** Rows of a stream that the driver has fetched already. */
  private int atHand;

  /** Why rows are missing. Some drivers would go on to report a normal end. */
  private @Nullable Exception cutShort;

  CurfewResultSet(ConnectionHandler owner, @Nullable StatementHandler statement, ResultSet rows)
      throws SQLException {
    super(rows);
    this.owner = owner;
    this.statement = statement;
    Dialect dialect = owner.guard.dialect();
    buffered = statement != null && dialect.isBuffered(statement.target, rows);
    readsFiles = dialect.readsFiles(rows);
    if (!buffered && statement != null && dialect.drainsOnClose()) {
      owner.stream = this;
    }
  }

  /** For rows that come from none of our statements, such as metadata or a cursor in a column. */
  static ResultSet madeByDriver(ConnectionHandler owner, ResultSet rows) throws SQLException {
    Statement own = rows.getStatement();
    return new CurfewResultSet(
        owner, own == null ? null : new StatementHandler(owner, own, Statement.class), rows);
  }

  @Override
  public boolean next() throws SQLException {
    if ((buffered || (cutShort == null && atHand-- > 0)) && !Curfew.current().isStopped()) {
      return rows.next();
    }
    boolean more = fetch(rows::next);
    if (more) {
      countRowsAtHand();
    }
    if (!more && owner.stream == this) {
      owner.stream = null;
    }
    return more;
  }

  @Override
  public void close() throws SQLException {
    if (owner.stream == this) {
      owner.stream = null;
      owner.guard.closeStream(target(), rows);
    } else if (buffered) {
      rows.close();
    } else {
      owner.guard.shielded(SqlAction.of(rows::close));
    }
  }

  @Override
  public @Nullable Statement getStatement() throws SQLException {
    return rows.getStatement() == null || statement == null ? null : statement.statement;
  }

  @Override
  public boolean previous() throws SQLException {
    return fetch(rows::previous);
  }

  @Override
  public boolean first() throws SQLException {
    return fetch(rows::first);
  }

  @Override
  public boolean last() throws SQLException {
    return fetch(rows::last);
  }

  @Override
  public boolean isLast() throws SQLException {
    return fetch(rows::isLast);
  }

  @Override
  public boolean absolute(int row) throws SQLException {
    return fetch(() -> rows.absolute(row));
  }

  @Override
  public boolean relative(int offset) throws SQLException {
    return fetch(() -> rows.relative(offset));
  }

  @Override
  public void beforeFirst() throws SQLException {
    fetch(SqlAction.of(rows::beforeFirst));
  }

  @Override
  public void afterLast() throws SQLException {
    fetch(SqlAction.of(rows::afterLast));
  }

  @Override
  public void refreshRow() throws SQLException {
    fetch(SqlAction.of(rows::refreshRow));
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
    return readsFiles ? owner.guard.shielded(() -> rows.getString(column)) : rows.getString(column);
  }

  @Override
  public String getNString(int column) throws SQLException {
    return readsFiles
        ? owner.guard.shielded(() -> rows.getNString(column))
        : rows.getNString(column);
  }

  @Override
  public byte[] getBytes(int column) throws SQLException {
    return readsFiles ? owner.guard.shielded(() -> rows.getBytes(column)) : rows.getBytes(column);
  }

  @Override
  public Object getObject(int column) throws SQLException {
    return wrap(readsFiles ? Lobs.read(() -> rows.getObject(column)) : rows.getObject(column));
  }

  @Override
  public Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
    return wrap(owner.guard.shielded(() -> rows.getObject(column, types)));
  }

  @Override
  public <T> T getObject(int column, Class<T> type) throws SQLException {
    return readsFiles || type == ResultSet.class
        ? typed(type, () -> rows.getObject(column, type))
        : rows.getObject(column, type);
  }

  @Override
  public String getString(String label) throws SQLException {
    return readsFiles ? owner.guard.shielded(() -> rows.getString(label)) : rows.getString(label);
  }

  @Override
  public String getNString(String label) throws SQLException {
    return readsFiles ? owner.guard.shielded(() -> rows.getNString(label)) : rows.getNString(label);
  }

  @Override
  public byte[] getBytes(String label) throws SQLException {
    return readsFiles ? owner.guard.shielded(() -> rows.getBytes(label)) : rows.getBytes(label);
  }

  @Override
  public Object getObject(String label) throws SQLException {
    return wrap(readsFiles ? Lobs.read(() -> rows.getObject(label)) : rows.getObject(label));
  }

  @Override
  public Object getObject(String label, Map<String, Class<?>> types) throws SQLException {
    return wrap(owner.guard.shielded(() -> rows.getObject(label, types)));
  }

  @Override
  public <T> T getObject(String label, Class<T> type) throws SQLException {
    return readsFiles || type == ResultSet.class
        ? typed(type, () -> rows.getObject(label, type))
        : rows.getObject(label, type);
  }

  @Override
  public InputStream getAsciiStream(int column) throws SQLException {
    return readsFiles
        ? (InputStream) Lobs.read(() -> rows.getAsciiStream(column))
        : rows.getAsciiStream(column);
  }

  @Override
  public InputStream getBinaryStream(int column) throws SQLException {
    return readsFiles
        ? (InputStream) Lobs.read(() -> rows.getBinaryStream(column))
        : rows.getBinaryStream(column);
  }

  @Override
  public InputStream getAsciiStream(String label) throws SQLException {
    return readsFiles
        ? (InputStream) Lobs.read(() -> rows.getAsciiStream(label))
        : rows.getAsciiStream(label);
  }

  @Override
  public InputStream getBinaryStream(String label) throws SQLException {
    return readsFiles
        ? (InputStream) Lobs.read(() -> rows.getBinaryStream(label))
        : rows.getBinaryStream(label);
  }

  @Override
  public Reader getCharacterStream(int column) throws SQLException {
    return readsFiles
        ? (Reader) Lobs.read(() -> rows.getCharacterStream(column))
        : rows.getCharacterStream(column);
  }

  @Override
  public Reader getCharacterStream(String label) throws SQLException {
    return readsFiles
        ? (Reader) Lobs.read(() -> rows.getCharacterStream(label))
        : rows.getCharacterStream(label);
  }

  @Override
  public Blob getBlob(int column) throws SQLException {
    return readsFiles ? (Blob) Lobs.read(() -> rows.getBlob(column)) : rows.getBlob(column);
  }

  @Override
  public Clob getClob(int column) throws SQLException {
    return readsFiles ? (Clob) Lobs.read(() -> rows.getClob(column)) : rows.getClob(column);
  }

  @Override
  public Blob getBlob(String label) throws SQLException {
    return readsFiles ? (Blob) Lobs.read(() -> rows.getBlob(label)) : rows.getBlob(label);
  }

  @Override
  public Clob getClob(String label) throws SQLException {
    return readsFiles ? (Clob) Lobs.read(() -> rows.getClob(label)) : rows.getClob(label);
  }

  @Override
  public NClob getNClob(int column) throws SQLException {
    return readsFiles ? (NClob) Lobs.read(() -> rows.getNClob(column)) : rows.getNClob(column);
  }

  @Override
  public NClob getNClob(String label) throws SQLException {
    return readsFiles ? (NClob) Lobs.read(() -> rows.getNClob(label)) : rows.getNClob(label);
  }

  @Override
  public Reader getNCharacterStream(int column) throws SQLException {
    return readsFiles
        ? (Reader) Lobs.read(() -> rows.getNCharacterStream(column))
        : rows.getNCharacterStream(column);
  }

  @Override
  public Reader getNCharacterStream(String label) throws SQLException {
    return readsFiles
        ? (Reader) Lobs.read(() -> rows.getNCharacterStream(label))
        : rows.getNCharacterStream(label);
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return Handler.unwrap(this, rows, type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return Handler.isWrapperFor(this, rows, type);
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

  private void countRowsAtHand() throws SQLException {
    try {
      atHand = owner.guard.dialect().rowsAtHand(rows);
    } catch (IllegalAccessException e) {
      atHand = 0;
    }
  }

  private <T extends @Nullable Object> T fetch(SqlCall<T> call) throws SQLException {
    atHand = 0;
    if (cutShort != null) {
      Curfew.current().checkpoint();
      throw new SQLException("This result was cut short, and cannot be read on", cutShort);
    }
    try {
      return owner.guard.stoppable(target(), Activity.FETCH, call);
    } catch (RuntimeException e) {
      // The server may still be sending. And a row may have been lost, so nobody may read on.
      if (!buffered && Curfew.current().isStopped()) {
        cutShort = e;
        try {
          close();
        } catch (SQLException closing) {
          e.addSuppressed(closing);
        }
      }
      throw e;
    }
  }

  private void write(SqlAction change) throws SQLException {
    atHand = 0;
    owner.transaction.onStatement();
    owner.send(null, Activity.STATEMENT, change);
  }

  /** A caller that asks for a class of the driver's gets the driver's own object. */
  private <T> T typed(Class<T> type, SqlCall<T> getter) throws SQLException {
    T value = owner.guard.shielded(getter);
    Object ours = wrap(Lobs.read(() -> value));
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
