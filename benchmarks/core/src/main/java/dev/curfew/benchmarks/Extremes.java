package dev.curfew.benchmarks;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.Curfew;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.Stream;

/** The first use in a JVM, a storm of deadlines, and a million pending. Name one library a run. */
public final class Extremes {
  private static final int STORM = 100_000;
  private static final int PENDING = 1_000_000;

  private Extremes() {}

  public static void main(String[] args) throws InterruptedException {
    if (args.length != 1 || !List.of("curfew", "orTimeout").contains(args[0])) {
      throw new IllegalArgumentException("pass curfew or orTimeout");
    }
    Function<Duration, Limit> library = args[0].equals("curfew") ? Extremes::curfew : Extremes::jdk;

    long start = System.nanoTime();
    library.apply(Duration.ofHours(1)).on(new CompletableFuture<>()).complete("value");
    System.out.printf("first use: %.1f ms%n", (System.nanoTime() - start) / 1e6);

    System.out.printf("first timeout: %.1f ms late%n", storm(library, 1));
    double[] storms = new double[7];
    for (int i = 0; i < storms.length; i++) {
      storms[i] = storm(library, STORM);
    }
    double first = storms[0];
    Arrays.sort(storms);
    System.out.printf(
        "storm: last answer %.0f ms late at first, median %.0f ms%n", first, storms[3]);

    long before = usedHeap();
    Limit limit = library.apply(Duration.ofHours(1));
    List<?> pending =
        Stream.generate(() -> limit.on(new CompletableFuture<>())).limit(PENDING).toList();
    System.out.printf("pending: %d bytes each%n", (usedHeap() - before) / pending.size());
  }

  private interface Limit {
    CompletableFuture<Object> on(CompletableFuture<Object> work);
  }

  private static Limit curfew(Duration budget) {
    Curfew curfew = Curfew.of("work", budget);
    return work -> curfew.callAsync(() -> work);
  }

  private static Limit jdk(Duration budget) {
    return work -> work.orTimeout(budget.toNanos(), NANOSECONDS);
  }

  /** How many milliseconds after their common deadline the last of them is answered. */
  private static double storm(Function<Duration, Limit> library, int size)
      throws InterruptedException {
    CountDownLatch answered = new CountDownLatch(size);
    long deadline = System.nanoTime() + Duration.ofMillis(400).toNanos();
    for (int i = 0; i < size; i++) {
      library
          .apply(Duration.ofNanos(deadline - System.nanoTime()))
          .on(new CompletableFuture<>())
          .handle(
              (value, error) -> {
                answered.countDown();
                return true;
              });
    }
    answered.await();
    return (System.nanoTime() - deadline) / 1e6;
  }

  private static long usedHeap() throws InterruptedException {
    Thread.sleep(500); // for the last storm's stop actions
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
