package dev.curfew.test;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Stands in for slow work: threads wait at it until the test opens it. It is also an outside
 * witness, since it counts who came, who was interrupted and who left.
 */
public final class Gate {
  private final boolean stubborn;
  private final CountDownLatch opened = new CountDownLatch(1);
  private final AtomicInteger arrivals = new AtomicInteger();
  private final AtomicInteger interrupts = new AtomicInteger();
  private final AtomicInteger departures = new AtomicInteger();

  private final Set<Thread> present = ConcurrentHashMap.newKeySet();

  private Gate(boolean stubborn) {
    this.stubborn = stubborn;
  }

  /** A gate that an interrupt gets a thread out of, like a sleep. */
  public static Gate cooperative() {
    return new Gate(false);
  }

  /** A gate that swallows interrupts, like work that cannot be stopped. */
  public static Gate stubborn() {
    return new Gate(true);
  }

  /** Waits until the gate is open. A stubborn gate never throws. */
  public void pass() throws InterruptedException {
    present.add(Thread.currentThread());
    arrivals.incrementAndGet();
    try {
      while (true) {
        try {
          opened.await();
          return;
        } catch (InterruptedException e) {
          interrupts.incrementAndGet();
          if (!stubborn) {
            throw e;
          }
        }
      }
    } finally {
      present.remove(Thread.currentThread());
      departures.incrementAndGet();
    }
  }

  /** Waits until the gate is open, then returns the value. */
  public <T> T pass(T value) throws InterruptedException {
    pass();
    return value;
  }

  /** Like {@link #pass()}, for a {@link Runnable} or a callback. It keeps an interrupt set. */
  public void block() {
    try {
      pass();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Lets everyone through, now and later. */
  public void open() {
    opened.countDown();
  }

  /** Waits until this many threads have reached the gate, and a stop would see them waiting. */
  public void awaitArrivals(int count) {
    await(arrivals, count, "arrived");
    for (Thread thread : present) {
      Patience.require(
          () -> thread.getState() == Thread.State.WAITING || !present.contains(thread),
          () -> thread + " is at the gate and is not waiting");
    }
  }

  /** Waits until this many interrupts have reached threads at the gate. */
  public void awaitInterrupts(int count) {
    await(interrupts, count, "were interrupted");
  }

  /** Waits until this many threads have left the gate, by either way. */
  public void awaitDepartures(int count) {
    await(departures, count, "left");
  }

  /** How many threads have reached the gate. */
  public int arrivals() {
    return arrivals.get();
  }

  /** How many interrupts have reached threads at the gate. */
  public int interrupts() {
    return interrupts.get();
  }

  /** How many threads are at the gate now. */
  public int waiting() {
    int left = departures.get();
    return arrivals.get() - left;
  }

  private static void await(AtomicInteger counter, int count, String what) {
    Patience.require(
        () -> counter.get() >= count, () -> counter + " of " + count + " " + what + " at the gate");
  }
}
