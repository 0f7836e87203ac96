package dev.curfew.internal.scope;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Closes a runtime. */
public final class Shutdown {
  private static final long POLL_NANOS = 1_000_000;
  private static final long THREAD_EXIT_NANOS = 100_000_000;

  private Shutdown() {}

  public static void run(ScopeRuntime runtime) {
    if (!runtime.beginClosing()) {
      return;
    }
    for (Scope root : OpenScopes.roots(runtime)) {
      if (!root.outlastsShutdown()) {
        root.stop(Stop.cancel(root, "the runtime is shutting down"));
      }
    }
    await(runtime.settings().shutdownWait(), () -> OpenScopes.roots(runtime).isEmpty());
    runtime.finishClosing();
    for (Scope left : OpenScopes.working(runtime)) {
      if (left.retainAsStraggler()) {
        left.releaseAfter(() -> Stragglers.announce(left));
      }
    }
    // Threads that still have work, such as a straggler's stop action, leave when it is done.
    List<Thread> leaving = runtime.dismissThreads();
    await(THREAD_EXIT_NANOS, () -> leaving.stream().noneMatch(Thread::isAlive));
  }

  /** Polls, in real time, so that ending a scope never has to check whether anyone is waiting. */
  private static void await(long longest, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()
        && System.nanoTime() - start < longest
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }
}
