package dev.curfew.example;

import static dev.curfew.example.backend.Dependency.PRICE;
import static dev.curfew.example.backend.Dependency.REVIEWS;
import static dev.curfew.example.backend.Dependency.STOCK;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.example.Page.Order;
import dev.curfew.spring.Budget;
import dev.curfew.spring.Curfews;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/**
 * The order page under Curfew, with the budgets and bulkheads of {@code application.properties}.
 * The starter answers a timeout with 504, and stops the work when the client goes away.
 */
@RestController
@Budget(curfew = "page")
public class OrderPageController {
  private final Curfews curfews;
  private final Orders orders;
  private final Catalog catalog;
  private final ArticleLocks locks;

  OrderPageController(Curfews curfews, Orders orders, Catalog catalog, ArticleLocks locks) {
    this.curfews = curfews;
    this.orders = orders;
    this.catalog = catalog;
    this.locks = locks;
  }

  /** Degrades: stock and reviews are left out when they are late. */
  @GetMapping("/orders/{id}")
  Page degraded(@PathVariable int id) {
    Parts parts = start(id);
    return new Page(
        parts.order,
        parts.price.await(),
        parts.stock.awaitOutcome().orElseIfUnavailable(Page.STOCK_UNKNOWN),
        parts.reviews.awaitOutcome().orElseIfUnavailable(Page.NO_REVIEWS));
  }

  /** All or nothing: the first part to fail fails the page, and stops the others. */
  @GetMapping("/orders/{id}/strict")
  Page strict(@PathVariable int id) {
    Parts parts = start(id);
    Tasks.allOf(parts.price, parts.stock, parts.reviews).await();
    return new Page(parts.order, parts.price.await(), parts.stock.await(), parts.reviews.await());
  }

  private Parts start(int id) {
    Curfew.current().tag("order", Integer.toString(id));
    // A fork, not a call, so that the page is on time even if the database ignores the cancel.
    Order order = curfews.get("orders").fork(() -> orders.find(id)).await();
    return new Parts(
        order,
        curfews.get("price").fork(() -> catalog.get(PRICE, order.sku())),
        curfews
            .get("stock")
            .fork(() -> locks.holding(order.sku(), () -> catalog.get(STOCK, order.sku()))),
        curfews.get("reviews").fork(() -> catalog.get(REVIEWS, order.sku())));
  }

  private record Parts(Order order, Task<String> price, Task<String> stock, Task<String> reviews) {}
}
