package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.Task;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How long after its deadline a sleep in ordinary code ends: one at a time, and 10,000 at once. It
 * uses the default executor, so the threads are virtual on Java 21 and later.
 */
public final class StopToEnd {
  private static final int SINGLES = 500;
  private static final int STORM = 10_000;
  private static final int STORMS = 5;
  private static final int FRAMES = 40;

  private StopToEnd() {}

  public static void main(String[] args) throws Exception {
    System.out.printf("first stop: %.1f ms%n", stop(1, Duration.ofMillis(500))[0]);
    double[] late = new double[SINGLES];
    for (int i = -SINGLES / 5; i < SINGLES; i++) {
      late[Math.max(0, i)] = stop(1, Duration.ofMillis(5))[0];
    }
    Arrays.sort(late);
    System.out.printf(
        "one at a time: median %.2f ms, p99 %.2f ms%n",
        late[SINGLES / 2], late[SINGLES * 99 / 100]);
    // Platform threads take seconds to start.
    Duration budget = Duration.ofSeconds(Runtime.version().feature() >= 21 ? 1 : 4);
    for (int i = 0; i < STORMS; i++) {
      double[] storm = stop(STORM, budget);
      System.out.printf(
          "%,d at once: median %.0f ms, last %.0f ms%n", STORM, storm[STORM / 2], storm[STORM - 1]);
    }
  }

  /** The milliseconds from the deadline to the end of each sleep, in ascending order. */
  private static double[] stop(int count, Duration budget) {
    double[] late = new double[count];
    List<Integer> indexes = IntStream.range(0, count).boxed().toList();
    Curfew curfew = Curfew.of("sleep", budget);
    long deadline = System.nanoTime() + budget.toNanos();
    List<Task<Object>> tasks =
        curfew.forkEach(
            indexes,
            index -> {
              sleepBelow(FRAMES);
              late[index] = (System.nanoTime() - deadline) / 1e6;
              return index;
            });
    tasks.forEach(task -> task.ended().toCompletableFuture().join());
    Arrays.sort(late);
    return late;
  }

  private static void sleepBelow(int frames) {
    if (frames > 0) {
      sleepBelow(frames - 1);
      return;
    }
    try {
      Thread.sleep(60_000);
    } catch (InterruptedException stopped) {
      // This is what is being timed.
    }
  }
}
