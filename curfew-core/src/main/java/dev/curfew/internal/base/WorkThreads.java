package dev.curfew.internal.base;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The default executor of forks: a virtual thread for each job where the JVM has them, and
 * otherwise a pool of platform threads.
 *
 * <p>Stopped work that only computes can hold every carrier, and then no virtual thread starts. So
 * whoever sees such work calls {@link #checkCarriers}, which sends out a probe. If the probe does
 * not run, the waiting jobs and all new ones go to the pool until it does. Each virtual thread
 * takes its job from a queue so that the pool can take it instead.
 */
public final class WorkThreads implements Executor {
  private static final int MAX_PLATFORM_TASKS = 10_000;
  private static final long STARVED_AFTER_NANOS = 20_000_000;

  private final ElasticPool platform =
      new ElasticPool(
          job -> Threads.platform("curfew-work", job),
          MAX_PLATFORM_TASKS,
          MAX_PLATFORM_TASKS,
          ElasticPool.Order.OLDEST_FIRST);

  /** Holds no more jobs than there are virtual threads that have yet to begin. */
  private final Queue<Runnable> notBegun = new ConcurrentLinkedQueue<>();

  /** The probe that has not run yet, if any. */
  private final AtomicReference<@Nullable Probe> probe = new AtomicReference<>();

  @Override
  public void execute(Runnable job) {
    Probe waiting = probe.get();
    if (!Threads.HAVE_VIRTUAL || (waiting != null && waiting.isStarved())) {
      platform.execute(job);
    } else {
      notBegun.add(job);
      Threads.forWork(this::runOne).start();
    }
  }

  /** Call again and again for as long as a stopped virtual thread keeps its carrier. */
  public void checkCarriers() {
    Probe waiting = probe.get();
    if (waiting == null) {
      if (probe.compareAndSet(null, new Probe(System.nanoTime()))) {
        Threads.forWork(() -> probe.set(null)).start();
      }
    } else if (waiting.isStarved()) {
      for (int i = Math.min(notBegun.size(), platform.room()); i > 0; i--) {
        platform.execute(this::runOne);
      }
    }
  }

  /** See {@link ElasticPool#dismiss}. */
  public List<Thread> dismiss() {
    return platform.dismiss();
  }

  private void runOne() {
    Runnable job = notBegun.poll();
    if (job != null) {
      job.run();
    }
  }

  private record Probe(long sentAt) {
    boolean isStarved() {
      return System.nanoTime() - sentAt > STARVED_AFTER_NANOS;
    }
  }
}
