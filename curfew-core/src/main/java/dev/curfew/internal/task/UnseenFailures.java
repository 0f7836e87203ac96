package dev.curfew.internal.task;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.curfew.Verdict;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Lineage;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.Stop;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The failures of one scope's tasks that nobody has asked for. It logs them when that scope ends.
 */
final class UnseenFailures implements Runnable {
  private static final int KEPT = 8;

  private record Failure(TaskFuture<?> task, Throwable error) {}

  private final Scope owner;

  @GuardedBy("this")
  private final List<Failure> first = new ArrayList<>(1);

  @GuardedBy("this")
  private int count;

  @GuardedBy("this")
  private boolean logged;

  private UnseenFailures(Scope owner) {
    this.owner = owner;
  }

  /** Call before the task lets go of its parent. With no open parent, waits a grace period. */
  static void watch(TaskFuture<?> task, Throwable error) {
    if (task.isSeen()) {
      return;
    }
    Failure failure = new Failure(task, error);
    Scope parent = task.workScope().parent();
    Runnable unseen =
        parent == null
            ? null
            : parent.<@Nullable Runnable>withDetails(
                details -> details.unseenFailures(() -> new UnseenFailures(parent)));
    if (unseen == null || !((UnseenFailures) unseen).keep(failure)) {
      ScopeRuntime runtime = task.workScope().runtime();
      runtime.runAfter(runtime.settings().gracePeriod(), Lane.CALLBACK, () -> log(failure));
    }
  }

  /**
   * Logs background work that an inherited deadline has stopped, after its parent had succeeded.
   */
  static void logIfLost(TaskFuture<?> task) {
    Scope scope = task.workScope();
    Scope parent = scope.parent();
    Stop stop = Objects.requireNonNull(scope.stop());
    if (parent != null
        && stop.origin() != scope
        && stop.verdict() == Verdict.TIMED_OUT
        && parent.verdict() == Verdict.SUCCESS
        && !task.isSeen()) {
      Supplier<String> message =
          () ->
              Lineage.describe(scope)
                  + " was stopped by its parent's deadline, after the parent had succeeded, and"
                  + " nobody waited for it. For work that may outlast its parent, use detached()";
      scope
          .runtime()
          .run(Lane.CALLBACK, () -> scope.runtime().log().write(Level.WARNING, message, null));
    }
  }

  /** A task that was counted here has been asked for its answer after all. */
  synchronized void forget(TaskFuture<?> task) {
    if (task.unseenIn() == this) {
      task.countIn(null);
      count--;
      first.removeIf(failure -> failure.task == task);
    }
  }

  @Override
  public void run() {
    List<Failure> failures;
    int more;
    synchronized (this) {
      logged = true;
      failures = List.copyOf(first);
      first.clear();
      more = count - failures.size();
    }
    failures.forEach(UnseenFailures::log);
    if (more > 0) {
      String message = more + " more tasks failed that nobody waited for, in ";
      owner.runtime().log().write(Level.WARNING, () -> message + Lineage.describe(owner), null);
    }
  }

  private synchronized boolean keep(Failure failure) {
    if (!logged) {
      failure.task.countIn(this);
      count++;
      if (first.size() < KEPT) {
        first.add(failure);
      }
    }
    return !logged;
  }

  private static void log(Failure failure) {
    Scope scope = failure.task.workScope();
    if (!failure.task.isSeen()) {
      Supplier<String> message =
          () -> Lineage.describe(scope) + " failed, and nobody waited for it";
      scope.runtime().log().write(Level.WARNING, message, failure.error);
    }
  }
}
