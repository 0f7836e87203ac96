package dev.curfew.internal.base;

import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Daemon threads on which a job that blocks does not delay the next.
 *
 * <p>While jobs are queued, exactly one worker has been <i>called</i> and is on its way to them. It
 * calls the next worker before it runs anything, so blocked jobs each get a thread, up to the
 * bound.
 */
public final class ElasticPool implements Executor {
  /** Which job a worker takes when it has just been called. */
  public enum Order {
    OLDEST_FIRST,
    /**
     * Thousands of blocked jobs take a second to get a thread each. A job that comes during that
     * second does not wait behind them. A worker that has finished a job still takes the oldest.
     */
    NEWEST_FIRST
  }

  private final ThreadFactory factory;
  private final Order order;
  private final int maxThreads;
  private final int maxJobs;
  private final SpinLock lock = new SpinLock();

  // Guarded by lock.
  private final ArrayDeque<Runnable> queue = new ArrayDeque<>();
  private final ArrayDeque<Worker> idle = new ArrayDeque<>();
  private int threads;
  private int unfinishedJobs;
  private boolean someoneCalled;

  private volatile long keepAlive = Threads.KEEP_ALIVE_NANOS;

  // Made beforehand, since there may be no memory for them when they are needed.
  private final Supplier<Boolean> undoHire = this::undoHire;
  private final Runnable callAgain = this::callAgain;

  /** A job that would make more than {@code maxJobs} queued or running is rejected. */
  public ElasticPool(ThreadFactory factory, int maxThreads, int maxJobs, Order order) {
    this.factory = factory;
    this.order = order;
    this.maxThreads = maxThreads;
    this.maxJobs = maxJobs;
  }

  @Override
  public void execute(Runnable job) {
    boolean full =
        lock.locked(
            () -> {
              if (unfinishedJobs == maxJobs) {
                return true;
              }
              queue.add(job);
              unfinishedJobs++;
              callIfNeeded();
              return false;
            });
    if (full) {
      throw new RejectedExecutionException(
          "the default executor already has "
              + maxJobs
              + " tasks; use withExecutor, a bulkhead, or Java 21's virtual threads");
    }
  }

  /** How many more jobs it would take now. */
  int room() {
    return lock.locked(() -> maxJobs - unfinishedJobs);
  }

  /** From now on threads leave as soon as they are idle. Returns those that are leaving now. */
  public List<Thread> dismiss() {
    keepAlive = 0;
    List<Thread> leaving = lock.locked(() -> idle.stream().map(worker -> worker.thread).toList());
    leaving.forEach(LockSupport::unpark);
    return leaving;
  }

  private void callIfNeeded() {
    if (someoneCalled || queue.isEmpty()) {
      return;
    }

    Worker sleeper = idle.pollLast();
    if (sleeper != null) {
      sleeper.called = true;
      someoneCalled = true;
      lock.afterUnlock(() -> LockSupport.unpark(sleeper.thread));
    } else if (threads < maxThreads) {
      threads++;
      someoneCalled = true;
      lock.afterUnlock(this::hire);
    }
  }

  private void hire() {
    try {
      new Worker().thread.start();
    } catch (OutOfMemoryError e) {
      // Nobody is on the way after all. A worker that has gone idle since can be called instead.
      lock.locked(undoHire);
      Threads.retryLater(callAgain, e);
    }
  }

  private boolean undoHire() {
    threads--;
    someoneCalled = false;
    return true;
  }

  private void callAgain() {
    lock.update(this::callIfNeeded);
  }

  private final class Worker implements Runnable {
    final Thread thread = factory.newThread(this);
    volatile boolean called = true;

    @Override
    public void run() {
      do {
        boolean ranOne = false;
        do {
          ranOne = runNext(ranOne);
        } while (ranOne);
      } while (awaitCall());
    }

    /** Runs a job, or joins the idle and returns false. */
    private boolean runNext(boolean finishedOne) {
      Runnable job = lock.<@Nullable Runnable>locked(() -> take(finishedOne));
      Thread.interrupted(); // one job's interrupt is not for the next
      if (job == null) {
        return false;
      }
      try {
        job.run();
      } catch (Throwable e) {
        Log.limited(Level.ERROR, () -> "A job failed on " + thread.getName(), e);
      }
      return true;
    }

    private @Nullable Runnable take(boolean finishedOne) {
      if (finishedOne) {
        unfinishedJobs--;
      } else {
        called = false;
        someoneCalled = false;
      }
      Runnable job = finishedOne || order == Order.OLDEST_FIRST ? queue.poll() : queue.pollLast();

      if (job == null) {
        idle.addLast(this);
      }
      callIfNeeded();
      return job;
    }

    /** Returns false if nobody called in time, and this worker has left the pool. */
    private boolean awaitCall() {
      long since = System.nanoTime();
      for (long waited = 0; !called && waited < keepAlive; waited = System.nanoTime() - since) {
        LockSupport.parkNanos(ElasticPool.this, keepAlive - waited);
        Thread.interrupted();
      }
      if (called) {
        return true;
      }
      return lock.locked(
          () -> {
            if (!called) {
              idle.remove(this);
              threads--;
            }
            return called;
          });
    }
  }
}
