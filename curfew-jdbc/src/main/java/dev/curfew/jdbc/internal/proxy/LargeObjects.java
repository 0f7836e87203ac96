package dev.curfew.jdbc.internal.proxy;

import dev.curfew.jdbc.internal.base.Reflection;
import dev.curfew.jdbc.internal.base.SqlCall;
import dev.curfew.jdbc.internal.base.Stops;
import dev.curfew.jdbc.internal.cancel.AfterStop;
import dev.curfew.jdbc.internal.driver.Activity;
import dev.curfew.spi.Operation;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Large objects, and their streams, that go on using the connection or the database's own file
 * after the getter has returned. Each use is stopped as a fetch is.
 */
final class LargeObjects {
  private interface IoCall<T extends @Nullable Object> {
    T run() throws IOException;
  }

  private interface IoAction {
    void run() throws IOException;
  }

  private final ConnectionHandler owner;

  private LargeObjects(ConnectionHandler owner) {
    this.owner = owner;
  }

  /** Returns any other value as it is. */
  static Object guard(ConnectionHandler owner, Object value) {
    return new LargeObjects(owner).guard(value);
  }

  private Object guard(Object value) {
    if (value instanceof InputStream bytes) {
      return new BytesIn(bytes);
    } else if (value instanceof OutputStream bytes) {
      return new BytesOut(bytes);
    } else if (value instanceof Reader text) {
      return new TextIn(text);
    } else if (value instanceof Clob) {
      return proxy(value instanceof NClob ? NClob.class : Clob.class, value);
    }
    return value instanceof Blob ? proxy(Blob.class, value) : value;
  }

  private Object proxy(Class<?> type, Object lob) {
    return Proxy.newProxyInstance(
        LargeObjects.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, args) ->
            method.getName().equals("equals")
                ? proxy == args[0]
                : call(method, () -> Reflection.invoke(method, lob, args)));
  }

  private Object call(Method method, SqlCall<Object> forward) throws SQLException {
    String name = method.getName();
    if (method.getDeclaringClass() == Object.class) {
      return forward.run();
    } else if (name.equals("free")) {
      return owner.guard.finish(forward);
    } else if (name.startsWith("set") || name.equals("truncate")) {
      return guard(owner.send(null, null, Activity.FETCH, forward));
    }
    return guard(owner.guard.fetch(null, AfterStop.REFUSE, forward));
  }

  private <T extends @Nullable Object> T transfer(IoCall<T> call) throws IOException {
    try {
      return owner.guard.fetch(null, AfterStop.REFUSE, asSql(call));
    } catch (SQLException e) {
      throw asIo(e);
    }
  }

  private void send(IoAction write) throws IOException {
    transfer(returningNothing(write));
  }

  private void finish(Closeable stream) throws IOException {
    try {
      owner.guard.finish(asSql(returningNothing(stream::close)));
    } catch (SQLException e) {
      throw asIo(e);
    }
  }

  private static IoCall<@Nullable Void> returningNothing(IoAction action) {
    return () -> {
      action.run();
      return null;
    };
  }

  private static <T extends @Nullable Object> SqlCall<T> asSql(IoCall<T> call) {
    return () -> {
      try {
        return call.run();
      } catch (IOException e) {
        throw new SQLException(e);
      }
    };
  }

  private static IOException asIo(SQLException error) {
    if (Stops.isStop(error) && error.getCause() instanceof RuntimeException stop) {
      return Operation.asIoError(stop);
    }
    return error.getCause() instanceof IOException own ? own : new IOException(error);
  }

  private final class BytesIn extends FilterInputStream {
    BytesIn(InputStream in) {
      super(in);
    }

    @Override
    public int read() throws IOException {
      return transfer(in::read);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      return transfer(() -> in.read(buffer, offset, length));
    }

    @Override
    public long skip(long count) throws IOException {
      return transfer(() -> in.skip(count));
    }

    @Override
    public void close() throws IOException {
      finish(in);
    }
  }

  private final class BytesOut extends OutputStream {
    private final OutputStream out;

    BytesOut(OutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
      send(() -> out.write(value));
    }

    @Override
    public void write(byte[] buffer, int offset, int length) throws IOException {
      send(() -> out.write(buffer, offset, length));
    }

    @Override
    public void flush() throws IOException {
      send(out::flush);
    }

    @Override
    public void close() throws IOException {
      finish(out);
    }
  }

  private final class TextIn extends FilterReader {
    TextIn(Reader in) {
      super(in);
    }

    @Override
    public int read() throws IOException {
      return transfer(in::read);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      return transfer(() -> in.read(buffer, offset, length));
    }

    @Override
    public long skip(long count) throws IOException {
      return transfer(() -> in.skip(count));
    }

    @Override
    public void close() throws IOException {
      finish(in);
    }
  }
}
