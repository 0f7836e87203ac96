package dev.curfew.jdbc.internal.driver;

import dev.curfew.jdbc.internal.base.Reflection;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The drivers that have a {@link Dialect}. Each one on the class path is linked once, when the
 * first data source is wrapped, so that no stop is the first to find something missing.
 */
public final class KnownDriver {
  interface Factory {
    Dialect create(Connection driversOwn) throws SQLException;
  }

  /** Throws if the dialect cannot work, and tells of each part of it that cannot. */
  private interface Linker {
    Factory link(Consumer<String> gaps) throws ReflectiveOperationException;
  }

  private static final List<KnownDriver> LINKED = new ArrayList<>();
  private static final List<String> GAPS = new ArrayList<>();

  // Lambdas, since a method reference would load the dialect of a driver that is absent.
  static {
    link(
        "pgjdbc",
        "org.postgresql.core.BaseConnection",
        new Tested("org.postgresql.Driver", 42, 7, 42, 7),
        gaps -> PostgresDialect.link(gaps));
    link(
        "MariaDB Connector/J",
        "org.mariadb.jdbc.Connection",
        new Tested("org.mariadb.jdbc.Driver", 3, 3, 4, 0),
        gaps -> MariaDbDialect.link(gaps));
    link(
        "MySQL Connector/J",
        "com.mysql.cj.MysqlConnection",
        new Tested("com.mysql.cj.jdbc.Driver", 8, 3, 26, 10),
        gaps -> MySqlDialect.link());
    link(
        "H2",
        "org.h2.jdbc.JdbcConnection",
        new Tested("org.h2.Driver", 2, 2, 2, 5),
        gaps -> H2Dialect.link());
    link(
        "sqlite-jdbc",
        "org.sqlite.SQLiteConnection",
        new Tested("org.sqlite.JDBC", 3, 45, 3, 54),
        gaps -> SqliteDialect.link());
  }

  private final Class<?> connectionType;
  private final Factory factory;

  private KnownDriver(Class<?> connectionType, Factory factory) {
    this.connectionType = connectionType;
    this.factory = factory;
  }

  /** What a stop cannot do with the drivers on the class path, as sentences. */
  public static List<String> gaps() {
    return List.copyOf(GAPS);
  }

  /**
   * The dialect of the driver's connection that is now beneath a pooled one. That can change: the
   * AWS wrapper, for one, moves to a replica's connection on {@code setReadOnly(true)}.
   */
  public static Dialect dialectOf(Connection pooled, Dialect soFar) {
    try {
      for (KnownDriver driver : LINKED) {
        if (driver.connectionType.isInstance(soFar.connection())) {
          return driver.dialect(pooled, soFar);
        }
      }
      return dialectOf(pooled);
    } catch (SQLException cannotUnwrap) {
      return soFar;
    }
  }

  /** The dialect of a connection that has just been borrowed. */
  public static Dialect dialectOf(Connection pooled) {
    try {
      for (KnownDriver driver : LINKED) {
        if (driver.connectionType.isInstance(pooled)
            || pooled.isWrapperFor(driver.connectionType)) {
          return driver.dialect(pooled, null);
        }
      }
    } catch (SQLException | LinkageError cannotUnwrap) {
      // It gets JDBC's own cancel.
    }
    return new Dialect(pooled);
  }

  private Dialect dialect(Connection pooled, @Nullable Dialect soFar) throws SQLException {
    Object own = connectionType.isInstance(pooled) ? pooled : pooled.unwrap(connectionType);
    return soFar != null && soFar.connection() == own ? soFar : factory.create((Connection) own);
  }

  private static void link(String name, String connectionType, Tested tested, Linker linker) {
    if (!Reflection.isPresent(connectionType)) {
      return;
    }
    Consumer<String> gaps = gap -> GAPS.add(name + " " + gap);
    tested.check(gaps);
    try {
      LINKED.add(new KnownDriver(Reflection.type(connectionType), linker.link(gaps)));
    } catch (ReflectiveOperationException | LinkageError e) {
      gaps.accept("lacks what Curfew needs (" + e + "), so a stop uses Statement.cancel() alone.");
    }
  }

  private record Tested(String driver, int fromMajor, int fromMinor, int toMajor, int toMinor) {
    void check(Consumer<String> gaps) {
      DriverManager.drivers()
          .filter(found -> found.getClass().getName().equals(driver) && !includes(found))
          .forEach(
              found ->
                  gaps.accept(
                      "%s.%s is outside the versions that Curfew is tested with, %s.%s to %s.%s."
                          .formatted(
                              found.getMajorVersion(),
                              found.getMinorVersion(),
                              fromMajor,
                              fromMinor,
                              toMajor,
                              toMinor)));
    }

    private boolean includes(Driver found) {
      int[] version = {found.getMajorVersion(), found.getMinorVersion()};
      return Arrays.compare(version, new int[] {fromMajor, fromMinor}) >= 0
          && Arrays.compare(version, new int[] {toMajor, toMinor}) <= 0;
    }
  }
}
