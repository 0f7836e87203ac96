package dev.curfew.jdbc;

import static dev.curfew.jdbc.Database.eventually;
import static dev.curfew.jdbc.Database.execute;
import static dev.curfew.jdbc.Database.number;
import static dev.curfew.jdbc.FrozenServerTest.jump;
import static dev.curfew.jdbc.Request.BUDGET;
import static dev.curfew.jdbc.Request.GRACE;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.druid.pool.DruidDataSource;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.FreezingProxy;
import dev.curfew.test.ManualClock;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalPropertiesReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Pools that Curfew knows nothing of, each with one connection and otherwise its defaults. */
@ExtendWith(CurfewExtension.class)
@ParameterizedClass(name = "{0} on {1}")
@MethodSource("pools")
class OtherPoolsTest {
  @Parameter(0)
  String name;

  @Parameter(1)
  Driver driver;

  private Database db;
  private FreezingProxy link;
  private DataSource source;
  private AutoCloseable pool;

  static Stream<Arguments> pools() {
    return Stream.of("Agroal", "c3p0", "DBCP", "Druid", "Tomcat")
        .flatMap(
            name ->
                Stream.of(Driver.POSTGRES, Driver.MARIADB, Driver.MYSQL)
                    .map(driver -> Arguments.of(name, driver)));
  }

  @BeforeEach
  void open() throws Exception {
    db = Database.open(driver);
    link = FreezingProxy.to(driver.server().port());
    DataSource bare = poolOfOne(driver.url(link.port()));
    source = CurfewJdbc.wrap(bare);
    pool =
        bare instanceof org.apache.tomcat.jdbc.pool.DataSource own
            ? own::close
            : (AutoCloseable) source;
  }

  @AfterEach
  void close() throws Exception {
    link.thaw();
    pool.close();
    link.close();
    db.close();
  }

  private DataSource poolOfOne(String url) throws SQLException {
    String driverClass = java.sql.DriverManager.getDriver(url).getClass().getName();
    switch (name) {
      case "Agroal" -> {
        return AgroalDataSource.from(
            new AgroalPropertiesReader().readProperties(Map.of("jdbcUrl", url, "maxSize", "1")));
      }
      case "c3p0" -> {
        var c3p0 = new ComboPooledDataSource();
        c3p0.setJdbcUrl(url);
        c3p0.setMinPoolSize(1);
        c3p0.setInitialPoolSize(1);
        c3p0.setMaxPoolSize(1);
        return c3p0;
      }
      case "DBCP" -> {
        var dbcp = new BasicDataSource();
        dbcp.setUrl(url);
        dbcp.setMaxTotal(1);
        return dbcp;
      }
      case "Druid" -> {
        var druid = new DruidDataSource();
        druid.setUrl(url);
        druid.setDriverClassName(driverClass);
        druid.setMaxActive(1);
        return druid;
      }
      default -> {
        var tomcat = new org.apache.tomcat.jdbc.pool.DataSource();
        tomcat.setUrl(url);
        tomcat.setDriverClassName(driverClass);
        tomcat.setInitialSize(1);
        tomcat.setMinIdle(1);
        tomcat.setMaxIdle(1);
        tomcat.setMaxActive(1);
        return tomcat;
      }
    }
  }

  private long session() throws SQLException {
    try (Connection connection = source.getConnection()) {
      return number(
          connection,
          driver == Driver.POSTGRES ? "select pg_backend_pid()" : "select connection_id()");
    }
  }

  @Test
  void theDeadlineRollsBackAndSparesTheConnection(ManualClock clock) throws Exception {
    long session = session();
    Request request =
        Request.start(
            () -> {
              try (Connection connection = source.getConnection()) {
                connection.setAutoCommit(false);
                try {
                  execute(connection, "update account set balance = 1");
                  execute(connection, driver.endless);
                } finally {
                  connection.setAutoCommit(true);
                }
              }
            });
    eventually("the query", () -> number(db.witness, driver.blocked() + sleeping()) > 0);
    clock.advance(BUDGET);

    assertThat(request.timeout()).hasCauseInstanceOf(SQLException.class);
    assertThatEnd(request.scope()).isConfirmed();
    db.awaitIdle();
    assertThat(db.balance()).isZero();
    assertThat(session()).isEqualTo(session);
  }

  private String sleeping() {
    return driver == Driver.POSTGRES ? "" : " and state = 'User sleep'";
  }

  @Test
  void theDeadlineEndsTheWaitForAConnection(ManualClock clock) throws Exception {
    long session = session();
    try (Connection taken = source.getConnection()) {
      Request request = Request.start(this::session);
      eventually("the wait", () -> request.isIn("Borrowing.onThisThread") && request.isParked());
      clock.advance(BUDGET);

      assertThat(request.timeout()).hasMessageContaining("jdbc.waitingFor");
      assertThatEnd(request.scope()).isConfirmed();
    }
    assertThat(session()).isEqualTo(session);
  }

  @Test
  void aConnectionToAFrozenServerIsReplaced(ManualClock clock) throws Exception {
    long session = session();
    Connection connection = source.getConnection();
    Statement statement = connection.createStatement();
    link.freeze();
    Request request =
        Request.start(
            () -> {
              try (connection;
                  statement) {
                statement.execute("select 1");
              }
            });
    link.awaitHeld(1);
    jump(clock, BUDGET);
    link.awaitHeld(2);
    jump(clock, GRACE);

    request.timeout();
    assertThatEnd(request.scope()).isUnconfirmed();
    link.thaw();
    assertThat(session()).isNotEqualTo(session);
  }
}
