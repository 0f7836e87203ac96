package dev.curfew.benchmarks;

import dev.curfew.example.backend.Dependency;
import dev.curfew.example.backend.Mode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Has the service's JVM load and compile each variant's code. */
final class WarmUp {
  private static final int CLIENTS = 8;

  private WarmUp() {}

  static void run(Rig rig, List<Customers> variants, Duration time) {
    // Timeouts come first, since their first use would otherwise discard compiled code.
    for (Dependency dependency : List.of(Dependency.STOCK, Dependency.ORDERS)) {
      rig.setMode(dependency, Mode.BROWNOUT);
      variants.forEach(customers -> burst(customers, 2));
      rig.setMode(dependency, Mode.HEALTHY);
    }
    rig.setServiceTimes(Duration.ofMillis(1), Duration.ofMillis(1));
    long end = System.nanoTime() + time.toNanos();
    while (System.nanoTime() - end < 0) {
      variants.forEach(customers -> burst(customers, 20));
    }
    rig.setServiceTimes(Rig.DATABASE_TIME, Rig.CATALOG_TIME);
  }

  private static void burst(Customers customers, int pagesEach) {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < CLIENTS; i++) {
        int first = 1 + i * pagesEach;
        threads.execute(() -> IntStream.range(first, first + pagesEach).forEach(customers::fetch));
      }
    }
  }
}
