package dev.curfew.internal.task;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.curfew.internal.scope.OrderedSteps;
import dev.curfew.internal.scope.ScopeRuntime;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads, and the listeners of Curfew's own, that wait for one task. They are kept apart from
 * the future's dependents for two reasons: they hear of the answer before any callback can block,
 * and one that gives up leaves nothing behind on a task that lives long.
 */
final class Waiters {
  /** What {@code get} and {@code join} wait for. It never has a callback. */
  private final CompletableFuture<@Nullable Void> answered = new CompletableFuture<>();

  @GuardedBy("this")
  private final Set<Thread> parked = new HashSet<>(2);

  @GuardedBy("this")
  private final Set<Runnable> listeners = new LinkedHashSet<>(2);

  CompletableFuture<@Nullable Void> answered() {
    return answered;
  }

  /** The thread checks the task after this, so it cannot miss the answer. */
  synchronized void add(Thread thread) {
    parked.add(thread);
  }

  synchronized void remove(Thread thread) {
    parked.remove(thread);
  }

  /** Call {@link #announce} afterwards if the task is done, since that may have been missed. */
  synchronized void add(Runnable listener) {
    listeners.add(listener);
  }

  synchronized boolean remove(Runnable listener) {
    return listeners.remove(listener);
  }

  synchronized boolean hasListeners() {
    return !listeners.isEmpty();
  }

  /** May be called any number of times. Each listener runs once. */
  void announce(ScopeRuntime runtime) {
    answered.complete(null);
    List<Runnable> told;
    synchronized (this) {
      parked.forEach(LockSupport::unpark);
      parked.clear();
      told = List.copyOf(listeners);
      listeners.clear();
    }
    if (!told.isEmpty()) { // each may go on to the callbacks of another task
      OrderedSteps.run(runtime, told);
    }
  }
}
