package dev.curfew;

import static dev.curfew.Nanos.NEVER;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A runtime's wheels, and the one thread that turns them. The thread starts with the first alarm
 * and leaves when idle. It only marks scopes and hands out jobs, so nothing can hold it up.
 *
 * <p>Under a {@link CurfewClock.Stepped} clock there is no thread: whoever moves the clock turns
 * the wheels.
 */
final class Timer {
  /** Alarms closer together than this share one wake-up. */
  private static final long SHORTEST_SLEEP = 100_000;

  private static final long PAUSE_AFTER_FAILURE = 1_000_000;

  /** Made beforehand, since there may be no memory for it when it is needed. */
  @SuppressWarnings("UnnecessaryLambda")
  private static final Supplier<String> FAILED = () -> "The timer failed, and goes on";

  private final CurfewRuntime runtime;
  private final Wheel[] wheels = new Wheel[Stripe.COUNT];
  private final AtomicReference<@Nullable Thread> thread = new AtomicReference<>();
  private volatile boolean woken;
  private volatile long keepAlive = Threads.KEEP_ALIVE_NANOS;

  Timer(CurfewRuntime runtime, boolean stepped) {
    this.runtime = runtime;
    Runnable wake = stepped ? this::fireDue : this::wakeThread;
    for (int i = 0; i < wheels.length; i++) {
      wheels[i] = new Wheel(runtime, Stripe.at(i), wake);
    }
  }

  Wheel wheel(int stripe) {
    return wheels[stripe];
  }

  List<Wheel> wheels() {
    return List.of(wheels);
  }

  /** Fires every alarm that is due, and returns when to call again. */
  long fireDue() {
    long next = NEVER;
    long now = runtime.now();
    for (Wheel wheel : wheels) {
      next = Math.min(next, wheel.fireDue(now));
    }
    return next;
  }

  /** From now on the thread leaves as soon as nothing is armed. Returns it, if there is one. */
  List<Thread> dismiss() {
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
    Thread fresh = Threads.platform("curfew-timer", this::run);
    if (thread.compareAndSet(null, fresh) && !Threads.tryStart(fresh)) {
      thread.set(null);
      Threads.retryLater(this::wakeThread);
    }
  }

  private void run() {
    while (true) {
      try {
        turnUntilIdle();
        return;
      } catch (Throwable e) { // a passing shortage of memory must not end every deadline
        Log.limited(Level.ERROR, FAILED, e);
        LockSupport.parkNanos(this, PAUSE_AFTER_FAILURE);
      }
    }
  }

  private void turnUntilIdle() {
    long lastIdleCheck = runtime.now();
    while (true) {
      woken = false;
      long next = fireDue();
      long now = runtime.now();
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
