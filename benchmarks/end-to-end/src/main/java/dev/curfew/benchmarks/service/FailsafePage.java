package dev.curfew.benchmarks.service;

import dev.curfew.example.Catalog;
import dev.curfew.example.Limits;
import dev.curfew.example.Orders;
import dev.curfew.example.backend.Dependency;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.Timeout;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A timeout that interrupts, around a semaphore. Failsafe's own bulkhead would do worse: in 3.3.2
 * it loses a permit to each caller that gives up waiting.
 */
class FailsafePage extends PeerPage {
  private final Function<Dependency, FailsafeExecutor<Object>> timeouts =
      forEachDependency(
          dependency ->
              Failsafe.with(Timeout.builder(limits.budget(dependency)).withInterrupt().build()));

  FailsafePage(Limits limits, Orders orders, Catalog catalog) {
    super(limits, orders, catalog);
  }

  /**
   * A query ignores the interrupt, and Failsafe answers only when the work returns, with {@code
   * getAsync} too. So a query's caller has a time limit of its own.
   */
  @Override
  <T> T call(Dependency dependency, Callable<T> work) throws Exception {
    Callable<T> limited = () -> timeouts.apply(dependency).get(() -> withPermit(dependency, work));
    if (dependency != Dependency.ORDERS) {
      return limited.call();
    }
    long budget = limits.budget(dependency).toNanos();
    return platformThreads.submit(limited).get(budget, TimeUnit.NANOSECONDS);
  }
}
