package dev.curfew;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The work that a derived stage is waiting for, so that completing the stage from outside can stop
 * it. Plain stages share their source's node; only composing and combining add one. A composing
 * node forgets its source once that has completed, so a long chain keeps nothing that is over.
 */
final class Upstream {
  // Guarded by this. A task is held by its scope, which does not keep its value.
  private final @Nullable Scope scope;
  private @Nullable CompletionStage<?> foreign;
  private @Nullable Upstream left;
  private final @Nullable Upstream right;
  private @Nullable Stop stop;
  private @Nullable Scope owner;

  private Upstream(@Nullable Scope scope, @Nullable Upstream left, @Nullable Upstream right) {
    this.scope = scope;
    this.left = left;
    this.right = right;
  }

  static Upstream of(Scope scope) {
    return new Upstream(scope, null, null);
  }

  static Upstream both(@Nullable Upstream left, @Nullable Upstream right) {
    return new Upstream(null, left, right);
  }

  /** A composing function has returned this stage, which is now all there is to stop. */
  void continueWith(CompletionStage<?> next) {
    Stop earlier;
    Scope stopper;
    synchronized (this) {
      earlier = stop;
      stopper = owner;
      left = next instanceof Task<?> task ? task.upstream() : null;
      foreign = next instanceof Task ? null : next;
    }
    if (earlier != null) {
      Stages.abandon(next, earlier, stopper);
    }
    if (!(next instanceof Task)) {
      next.handle((value, error) -> forgetForeign());
    }
  }

  /**
   * Stops all the work upstream, without running any task's callbacks. Returns those tasks.
   *
   * @param stopper the scope whose end is to cover that work; see {@link Stages#abandon}
   */
  List<Task<?>> stop(Stop reason, @Nullable Scope stopper) {
    List<Scope> scopes = new ArrayList<>();
    List<CompletionStage<?>> futures = new ArrayList<>();
    ArrayDeque<Upstream> nodes = new ArrayDeque<>(List.of(this));
    for (Upstream node = nodes.poll(); node != null; node = nodes.poll()) {
      synchronized (node) {
        if (node.stop == null) {
          node.stop = reason;
          node.owner = stopper;
          addIfPresent(node.scope, scopes);
          addIfPresent(node.foreign, futures);
          addIfPresent(node.left, nodes);
          addIfPresent(node.right, nodes);
        }
      }
    }
    List<Task<?>> stopped = new ArrayList<>();
    scopes.forEach(work -> addIfPresent(work.stopUnanswered(reason, false), stopped));
    if (stopper != null) {
      scopes.forEach(work -> Stages.awaitEnd(work, stopper));
    }
    futures.forEach(future -> Stages.abandon(future, reason, stopper));
    return stopped;
  }

  private synchronized boolean forgetForeign() {
    foreign = null;
    return true;
  }

  private static <E> void addIfPresent(@Nullable E element, Collection<E> collection) {
    if (element != null) {
      collection.add(element);
    }
  }
}
