package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.jdbc.CurfewJdbcAutoConfiguration;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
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
    assertThat(findings()).singleElement().matches(finding -> !finding.covered());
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
