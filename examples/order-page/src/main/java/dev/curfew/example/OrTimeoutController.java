package dev.curfew.example;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.curfew.example.Page.Order;
import dev.curfew.example.backend.Dependency;
import java.io.IOException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * The same page the usual way, under no curfew. It has the same budgets and fallbacks, and a pool
 * for each dependency with as many workers and queue places as the bulkhead.
 */
@RestController
public class OrTimeoutController implements DisposableBean {
  private final Map<Dependency, ExecutorService> pools = new ConcurrentHashMap<>();
  private final Limits limits;
  private final Orders orders;
  private final Catalog catalog;
  private final ArticleLocks locks;

  OrTimeoutController(Limits limits, Orders orders, Catalog catalog, ArticleLocks locks) {
    this.limits = limits;
    this.orders = orders;
    this.catalog = catalog;
    this.locks = locks;
  }

  /** With {@code tuned}, each HTTP request also has its budget as a timeout of its own. */
  @GetMapping("/or-timeout/orders/{id}")
  Page degraded(@PathVariable int id, @RequestParam(defaultValue = "false") boolean tuned) {
    Order order = start(Dependency.ORDERS, () -> orders.find(id)).join();
    CompletableFuture<String> price = ask(Dependency.PRICE, order, tuned);
    CompletableFuture<String> stock = ask(Dependency.STOCK, order, tuned);
    CompletableFuture<String> reviews = ask(Dependency.REVIEWS, order, tuned);
    return new Page(
        order,
        price.join(),
        stock.exceptionally(error -> Page.STOCK_UNKNOWN).join(),
        reviews.exceptionally(error -> Page.NO_REVIEWS).join());
  }

  @ExceptionHandler({
    TimeoutException.class,
    HttpTimeoutException.class,
    RejectedExecutionException.class
  })
  ProblemDetail unavailable() {
    return ProblemDetail.forStatus(HttpStatus.SERVICE_UNAVAILABLE);
  }

  @Override
  public void destroy() {
    pools.values().forEach(ExecutorService::shutdownNow);
  }

  private CompletableFuture<String> ask(Dependency dependency, Order order, boolean tuned) {
    Duration requestTimeout = tuned ? limits.budget(dependency) : Catalog.REQUEST_TIMEOUT;
    return start(
        dependency,
        () -> {
          try {
            ArticleLocks.LookUp lookUp = () -> catalog.get(dependency, order.sku(), requestTimeout);
            return dependency == Dependency.STOCK
                ? locks.holding(order.sku(), lookUp)
                : lookUp.run();
          } catch (IOException e) {
            throw new CompletionException(e);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CompletionException(e);
          }
        });
  }

  private <T> CompletableFuture<T> start(Dependency dependency, Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, pools.computeIfAbsent(dependency, this::newPool))
          .orTimeout(limits.budget(dependency).toMillis(), MILLISECONDS);
    } catch (RejectedExecutionException full) {
      return CompletableFuture.failedFuture(full);
    }
  }

  private ExecutorService newPool(Dependency dependency) {
    int workers = limits.workers(dependency);
    return new ThreadPoolExecutor(
        workers, workers, 0, SECONDS, new ArrayBlockingQueue<>(limits.queue(dependency)));
  }
}
