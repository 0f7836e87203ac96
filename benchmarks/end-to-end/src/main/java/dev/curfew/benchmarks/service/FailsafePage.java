package dev.curfew.benchmarks.service;

import dev.curfew.example.Catalog;
import dev.curfew.example.Limits;
import dev.curfew.example.Orders;
import dev.curfew.example.backend.Dependency;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.Timeout;
import java.util.concurrent.Callable;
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

  /** The timeout interrupts the calling thread, which must be a virtual one. */
  @Override
  <T> T call(Dependency dependency, Callable<T> work) throws Exception {
    Callable<T> limited = () -> timeouts.apply(dependency).get(() -> withPermit(dependency, work));
    return Thread.currentThread().isVirtual() ? limited.call() : threads.submit(limited).get();
  }
}
