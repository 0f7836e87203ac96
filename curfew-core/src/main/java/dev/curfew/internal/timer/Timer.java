package dev.curfew.internal.timer;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Threads;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A runtime's wheels, and the one thread that turns them. The thread starts with the first alarm
 * and leaves when idle. It only marks scopes and hands out jobs, so nothing can hold it up.
 *
 * <p>Under a stepped clock there is no thread: whoever moves the clock turns the wheels.
 */
public final class Timer {
  /** Alarms closer together than this share one wake-up. */
  private static final long SHORTEST_SLEEP = 100_000;

  private static final long PAUSE_AFTER_FAILURE = 1_000_000;

  /** Made beforehand, since there may be no memory for it when it is needed. */
  @SuppressWarnings("UnnecessaryLambda")
  private static final Supplier<String> FAILED = () -> "The timer failed, and goes on";

  private final LongSupplier clock;
  private final Runnable onStart;
  private final Wheel[] wheels = new Wheel[Stripe.COUNT];
  private final AtomicReference<@Nullable Thread> thread = new AtomicReference<>();
  private volatile boolean woken;
  private volatile long keepAlive = Threads.KEEP_ALIVE_NANOS;

  /** {@code onStart} runs on the timer's thread when that starts, and must be quick. */
  public Timer(LongSupplier clock, boolean stepped, Runnable onStart) {
    this.clock = clock;
    this.onStart = onStart;
    Runnable wake = stepped ? this::fireDue : this::wakeThread;
    for (int i = 0; i < wheels.length; i++) {
      wheels[i] = new Wheel(Stripe.at(i), wake);
    }
  }

  public long now() {
    return clock.getAsLong();
  }

  public Wheel wheel(Stripe stripe) {
    return wheels[stripe.index()];
  }

  public List<Wheel> wheels() {
    return List.of(wheels);
  }

  /** Fires every alarm that is due, and returns when to call again. */
  public long fireDue() {
    long next = NEVER;
    long now = now();
    for (Wheel wheel : wheels) {
      next = Math.min(next, wheel.fireDue(now));
    }
    return next;
  }

  /** From now on the thread leaves as soon as nothing is armed. Returns it, if there is one. */
  public List<Thread> dismiss() {
    keepAlive = 2_000_000;
    Thread running = thread.get();
    LockSupport.unpark(running);
    return running == null ? List.of() : List.of(running);
  }

  private void wakeThread() {
    woken = true;
    Thread running = thread.get();
    if (running != null) {
      LockSupport.unpark(running);
      return;
    }
    Thread fresh = null;
    try {
      fresh = Threads.platform("curfew-timer", this::run);
      if (thread.compareAndSet(null, fresh)) {
        fresh.start();
      }
    } catch (OutOfMemoryError e) {
      thread.compareAndSet(fresh, null);
      Threads.retryLater(this::wakeThread, e);
    }
  }

  private void run() {
    while (true) {
      try {
        onStart.run();
        turnUntilIdle();
        return;
      } catch (Throwable e) { // a passing shortage of memory must not end every deadline
        Log.limited(Level.ERROR, FAILED, e);
        LockSupport.parkNanos(this, PAUSE_AFTER_FAILURE);
      }
    }
  }

  private void turnUntilIdle() {
    long lastIdleCheck = now();
    while (true) {
      woken = false;
      long next = fireDue();
      long now = now();
      if (now - lastIdleCheck >= keepAlive) {
        lastIdleCheck = now;
        if (leaveIfIdle()) {
          return;
        }
      } else if (!woken) {
        Thread.interrupted(); // a stray interrupt would turn the park into a spin
        LockSupport.parkNanos(this, Math.max(SHORTEST_SLEEP, Math.min(next - now, keepAlive)));
      }
    }
  }

  private boolean leaveIfIdle() {
    boolean idle = true;
    for (Wheel wheel : wheels) {
      idle &= wheel.releaseTimerIfIdle();
    }
    if (!idle) {
      return false;
    }
    thread.set(null);
    // An alarm armed since its wheel was checked has woken this thread, not started another.
    return fireDue() == NEVER || !thread.compareAndSet(null, Thread.currentThread());
  }
}
