package dev.curfew.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.test.DatabaseServer;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class PostgresTest {
  @Test
  void ordersComeFromPostgresAndASlowLookupIsCancelledOnTheServer() throws Exception {
    assumeTrue(DatabaseServer.hasPostgres());
    try (DatabaseServer postgres = DatabaseServer.startPostgres();
        Service service = new Service("--spring.datasource.url=" + postgres.jdbcUrl())) {
      assertThat(service.get("/orders/7").body()).contains("customer 7");
      service.set("orders", "slow");
      CompletableFuture<HttpResponse<String>> page = service.waitingFor("orders", "/orders/7");
      await().until(() -> sleepingQueries(service) == 1);

      service.advance(200);

      assertThat(page.join().statusCode()).isEqualTo(504);
      service.assertWorkEndsBeforeTheStallDoes();
      assertThat(sleepingQueries(service)).isZero();
    }
  }

  private static int sleepingQueries(Service service) {
    return service
        .context
        .getBean(JdbcClient.class)
        .sql("select count(*) from pg_stat_activity where wait_event = 'PgSleep'")
        .query(Integer.class)
        .single();
  }
}
