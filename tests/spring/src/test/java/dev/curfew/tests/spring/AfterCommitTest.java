package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.jdbc.CurfewJdbcAutoConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.env.MapPropertySource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What follows a commit runs to its end, and the stop applies again after it. */
class AfterCommitTest {
  private static final Curfew CURFEW = Curfew.of("order", Duration.ofHours(1));

  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  private JdbcTemplate jdbc;
  private TransactionTemplate transaction;

  @BeforeEach
  void register() {
    String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    context.register(CurfewAutoConfiguration.class, CurfewJdbcAutoConfiguration.class);
    context.registerBean(DataSource.class, () -> new DriverManagerDataSource(url));
    context.registerBean(
        JdbcTransactionManager.class,
        () -> new JdbcTransactionManager(context.getBean(DataSource.class)));
  }

  @AfterEach
  void close() {
    context.close();
  }

  private void start(String commitTime) {
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(new MapPropertySource("test", Map.of("curfew.jdbc.commit-time", commitTime)));
    context.refresh();
    jdbc = new JdbcTemplate(context.getBean(DataSource.class));
    jdbc.execute("create table done (what varchar(20))");
    transaction = new TransactionTemplate(context.getBean(JdbcTransactionManager.class));
    transaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
  }

  private void write(String what) {
    transaction.executeWithoutResult(tx -> jdbc.update("insert into done values (?)", what));
  }

  private List<String> written() {
    return jdbc.queryForList("select what from done", String.class);
  }

  private void order(Runnable afterCommit) {
    transaction.executeWithoutResult(
        tx -> {
          jdbc.update("insert into done values ('order')");
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public int getOrder() {
                  return Ordered.HIGHEST_PRECEDENCE;
                }

                @Override
                public void afterCommit() {
                  afterCommit.run();
                }

                @Override
                public void afterCompletion(int status) {
                  write("completion");
                }
              });
        });
  }

  @Test
  void synchronizationsWriteAfterTheStopAndLaterWorkDoesNot() {
    start("30s");
    Runnable stopThenWrite =
        () -> {
          Curfew.current().cancel("the test");
          write("follow-up");
        };

    assertThatThrownBy(
            () ->
                CURFEW.run(
                    () -> {
                      order(stopThenWrite);
                      write("later work");
                    }))
        .isInstanceOf(CancelledException.class);
    assertThat(written()).containsExactlyInAnyOrder("order", "follow-up", "completion");
  }

  @Test
  void theCommitTimeBoundsThem() {
    start("50ms");
    Runnable endless =
        () -> {
          Curfew.current().cancel("the test");
          jdbc.execute("select sum(x * x % 7) from system_range(1, 1e12)");
        };

    assertThatThrownBy(() -> CURFEW.run(() -> order(endless)))
        .isInstanceOf(CancelledException.class)
        .hasCauseInstanceOf(DataAccessException.class);
  }

  @Test
  void aCommitTimeThatIsNotPositiveIsRefusedByItsName() {
    assertThatThrownBy(() -> start("0s")).hasStackTraceContaining("curfew.jdbc.commit-time");
  }
}
