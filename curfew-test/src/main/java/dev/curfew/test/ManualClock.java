package dev.curfew.test;

import dev.curfew.CurfewClock;
import dev.curfew.Registration;
import dev.curfew.spi.AdapterScope;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A clock that moves only when the test says so. Give it to {@code CurfewRuntime.builder().clock},
 * or take it as a parameter from {@link CurfewExtension}.
 */
public final class ManualClock implements CurfewClock.Stepped {
  private record Sleeper(long until, CountDownLatch woken) {}

  private final AtomicLong now = new AtomicLong();
  private final List<Runnable> timers = new CopyOnWriteArrayList<>();
  private final List<Sleeper> sleepers = new CopyOnWriteArrayList<>();
  private final Deliveries deliveries = new Deliveries();

  /** A clock at zero. */
  public ManualClock() {}

  /**
   * Jumps forward, and returns once the stops that fell due are delivered: waiting threads
   * interrupted, tasks answered, stop actions run. It does not wait for an action or a callback
   * that blocks, nor for the interrupted work to end; use {@code ended()} for that.
   *
   * <p>A stop happens at the end of the jump, so its grace period is still to come.
   */
  public void advance(Duration time) {
    now.accumulateAndGet(nanos(time), Math::addExact);
    // The caller may be the work that this stops, and the wait here is no part of that work.
    try (Registration ignored = AdapterScope.holdInterrupts()) {
      timers.forEach(Runnable::run);
      deliveries.await();
    }
    for (Sleeper sleeper : List.copyOf(sleepers)) {
      if (sleeper.until <= now.get()) {
        sleepers.remove(sleeper);
        sleeper.woken.countDown();
      }
    }
  }

  /** Blocks until the clock has moved this far. A deadline in the same jump comes first. */
  public void sleep(Duration time) throws InterruptedException {
    Sleeper sleeper = new Sleeper(Math.addExact(now.get(), nanos(time)), new CountDownLatch(1));
    sleepers.add(sleeper);
    try {
      if (sleeper.until > now.get()) {
        sleeper.woken.await();
      }
    } finally {
      sleepers.remove(sleeper);
    }
  }

  /** Waits until this many threads are in {@link #sleep}, so that an advance cannot come early. */
  public void awaitSleepers(int count) {
    Patience.require(
        () -> sleepers.size() >= count, () -> sleepers.size() + " of " + count + " are asleep");
  }

  /** How far the clock has moved. */
  public Duration elapsed() {
    return Duration.ofNanos(now.get());
  }

  @Override
  public long nanoTime() {
    return now.get();
  }

  @Override
  public void attach(Runnable fireDue) {
    timers.add(fireDue);
  }

  @Override
  public Runnable track(Runnable job) {
    return deliveries.track(job);
  }

  @Override
  public String toString() {
    return "ManualClock at " + elapsed();
  }

  private static long nanos(Duration time) {
    if (Objects.requireNonNull(time, "time").isNegative()) {
      throw new IllegalArgumentException("time is " + time + "; a clock cannot go back");
    }
    return time.toNanos();
  }
}
