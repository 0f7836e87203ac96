package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.pool.DruidPooledConnection;
import dev.curfew.Curfew;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.jdbc.CurfewJdbcAutoConfiguration;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** Data sources that are not plain pools work as they do without the starter. */
class DataSourceKindsTest {
  private static final String URL = "jdbc:h2:mem:";

  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext(
          CurfewAutoConfiguration.class, CurfewJdbcAutoConfiguration.class);

  @AfterEach
  void close() {
    context.close();
  }

  @Test
  void aSingleConnectionStaysOpenBetweenStatements() {
    JdbcTemplate jdbc = new JdbcTemplate(asBean(new SingleConnectionDataSource(URL, false)));
    jdbc.execute("create table kept(id int)");

    assertThat(jdbc.queryForObject("select count(*) from kept", Integer.class)).isZero();
    assertThat(findings()).singleElement().matches(finding -> !finding.covered());
  }

  @Test
  void aPoolThatDeclaresItsOwnTypeOfConnectionStillLendsThatType() throws SQLException {
    try (JdbcConnection connection = ((Narrowing) asBean(new Narrowing())).getConnection()) {
      assertThat(connection.isClosed()).isFalse();
    }
  }

  @Test
  void aDruidBeanIsWrappedAndKeepsItsTypes() throws SQLException {
    try (DruidDataSource druid = new DruidDataSource()) {
      druid.setUrl(URL);
      DruidDataSource bean = (DruidDataSource) asBean(druid);

      assertObeysTheCurfew(bean);
      try (DruidPooledConnection connection = bean.getConnection()) {
        assertThat(connection.getConnectionHolder().getDataSource()).isSameAs(druid);
        assertThat(connection.isValid(1)).isTrue();
        assertThat(bean.getActiveCount()).isOne();
      }
      assertThat(bean.getActiveCount()).isZero();
      assertThat(findings()).singleElement().matches(Coverage.Finding::covered);
    }
  }

  @Test
  void aPoolThatIsMadeEarlyForAPostProcessorIsWrapped() {
    try (var early = unstarted()) {
      early.registerBean(DataSource.class, () -> new DriverManagerDataSource(URL));
      early.registerBean(NeedsAPool.class, () -> new NeedsAPool(early.getBean(DataSource.class)));
      early.refresh();

      assertObeysTheCurfew(early.getBean(DataSource.class));
    }
  }

  @Test
  void aReadyMadePoolThatCannotBeWrappedIsReported() {
    try (var ready = unstarted()) {
      ready.getBeanFactory().registerSingleton("ready", new DriverManagerDataSource(URL));
      ready.refresh();

      assertThat(ready.getBean(Coverage.class).findings())
          .singleElement()
          .matches(finding -> !finding.covered() && finding.subject().equals("DataSource ready"));
    }
  }

  private static AnnotationConfigApplicationContext unstarted() {
    var context = new AnnotationConfigApplicationContext();
    context.register(CurfewAutoConfiguration.class, CurfewJdbcAutoConfiguration.class);
    return context;
  }

  private static void assertObeysTheCurfew(DataSource bean) {
    JdbcTemplate jdbc = new JdbcTemplate(bean);
    Throwable stop =
        catchThrowable(
            () ->
                Curfew.of("write", Duration.ofHours(1))
                    .run(
                        () ->
                            jdbc.execute(
                                (Statement statement) -> {
                                  Curfew.current().cancel("the test");
                                  return statement.execute("select 1");
                                })));
    assertThat(stop).hasCauseInstanceOf(DataAccessException.class);
  }

  private record NeedsAPool(DataSource pool) implements BeanPostProcessor, PriorityOrdered {
    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }

  @Test
  void aLazyDataSourceStillSendsAReadOnlyTransactionToItsReplica() {
    LazyConnectionDataSourceProxy lazy =
        new LazyConnectionDataSourceProxy(new DriverManagerDataSource(URL + "primary"));
    lazy.setReadOnlyDataSource(new DriverManagerDataSource(URL + "replica"));
    DataSource bean = asBean(lazy);
    TransactionTemplate reading = new TransactionTemplate(new DataSourceTransactionManager(bean));
    reading.setReadOnly(true);
    JdbcTemplate jdbc = new JdbcTemplate(bean);

    String database =
        Curfew.of("read", Duration.ofHours(1))
            .call(
                () -> reading.execute(tx -> jdbc.queryForObject("call database()", String.class)));

    assertThat(database).isEqualTo("REPLICA");
    assertThat(findings()).singleElement().matches(Coverage.Finding::covered);
  }

  private DataSource asBean(DataSource dataSource) {
    context.registerBean(DataSource.class, () -> dataSource);
    return context.getBean(DataSource.class);
  }

  private List<Coverage.Finding> findings() {
    return context.getBean(Coverage.class).findings();
  }

  public static class Narrowing extends DriverManagerDataSource {
    Narrowing() {
      super(URL);
    }

    @Override
    public JdbcConnection getConnection() throws SQLException {
      return (JdbcConnection) super.getConnection();
    }
  }
}
