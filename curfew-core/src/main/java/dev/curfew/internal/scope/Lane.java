package dev.curfew.internal.scope;

import dev.curfew.internal.base.ElasticPool;
import dev.curfew.internal.base.Threads;
import java.util.concurrent.Executor;

/**
 * The kinds of job that follow a stop. Each has threads of its own, so that no number of blocked
 * jobs of one kind delays another. Their queues hold a few jobs for each scope that is stopping.
 */
public enum Lane {
  /**
   * Looks at a stopped thread, and interrupts it. That is computing, which more threads only slow.
   */
  INTERRUPT(16),
  /** Answers a task that has waiters at most, and no callback. */
  ANSWER(512),
  /** A resource's own cancel, which may block on the network. */
  CANCEL(512),
  /** The last resort for a resource whose cancel has not worked, or has blocked. */
  ABORT(512),
  /** Whatever runs users' code: callbacks, stop actions and listeners. */
  CALLBACK(10_512);

  private final int maxThreads;

  Lane(int maxThreads) {
    this.maxThreads = maxThreads;
  }

  public Executor newPool() {
    String name = "curfew-stop-" + name().toLowerCase(java.util.Locale.ROOT);
    return new ElasticPool(
        job -> Threads.platform(name, job),
        maxThreads,
        Integer.MAX_VALUE,
        this == CALLBACK ? ElasticPool.Order.NEWEST_FIRST : ElasticPool.Order.OLDEST_FIRST);
  }
}
