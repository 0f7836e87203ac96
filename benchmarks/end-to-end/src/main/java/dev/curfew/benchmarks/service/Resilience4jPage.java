package dev.curfew.benchmarks.service;

import dev.curfew.example.Catalog;
import dev.curfew.example.Limits;
import dev.curfew.example.Orders;
import dev.curfew.example.backend.Dependency;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.timelimiter.TimeLimiter;
import io.github.resilience4j.timelimiter.TimeLimiterConfig;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

/** A time limiter that cancels the running future, around a semaphore bulkhead. */
class Resilience4jPage extends PeerPage {
  private final Function<Dependency, TimeLimiter> limiters = forEachDependency(this::newLimiter);
  private final Function<Dependency, Bulkhead> bulkheads = forEachDependency(this::newBulkhead);

  Resilience4jPage(Limits limits, Orders orders, Catalog catalog) {
    super(limits, orders, catalog);
  }

  /** Only this blocking form of the limiter interrupts the work. */
  @Override
  <T> T call(Dependency dependency, Callable<T> work) throws Exception {
    Callable<T> bounded = Bulkhead.decorateCallable(bulkheads.apply(dependency), work);
    ExecutorService executor = dependency == Dependency.ORDERS ? platformThreads : threads;
    return limiters.apply(dependency).executeFutureSupplier(() -> executor.submit(bounded));
  }

  private TimeLimiter newLimiter(Dependency dependency) {
    return TimeLimiter.of(
        TimeLimiterConfig.custom()
            .timeoutDuration(limits.budget(dependency))
            .cancelRunningFuture(true)
            .build());
  }

  private Bulkhead newBulkhead(Dependency dependency) {
    return Bulkhead.of(
        dependency.toString(),
        BulkheadConfig.custom()
            .maxConcurrentCalls(limits.workers(dependency))
            .maxWaitDuration(longestWait(dependency))
            .build());
  }
}
