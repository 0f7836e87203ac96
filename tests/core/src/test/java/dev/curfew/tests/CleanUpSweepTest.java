package dev.curfew.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.spi.AdapterScope;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * Puts a real deadline at seeded random points of a 6 ms job whose {@code finally} makes an
 * adapter's call and then waits. Raise {@code -Dsweep} for more jobs.
 */
class CleanUpSweepTest extends CoreFixture {
  private static final int JOBS = Integer.getInteger("sweep", 3000);
  private static final int AT_ONCE = 4;

  private final LongAdder cleanUps = new LongAdder();
  private final LongAdder callsRefused = new LongAdder();
  private final LongAdder waitsCut = new LongAdder();
  private final LongAdder workInterrupted = new LongAdder();

  @OnEachThreadKind
  void noAdaptersCallIsRefusedAndAlmostNoWaitIsCut(ThreadKind threads) {
    SplittableRandom seeds = new SplittableRandom(12);
    List<Caller<Object>> callers =
        Stream.generate(seeds::split)
            .limit(AT_ONCE)
            .map(random -> threads.start(() -> runJobs(random)))
            .toList();
    callers.forEach(Caller::join);

    System.out.printf(
        "Sweep on %s threads: %s of %s clean-up waits cut%n", threads, waitsCut, cleanUps);
    assertThat(workInterrupted.sum()).as("jobs stopped in their work").isGreaterThan(JOBS / 20);
    assertThat(callsRefused.sum()).as("calls refused in clean-up").isZero();
    // What is left is a wait that ends just as its interrupt is sent.
    assertThat(waitsCut.sum()).as("waits cut").isLessThanOrEqualTo(cleanUps.sum() / 200);
  }

  private Object runJobs(SplittableRandom random) {
    for (int i = 0; i < JOBS / AT_ONCE; i++) {
      Curfew.of("job", Duration.ofNanos(random.nextLong(ms(7).toNanos()))).attempt(this::job);
    }
    return null;
  }

  private Object job() {
    try {
      Thread.sleep(2);
      spin();
      Thread.sleep(2);
    } catch (InterruptedException e) {
      workInterrupted.increment();
    } finally {
      cleanUp();
    }
    return null;
  }

  private void cleanUp() {
    cleanUps.increment();
    try {
      Thread.sleep(1);
    } catch (InterruptedException e) {
      waitsCut.increment();
    }
    try {
      AdapterScope.current().call(callsRefused::increment, callsRefused::increment, this::unlock);
    } catch (RuntimeException e) {
      callsRefused.increment();
    }
  }

  private Object unlock() throws InterruptedException {
    Thread.sleep(1);
    return null;
  }

  private static void spin() {
    long end = System.nanoTime() + 200_000;
    while (System.nanoTime() < end) {
      Thread.onSpinWait();
    }
  }
}
