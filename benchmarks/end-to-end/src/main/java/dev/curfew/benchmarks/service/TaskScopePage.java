package dev.curfew.benchmarks.service;

import dev.curfew.example.Catalog;
import dev.curfew.example.Limits;
import dev.curfew.example.Orders;
import dev.curfew.example.Page;
import dev.curfew.example.Page.Order;
import dev.curfew.example.backend.Dependency;
import java.util.concurrent.Callable;
import java.util.concurrent.StructuredTaskScope;
import java.util.concurrent.StructuredTaskScope.Joiner;
import java.util.concurrent.StructuredTaskScope.Subtask;

/**
 * A scope for the fan-out, and one inside it for each call's own timeout. Its queries stay on
 * virtual threads, because closing a scope would wait for a platform thread's query to end.
 */
class TaskScopePage extends PeerPage {
  TaskScopePage(Limits limits, Orders orders, Catalog catalog) {
    super(limits, orders, catalog);
  }

  @Override
  Page describe(Order order) throws InterruptedException {
    try (var scope = StructuredTaskScope.open()) {
      Subtask<String> price = scope.fork(() -> ask(Dependency.PRICE, order));
      Subtask<String> stock = scope.fork(() -> askOr(Dependency.STOCK, order, Page.STOCK_UNKNOWN));
      Subtask<String> reviews = scope.fork(() -> askOr(Dependency.REVIEWS, order, Page.NO_REVIEWS));
      scope.join();
      return new Page(order, price.get(), stock.get(), reviews.get());
    }
  }

  @Override
  <T> T call(Dependency dependency, Callable<T> work) throws InterruptedException {
    try (var scope =
        StructuredTaskScope.open(
            Joiner.<T>anySuccessfulResultOrThrow(),
            config -> config.withTimeout(limits.budget(dependency)))) {
      scope.fork(() -> withPermit(dependency, work));
      return scope.join();
    }
  }

  private String ask(Dependency dependency, Order order) throws InterruptedException {
    return call(dependency, () -> catalog.get(dependency, order.sku()));
  }

  private String askOr(Dependency dependency, Order order, String fallback)
      throws InterruptedException {
    try {
      return ask(dependency, order);
    } catch (StructuredTaskScope.TimeoutException | StructuredTaskScope.FailedException e) {
      return fallback;
    }
  }
}
