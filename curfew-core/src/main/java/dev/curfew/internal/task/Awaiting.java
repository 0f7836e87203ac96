package dev.curfew.internal.task;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.Outcome;
import dev.curfew.Verdict;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Lineage;
import dev.curfew.internal.scope.Reserve;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.Wait;
import org.jspecify.annotations.Nullable;

/** The wait in {@code await} and {@code awaitOutcome}. */
final class Awaiting {
  private Awaiting() {}

  static <T extends @Nullable Object> Outcome<T> outcome(TaskFuture<T> task, boolean keepReserve) {
    Scope current = Frame.currentScope();
    task.markSeen();
    if (task.isDone()) {
      CleanUp.throwIfRefused(current);
      return task.outcomeNow();
    }
    // A settle gives up by itself at the same moment, and its partial results are the point.
    // Clean-up has no deadline to keep a reserve before.
    if (current == null
        || !keepReserve
        || (task.keepsReserve() && task.workScope().parent() == current)
        || current.stop() != null) {
      await(task, current, NEVER);
      return task.outcomeNow();
    }
    long giveUpAt = Reserve.giveUpAt(current, Stages.startOf(task, current));
    return await(task, current, giveUpAt) ? task.outcomeNow() : giveUp(task, current);
  }

  private static <T extends @Nullable Object> Outcome<T> giveUp(TaskFuture<T> task, Scope current) {
    Stop stop = Stop.gaveUp(current);
    Scope work = task.workScope();
    boolean own = !task.isShared() && Lineage.belongsTo(work, current);
    // Another thread answers, since this one has no time for the task's callbacks.
    if (own && task.isHead()) {
      work.stopUnanswered(stop, false);
    } else if (own) {
      current.retain();
      current.runtime().run(Lane.CALLBACK, () -> current.releaseAfter(() -> task.abandon(stop)));
    }
    // A task with a verdict is about to be answered, and its value must not be lost.
    boolean answerIsComing = task.isHead() ? work.verdict() != Verdict.PENDING : own;
    if (!answerIsComing && !task.isDone()) {
      return new Outcome.TimedOut<>(stop.toTimeout(work, true, null));
    }
    await(task, current, NEVER);
    return task.outcomeNow();
  }

  private static boolean await(TaskFuture<?> task, @Nullable Scope current, long until) {
    Waiters waiters = task.waiters();
    Thread thread = Thread.currentThread();
    task.want();
    waiters.add(thread);
    try {
      return Wait.until(current, task::isDone, current == null ? null : current.runtime(), until);
    } finally {
      waiters.remove(thread);
      task.giveUp();
      task.markSeen();
    }
  }
}
