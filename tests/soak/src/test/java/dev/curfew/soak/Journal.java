package dev.curfew.soak;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Eight bytes for each request, in a file that the callers and the service both map. It is off the
 * heap, so the service's heap has no reason to grow with the number of requests.
 */
@SuppressWarnings("EnumOrdinal") // both JVMs load the same classes
final class Journal {
  /** One byte each. */
  enum Column {
    /** How many times Tomcat began the request. */
    ARRIVALS,
    /** How many times Tomcat finished it. */
    COMPLETIONS,
    /** How many times a request scope ended for it. */
    ENDS,
    /** That scope's {@code Verdict}. */
    VERDICT,
    /** What that scope's tags said at its end, as a {@link Told}. */
    TAGS,
    /** What the caller was {@link Told}. */
    TOLD,
    /** How many orders the database has for it. */
    ORDERS,
    /** How many order lines the database has for it. */
    LINES
  }

  private static final VarHandle ENTRY =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private final ByteBuffer entries;

  Journal(Path file, int capacity) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      entries = channel.map(FileChannel.MapMode.READ_WRITE, 0, (long) capacity * Long.BYTES);
    }
  }

  void add(int id, Column column, int amount) {
    long unused = (long) ENTRY.getAndAdd(entries, id * Long.BYTES, (long) amount << shift(column));
  }

  int count(int id, Column column) {
    return (int) ((long) ENTRY.getVolatile(entries, id * Long.BYTES) >>> shift(column)) & 0xff;
  }

  void put(int id, Column column, Enum<?> value) {
    add(id, column, value.ordinal() + 1);
  }

  /** Null if nothing was put. */
  <E extends Enum<E>> E get(int id, Column column, E[] values) {
    int stored = count(id, column);
    return stored == 0 || stored > values.length ? null : values[stored - 1];
  }

  private static int shift(Column column) {
    return column.ordinal() * Byte.SIZE;
  }
}
