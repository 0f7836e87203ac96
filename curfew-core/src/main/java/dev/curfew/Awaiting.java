package dev.curfew;

import static dev.curfew.Nanos.NEVER;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads in {@code await} or {@code awaitOutcome} on one task. They share one dependent of the
 * future, so that waits which give up leave nothing behind on a task that lives long.
 */
final class Awaiting {
  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();

  static <T extends @Nullable Object> Outcome<T> outcome(Task<T> task, boolean keepReserve) {
    Scope current = Frame.currentScope();
    task.markSeen();
    if (task.isDone() || Spinning.awaitBriefly(task)) {
      Failures.throwIfStopped(current);
      return task.outcomeNow();
    }
    // A settle gives up by itself at the same moment, and its partial results are the point.
    if (current == null || !keepReserve || Settle.givesUpFor(task.scope, current)) {
      await(task, current, NEVER, false);
      return task.outcomeNow();
    }
    long giveUpAt = Reserve.giveUpAt(current, Reserve.startOf(task, current));
    return await(task, current, giveUpAt, false) ? task.outcomeNow() : giveUp(task, current);
  }

  private static <T extends @Nullable Object> Outcome<T> giveUp(Task<T> task, Scope current) {
    Stop stop = Stop.gaveUp(current);
    boolean own = Lineage.belongsTo(task.scope, current);
    // A stop thread answers, since this one has no time for the task's callbacks.
    if (own && task.derived) {
      current.update(() -> current.deliverBeforeEndLocked(() -> task.abandon(stop, current)));
    } else if (own) {
      task.scope.stopUnanswered(stop, false);
    }
    // A task with a verdict is about to be answered, and its value must not be lost.
    boolean answerIsComing =
        task.derived ? own : task.scope.locked(() -> task.scope.verdict != null);
    if (!answerIsComing && !task.isDone()) {
      return new Outcome.TimedOut<>(new DeadlineExceededException(stop, task.scope, true, null));
    }
    // A future runs its dependents in no fixed order, so ours may be behind one that blocks.
    await(task, current, NEVER, true);
    return task.outcomeNow();
  }

  void wakeAll() {
    threads.forEach(LockSupport::unpark);
  }

  private static boolean await(Task<?> task, @Nullable Scope current, long until, boolean polls) {
    Queue<Thread> threads = task.awaiting().threads;
    Thread thread = Thread.currentThread();
    threads.add(thread);
    try {
      return Wait.until(current, task::isDone, until, polls);
    } finally {
      threads.remove(thread);
      task.markSeen();
    }
  }
}
