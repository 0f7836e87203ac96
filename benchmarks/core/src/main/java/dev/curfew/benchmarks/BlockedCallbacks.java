package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.Task;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** How late other deadlines are while the timeout callbacks of 10,000 tasks block. */
public final class BlockedCallbacks {
  private static final int BLOCKED = 10_000;
  private static final int OTHERS = 200;
  private static final Duration BUDGET = Duration.ofMillis(5);

  private BlockedCallbacks() {}

  public static void main(String[] args) throws Exception {
    others(() -> false); // warms up
    CountDownLatch arrived = new CountDownLatch(BLOCKED);
    CompletableFuture<Void> release = new CompletableFuture<>();
    Curfew burst = Curfew.of("burst", Duration.ofSeconds(1));
    long deadline = System.nanoTime() + burst.budget().orElseThrow().toNanos();
    for (int i = 0; i < BLOCKED; i++) {
      burst
          .withBudget(Duration.ofNanos(deadline - System.nanoTime()))
          .callAsync(CompletableFuture::new)
          .whenComplete(
              (value, error) -> {
                arrived.countDown();
                release.join();
              });
    }
    TimeUnit.NANOSECONDS.sleep(deadline - System.nanoTime());
    System.out.println(
        "while the callbacks get their threads: " + others(() -> arrived.getCount() > 0));
    arrived.await();
    System.out.println("with all of them blocked: " + others(() -> false));
    System.out.println("threads: " + ManagementFactory.getThreadMXBean().getPeakThreadCount());
    release.complete(null);
  }

  /** Times forks that sleep, from their deadline until they are both answered and ended. */
  private static String others(BooleanSupplier more) {
    Curfew other = Curfew.of("other", BUDGET);
    List<Double> late = new ArrayList<>();
    while (late.size() < OTHERS || more.getAsBoolean()) {
      long deadline = System.nanoTime() + BUDGET.toNanos();
      Task<?> task = other.forkRun(() -> Thread.sleep(60_000));
      task.awaitOutcome();
      task.ended().toCompletableFuture().join();
      late.add((System.nanoTime() - deadline) / 1e6);
    }
    Collections.sort(late);
    return "median %.1f ms, p99 %.1f ms, worst %.1f ms"
        .formatted(
            late.get(late.size() / 2), late.get(late.size() * 99 / 100), late.get(late.size() - 1));
  }
}
