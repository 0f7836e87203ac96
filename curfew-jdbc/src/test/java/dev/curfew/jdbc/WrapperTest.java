package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Request.CURFEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.Curfew;
import dev.curfew.test.CurfewExtension;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.jdbc.PgResultSet;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

@ExtendWith(CurfewExtension.class)
class WrapperTest {
  @ParameterizedTest
  @EnumSource
  void ourObjectsLeadBackToOurObjects(Driver driver) throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = db.dataSource.getConnection();
        PreparedStatement statement = connection.prepareStatement("select 1")) {
      statement.execute();
      ResultSet rows = statement.getResultSet();
      DatabaseMetaData metaData = connection.getMetaData();

      assertThat(rows.getStatement()).isSameAs(statement);
      assertThat(statement.getConnection()).isSameAs(connection).isEqualTo(connection);
      assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
      assertThat(metaData.getConnection()).isSameAs(connection);
      rows.close();
      try (ResultSet tables = CURFEW.call(() -> metaData.getTables(null, null, "%", null))) {
        assertThat(tables.next()).isTrue();
        if (tables.getStatement() != null) {
          assertThat(tables.getStatement().getConnection()).isSameAs(connection);
        }
      }
    }
  }

  @Test
  void unwrapReachesThePoolAndTheDriver() throws Exception {
    try (Database db = Database.open(Driver.POSTGRES);
        Connection connection = db.dataSource.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("select 1")) {
      assertThat(db.dataSource.unwrap(HikariDataSource.class)).isSameAs(db.pool);
      Map.<Wrapper, Class<?>>of(
              connection, PGConnection.class, statement, PGStatement.class, rows, PgResultSet.class)
          .forEach(WrapperTest::assertUnwraps);
      assertThat(connection.isWrapperFor(String.class)).isFalse();
      assertThatThrownBy(() -> connection.unwrap(String.class)).isInstanceOf(SQLException.class);
    }
  }

  private static void assertUnwraps(Wrapper wrapper, Class<?> type) {
    try {
      assertThat(wrapper.isWrapperFor(type)).isTrue();
      assertThat(wrapper.unwrap(type)).isInstanceOf(type);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void everyMethodOfAResultSetReachesTheDriverWithItsArguments() throws Exception {
    List<Object> seen = new ArrayList<>();
    ResultSet driver =
        (ResultSet)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ResultSet.class},
                (proxy, method, args) -> {
                  seen.add(List.of(method, Arrays.asList(args == null ? new Object[0] : args)));
                  return zero(method.getReturnType());
                });
    try (Connection connection =
        CurfewJdbc.wrap(leadingTo(driver, DataSource.class)).getConnection()) {
      ResultSet ours = connection.createStatement().executeQuery("anything");
      for (Method method : ResultSet.class.getDeclaredMethods()) {
        Class<?>[] types = method.getParameterTypes();
        Object[] args = new Object[types.length];
        Arrays.setAll(
            args,
            i ->
                types[i] == int.class
                    ? i + 1
                    : types[i] == String.class ? "s" + i : zero(types[i]));
        seen.clear();
        method.invoke(ours, args);
        assertThat(seen).containsExactly(List.of(method, Arrays.asList(args)));
      }
    }
  }

  /** A driver whose every query gives these rows. */
  private static <T> T leadingTo(ResultSet rows, Class<T> type) {
    InvocationHandler handler =
        (proxy, method, args) -> {
          Class<?> result = method.getReturnType();
          return result == ResultSet.class
              ? rows
              : result.isInterface() ? leadingTo(rows, result) : zero(result);
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  @Test
  void theDriversAndPoolsUnderTestAreFullyLinked() {
    assertThat(CurfewJdbc.gaps()).isEmpty();
  }

  @Test
  void aCommitTimeThatIsNotPositiveIsRefused() {
    assertThatThrownBy(() -> CurfewJdbc.wrap(new JdbcDataSource(), Duration.ZERO))
        .hasMessageContaining("commitTime");
  }

  private static Object zero(Class<?> type) {
    return type == void.class ? null : Array.get(Array.newInstance(type, 1), 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "H2"})
  void outsideACurfewTheUsersOwnCancelWorksAsEver(Driver driver) throws Exception {
    try (Database db = Database.open(driver);
        Connection connection = db.dataSource.getConnection();
        Statement statement = connection.createStatement()) {
      CompletableFuture<Throwable> thrown = new CompletableFuture<>();
      new Thread(() -> thrown.complete(catchThrowable(() -> statement.execute(driver.endless))))
          .start();
      db.awaitBlocked(null);
      Database.eventually(
          "the cancel",
          () -> {
            statement.cancel();
            return thrown.isDone();
          });

      assertThat(thrown.join()).isInstanceOf(SQLException.class);
    }
  }

  @Test
  void aLazyProxyBeneathStaysLazyAndNothingIsWrappedTwice() throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      DataSource lazy = CurfewJdbc.wrap(new LazyConnectionDataSourceProxy(db.pool));
      try (Connection connection = CURFEW.call(lazy::getConnection)) {
        CURFEW.run(() -> connection.setAutoCommit(false));
        CURFEW.run(connection::commit);
        assertThat(db.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        CURFEW.run(() -> execute(connection, "select 1"));
      }
      try (Connection inner = db.dataSource.getConnection()) {
        DataSource routing =
            new DelegatingDataSource() {
              @Override
              public Connection getConnection() {
                return inner;
              }
            };
        assertThat(CurfewJdbc.wrap(routing).getConnection()).isSameAs(inner);
      }
    }
  }

  @Test
  void closingTheWrapperClosesThePool() throws Exception {
    try (Database db = Database.open(Driver.H2)) {
      ((AutoCloseable) db.dataSource).close();

      assertThat(db.pool.isClosed()).isTrue();
    }
  }

  @Test
  void noOtherDriverOrPoolIsNeeded() throws Exception {
    URL[] path =
        Stream.of(Curfew.class, CurfewJdbc.class, JdbcDataSource.class, Alone.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      Callable<?> alone =
          (Callable<?>) loader.loadClass(Alone.class.getName()).getConstructor().newInstance();

      assertThat(alone.call()).isEqualTo(true);
    }
  }

  public static final class Alone implements Callable<Boolean> {
    @Override
    public Boolean call() throws SQLException {
      JdbcDataSource h2 = new JdbcDataSource();
      h2.setURL("jdbc:h2:mem:");
      try (Connection connection = CurfewJdbc.wrap(h2).getConnection()) {
        return Curfew.inherit("alone").call(() -> connection.createStatement().execute("select 1"));
      }
    }
  }
}
