package dev.curfew.benchmarks.service;

import dev.curfew.example.Catalog;
import dev.curfew.example.Limits;
import dev.curfew.example.Orders;
import dev.curfew.example.Page.Order;
import dev.curfew.example.backend.Dependency;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * No library, and a timeout set on every layer. The server ends a slow statement, an HTTP request
 * gets what its wait has left of the budget, and the driver and the pool give up on a dead link.
 * Those last limits are coarse, so {@code orTimeout} answers the caller on time regardless.
 */
class HandTunedPage extends PeerPage {
  HandTunedPage(Limits limits, Orders orders, Catalog catalog) {
    super(limits, orders, catalog);
  }

  /** Apart from the statement's timeout, each is the least that the driver or the pool accepts. */
  static List<String> databaseSettings(Limits limits) {
    String pool = "spring.datasource.hikari.";
    String driver = pool + "data-source-properties.";
    return List.of(
        driver + "options=-c statement_timeout=" + limits.budget(Dependency.ORDERS).toMillis(),
        driver + "socketTimeout=1",
        driver + "connectTimeout=1",
        pool + "connection-timeout=250",
        pool + "validation-timeout=250");
  }

  @Override
  <T> T call(Dependency dependency, Callable<T> work) throws Exception {
    CompletableFuture<T> result = new CompletableFuture<>();
    threads.execute(
        () -> {
          try {
            result.complete(withPermit(dependency, work));
          } catch (Exception e) {
            result.completeExceptionally(e);
          }
        });
    return result.orTimeout(limits.budget(dependency).toNanos(), TimeUnit.NANOSECONDS).get();
  }

  @Override
  Future<String> start(Dependency dependency, Order order) {
    long deadline = System.nanoTime() + limits.budget(dependency).toNanos();
    Callable<String> request =
        () -> catalog.get(dependency, order.sku(), Duration.ofNanos(deadline - System.nanoTime()));
    return threads.submit(() -> withPermit(dependency, request));
  }
}
