package dev.curfew.internal.base;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock, not reentrant, for short sections that never block and run no user code. It is a {@link
 * Lock} so that {@code @GuardedBy} can be checked; only {@link #lock} and {@link #unlock} work.
 *
 * <p>It has no queue of waiters, for two reasons. Releasing is then one plain store. And a queue
 * could hand the lock to a virtual thread that has no carrier to run on, with the timer waiting
 * behind it; here the holder is always a thread that was running a moment ago.
 *
 * <p>Waiting for it may use up the thread's park permit, so a thread that takes it and then parks
 * needs a flag of its own to tell that it was woken.
 */
public class SpinLock implements Lock {
  private static final int SPINS = 128;
  private static final int YIELDS = 4;
  private static final long PAUSE_NANOS = 20_000;
  private static final VarHandle HELD = Fields.handle(MethodHandles.lookup(), "held", int.class);

  private volatile int held;
  private @Nullable List<Runnable> effects;

  @Override
  public final void lock() {
    if (!HELD.compareAndSet(this, 0, 1)) {
      contend();
    }
  }

  /** Lets go, and then runs the effects that the section asked for. */
  @Override
  public final void unlock() {
    List<Runnable> due = effects;
    if (due != null) {
      effects = null;
    }
    try {
      HELD.setRelease(this, 0);
    } catch (StackOverflowError e) {
      held = 0; // needs no call, for which there was no room
    }
    if (due != null) {
      runAll(due);
    }
  }

  public final <T extends @Nullable Object> T locked(Supplier<T> section) {
    lock();
    try {
      return section.get();
    } finally {
      unlock();
    }
  }

  public final void update(Runnable section) {
    lock();
    try {
      section.run();
    } finally {
      unlock();
    }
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

  @SuppressWarnings("ThreadPriorityCheck") // the holder may be waiting for this processor
  private void contend() {
    boolean interrupted = false;
    for (long tries = 0; held != 0 || !HELD.compareAndSet(this, 0, 1); tries++) {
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

  @Override
  public final void lockInterruptibly() {
    throw new UnsupportedOperationException();
  }

  @Override
  public final boolean tryLock() {
    throw new UnsupportedOperationException();
  }

  @Override
  public final boolean tryLock(long time, TimeUnit unit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public final Condition newCondition() {
    throw new UnsupportedOperationException();
  }
}
