package dev.curfew.benchmarks.service;

import static dev.curfew.example.backend.Dependency.ORDERS;
import static dev.curfew.example.backend.Dependency.PRICE;
import static dev.curfew.example.backend.Dependency.REVIEWS;
import static dev.curfew.example.backend.Dependency.STOCK;

import dev.curfew.example.Catalog;
import dev.curfew.example.Limits;
import dev.curfew.example.Orders;
import dev.curfew.example.Page;
import dev.curfew.example.Page.Order;
import dev.curfew.example.backend.Dependency;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/**
 * The order page without Curfew, where a subclass limits each call.
 *
 * <p>A call waits for a worker for half of its budget at most. That is in the peers' favour: after
 * a longer wait, an overloaded service would finish nothing in time.
 *
 * <p>The calls' budgets add up to less than the page's, so the page needs no timer of its own.
 */
@RestController
abstract class PeerPage implements DisposableBean {
  final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  /**
   * For the queries of a peer that interrupts. On a virtual thread the interrupt would cost the
   * connection, and the pool cannot replace them as fast as these faults take them. There are no
   * more threads here than Tomcat has, plus those that hold a permit.
   */
  final ExecutorService platformThreads = Executors.newCachedThreadPool();

  final Limits limits;
  final Orders orders;
  final Catalog catalog;
  private final Function<Dependency, Semaphore> permits;

  PeerPage(Limits limits, Orders orders, Catalog catalog) {
    this.limits = limits;
    this.orders = orders;
    this.catalog = catalog;
    permits = forEachDependency(dependency -> new Semaphore(limits.workers(dependency), true));
  }

  /** Does the work under its dependency's limits, and waits for it. */
  abstract <T> T call(Dependency dependency, Callable<T> work) throws Exception;

  /** Begins a request to the catalog under those limits. */
  Future<String> start(Dependency dependency, Order order) {
    return threads.submit(() -> call(dependency, () -> catalog.get(dependency, order.sku())));
  }

  Page describe(Order order) throws Exception {
    Future<String> price = start(PRICE, order);
    Future<String> stock = start(STOCK, order);
    Future<String> reviews = start(REVIEWS, order);
    return new Page(
        order, price.get(), orElse(stock, Page.STOCK_UNKNOWN), orElse(reviews, Page.NO_REVIEWS));
  }

  @GetMapping("/orders/{id}")
  Page page(@PathVariable int id) throws Exception {
    return describe(call(ORDERS, () -> orders.find(id)));
  }

  @ExceptionHandler(Exception.class)
  ProblemDetail unavailable() {
    return ProblemDetail.forStatus(HttpStatus.SERVICE_UNAVAILABLE);
  }

  @Override
  public void destroy() {
    platformThreads.shutdownNow();
  }

  final Duration longestWait(Dependency dependency) {
    return limits.budget(dependency).dividedBy(2);
  }

  /** A bulkhead, for the peers that have none. */
  final <T> T withPermit(Dependency dependency, Callable<T> work) throws Exception {
    Semaphore semaphore = permits.apply(dependency);
    if (!semaphore.tryAcquire(longestWait(dependency).toNanos(), TimeUnit.NANOSECONDS)) {
      throw new RejectedExecutionException(dependency + " has no free worker");
    }
    try {
      return work.call();
    } finally {
      semaphore.release();
    }
  }

  /** Makes a value for each dependency now, and looks it up later. */
  static <V> Function<Dependency, V> forEachDependency(Function<Dependency, V> make) {
    Map<Dependency, V> values =
        Arrays.stream(Dependency.values()).collect(Collectors.toMap(Function.identity(), make));
    return dependency -> Objects.requireNonNull(values.get(dependency));
  }

  private static String orElse(Future<String> part, String fallback) throws InterruptedException {
    try {
      return part.get();
    } catch (ExecutionException e) {
      return fallback;
    }
  }
}
