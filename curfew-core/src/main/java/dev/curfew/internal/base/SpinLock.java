package dev.curfew.internal.base;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock, not reentrant, for short sections that never block and run no user code.
 *
 * <p>It has no queue of waiters, for two reasons. Releasing is then one plain store. And a queue
 * could hand the lock to a virtual thread that has no carrier to run on, with the timer waiting
 * behind it; here the holder is always a thread that was running a moment ago.
 *
 * <p>Waiting for it may use up the thread's park permit, so a thread that takes it and then parks
 * needs a flag of its own to tell that it was woken.
 */
public class SpinLock {
  private static final int SPINS = 128;
  private static final int YIELDS = 4;
  private static final long PAUSE_NANOS = 20_000;
  private static final VarHandle HELD = Fields.handle(MethodHandles.lookup(), "held", int.class);

  private volatile int held;
  private @Nullable List<Runnable> effects;

  /** Runs a section with the lock held, and then the effects that it asked for. */
  public final <T extends @Nullable Object> T locked(Supplier<T> section) {
    while (!HELD.compareAndSet(this, 0, 1)) {
      awaitFree();
    }
    T result;
    List<Runnable> due;
    try {
      result = section.get();
      due = effects;
      effects = null;
      HELD.setRelease(this, 0);
    } catch (Throwable e) {
      held = 0; // not a call: after a stack overflow there may be no room for one
      throw e;
    }
    if (due != null) {
      runAll(due);
    }
    return result;
  }

  public final void update(Runnable section) {
    this.<@Nullable Void>locked(
        () -> {
          section.run();
          return null;
        });
  }

  /**
   * Has the holder run an effect as soon as it has let go. The holder may be the timer, so an
   * effect only wakes a thread or hands over a job: it never blocks or runs user code.
   */
  public final void afterUnlock(Runnable effect) {
    if (effects == null) {
      effects = new ArrayList<>();
    }
    effects.add(effect);
  }

  /** The effects belong to different scopes, so one that finds no memory must not lose the rest. */
  private static void runAll(List<Runnable> due) {
    for (int i = 0; i < due.size(); i++) {
      try {
        due.get(i).run();
      } catch (OutOfMemoryError e) {
        Threads.retryLater(due.get(i), e);
      }
    }
  }

  /**
   * Waits until the lock is free. It is taken elsewhere, so that an overflow here cannot keep it.
   */
  @SuppressWarnings("ThreadPriorityCheck") // the holder may be waiting for this processor
  private void awaitFree() {
    boolean interrupted = false;
    for (long tries = 0; held != 0; tries++) {
      if (tries < SPINS) {
        Thread.onSpinWait();
      } else if (tries < SPINS + YIELDS) {
        Thread.yield();
      } else {
        interrupted |= Thread.interrupted(); // or the park would return at once
        LockSupport.parkNanos(this, PAUSE_NANOS);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
