package dev.curfew.jdbc.internal.pool;

import com.zaxxer.hikari.HikariPoolMXBean;
import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.util.ClockSource;
import com.zaxxer.hikari.util.ConcurrentBag;
import com.zaxxer.hikari.util.ConcurrentBag.IConcurrentBagEntry;
import dev.curfew.jdbc.internal.base.Reflection;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Foresees whether HikariCP will lend a connection without validating it. The pool has no API for
 * that, so this reads its fields.
 *
 * <p>The pool first tries the connections that this thread gave back, latest first, and then the
 * first idle one in its shared list.
 */
final class HikariIdleTimes {
  /** The pool's own setting, less a margin for the time between the look and the borrow. */
  private static final long FRESH_MILLIS =
      Long.getLong("com.zaxxer.hikari.aliveBypassWindowMs", 500) - 100;

  private static final @Nullable HikariIdleTimes LINKED = link();

  private final Field bag = field(HikariPool.class, "connectionBag");
  private final Field ofThisThread = field(ConcurrentBag.class, "threadLocalList", "threadList");
  private final Class<?> entryType = Reflection.type("com.zaxxer.hikari.pool.PoolEntry");
  private final Field lastAccessed = field(entryType, "lastAccessed");
  private final Field evicted = field(entryType, "evict");

  private HikariIdleTimes() throws ReflectiveOperationException {}

  /** False for a version with other fields, and on the module path. */
  static boolean canRead(HikariPoolMXBean pool) {
    return LINKED != null && pool instanceof HikariPool;
  }

  /** Whether the connections for this many borrowers, this thread among them, are all fresh. */
  static boolean nextAreFresh(HikariPoolMXBean pool, int borrowers) {
    try {
      return LINKED != null && LINKED.look(pool, borrowers);
    } catch (IllegalAccessException | RuntimeException | LinkageError anotherLayout) {
      return false;
    }
  }

  private boolean look(HikariPoolMXBean pool, int borrowers) throws IllegalAccessException {
    ConcurrentBag<?> entries = (ConcurrentBag<?>) bag.get(pool);
    List<?> own = (List<?>) ((ThreadLocal<?>) ofThisThread.get(entries)).get();
    int left = borrowers;
    for (int i = own.size() - 1; i >= 0; i--) {
      Object entry = own.get(i) instanceof Reference<?> weak ? weak.get() : own.get(i);
      if (isIdle(entry)) {
        if (!isFresh(entry)) {
          return false;
        } else if (borrowers == 1) {
          return true;
        }
      }
    }
    for (Object entry : entries.values()) {
      if (left > 0 && isIdle(entry)) {
        if (!isFresh(entry)) {
          return false;
        }
        left--;
      }
    }
    return true;
  }

  private static boolean isIdle(@Nullable Object entry) {
    return entry instanceof IConcurrentBagEntry inBag
        && inBag.getState() == IConcurrentBagEntry.STATE_NOT_IN_USE;
  }

  private boolean isFresh(@Nullable Object entry) throws IllegalAccessException {
    return !evicted.getBoolean(entry)
        && ClockSource.elapsedMillis(lastAccessed.getLong(entry)) < FRESH_MILLIS;
  }

  private static @Nullable HikariIdleTimes link() {
    try {
      return new HikariIdleTimes();
    } catch (ReflectiveOperationException | LinkageError anotherLayout) {
      return null;
    }
  }

  private static Field field(Class<?> type, String... names) throws NoSuchFieldException {
    return Arrays.stream(names)
        .map(name -> Reflection.field(type, name))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(() -> new NoSuchFieldException(names[0]));
  }
}
