package dev.curfew.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.curfew.Curfew;
import dev.curfew.example.backend.CatalogServer;
import dev.curfew.example.backend.Faults;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.MDC;

class OrderPageTest {
  private static Service service;

  @BeforeAll
  static void start() {
    service = new Service();
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  @AfterEach
  void heal() {
    service.heal();
  }

  @Test
  void aHealthyPageIsWholeWhetherStrictOrNot() {
    String page = service.get("/orders/7").body();

    assertThat(page).contains("customer 7", "EUR 16.90", "10 in stock", "4 stars");
    assertThat(service.get("/orders/7/strict").body()).isEqualTo(page);
  }

  @Test
  void slowStockIsLeftOutAndItsCallIsStoppedAndCounted() {
    service.set("stock", "slow");
    CompletableFuture<HttpResponse<String>> page = service.waitingFor("stock", "/orders/7");

    service.advance(300);

    assertThat(page.join().body()).contains("EUR 16.90", Page.STOCK_UNKNOWN);
    service.assertWorkEndsBeforeTheStallDoes();
    String meter = "/actuator/metrics/curfew.scopes?tag=name:stock&tag=outcome:timed_out";
    await().until(() -> service.get(meter).statusCode() == 200);
  }

  @ParameterizedTest
  @CsvSource({"orders, /orders/7, 200", "price, /orders/7, 500", "reviews, /orders/7/strict, 300"})
  void aPageFailsWithoutAPartThatItNeedsAndTheWorkStops(String part, String path, int budget) {
    service.set(part, "slow");
    CompletableFuture<HttpResponse<String>> page = service.waitingFor(part, path);

    service.advance(budget);

    assertThat(page.join().statusCode()).isEqualTo(504);
    service.assertWorkEndsBeforeTheStallDoes();
  }

  @Test
  void theWorkStopsWhenTheClientGivesUp() {
    service.set("price", "slow");
    CatalogServer catalog = service.context.getBean(CatalogServer.class);
    CompletableFuture<HttpResponse<String>> page = service.waitingFor("price", "/orders/9");
    await().until(() -> catalog.openRequests().contains(9));

    page.cancel(true);

    await().atMost(Faults.STALL.dividedBy(2)).until(() -> !catalog.openRequests().contains(9));
    service.assertWorkEndsBeforeTheStallDoes();
  }

  @Test
  void aStubbornCallIsAnsweredOnTimeAndShownWithItsStack() {
    service.set("stock", "stubborn");
    CompletableFuture<HttpResponse<String>> page = service.waitingFor("stock", "/orders/7");

    service.advance(300);
    assertThat(page.join().body()).contains(Page.STOCK_UNKNOWN);
    service.advance(500);

    assertThat(service.get("/actuator/curfew").body())
        .contains("\"stragglerCount\":1", "Catalog.sendStubbornly", "DataSource dataSource");
    assertThat(service.send("GET", "/actuator/curfew", "text/html").join().body())
        .contains("<h3>GET /orders/{id}</h3>", "still running 500 ms after its stop");
  }

  @Test
  void theMdcFollowsAFork() {
    try (MDC.MDCCloseable ignored = MDC.putCloseable("customer", "7")) {
      assertThat(Curfew.inherit("audit").fork(() -> MDC.get("customer")).await()).isEqualTo("7");
    }
  }

  @Test
  void anUnknownOrderOrModeIsRefused() {
    assertThat(service.get("/orders/0").statusCode()).isEqualTo(404);
    assertThat(service.send("PUT", "/faults/stock/sleepy", "*/*").join().statusCode())
        .isEqualTo(400);
  }
}
