package dev.curfew.internal.task;

import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import dev.curfew.Registration;
import dev.curfew.Verdict;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.failure.Refusal;
import dev.curfew.internal.scope.Ending;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Scope.Decision;
import dev.curfew.internal.scope.StopTarget;
import dev.curfew.internal.thread.Disposal;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.ScopeEntry;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Takes a task from its scope's decision to its answer, in the same way for every kind of work. */
public final class Answers {
  private Answers() {}

  /** Opens a task's scope. Returns false, with the task answered, if the work must not start. */
  public static boolean open(TaskFuture<?> task, StopTarget work, boolean starts) {
    try {
      if (task.workScope().open(work, starts, () -> onStop(task))) {
        return true;
      }
      if (task.workScope().settings().passive()) {
        task.answerWithStop();
      } else {
        answerStop(task, task::answerWithStop);
      }
    } catch (Refusal refusal) {
      refuse(task, work, refusal);
    }
    return false;
  }

  /** Answers a stopped scope's task. Work that never started is released on its behalf. */
  static void answerStop(TaskFuture<?> task, Runnable answer) {
    if (task.workScope().started()) {
      answer.run();
    } else {
      Ending.releaseAndAnswer(task.workScope(), null, answer);
    }
  }

  /** Answers work that has not started. If a stop came first, that ends the scope instead. */
  static void refuse(TaskFuture<?> task, StopTarget work, Refusal refusal) {
    if (task.workScope().decide(work, Verdict.REJECTED) != Decision.LOST) {
      answerFailure(task, refusal);
    }
  }

  /** The work returned a value. If {@code work} is a frame, it is popped. */
  static <T extends @Nullable Object> void succeed(TaskFuture<T> task, StopTarget work, T value) {
    Scope scope = task.workScope();
    Registration parent = holdParent(task);
    Decision decision = decide(task, work, Verdict.SUCCESS);
    if (decision == Decision.LOST) {
      new Result(scope, value, task.parts()).discard(Result.identitySet());
      task.madeOf(null);
      scope.release();
    } else if (decision == Decision.ENDED) {
      task.answer(value);
    } else {
      answerSuccess(task, value);
    }
    parent.close();
  }

  public static <T extends @Nullable Object> void answerSuccess(TaskFuture<T> task, T value) {
    Ending.releaseAndAnswer(task.workScope(), null, () -> task.answer(value));
  }

  static void failInFrame(TaskFuture<?> task, Frame frame, Throwable error) {
    Outcome<?> outcome =
        Failures.unwrap(error) instanceof DeadlineExceededException timeout
            ? new Outcome.TimedOut<>(Errors.leaving(task.workScope(), timeout))
            : Failures.ofWork(error);
    if (fail(task, frame, error, outcome) && error instanceof InterruptedException) {
      Thread.currentThread().interrupt(); // it came from elsewhere, such as shutdownNow()
    }
  }

  /**
   * The work threw. If {@code work} is a frame, it is popped. Returns whether that is the outcome.
   *
   * @param outcome how the error is classified
   */
  static boolean fail(TaskFuture<?> task, StopTarget work, Throwable error, Outcome<?> outcome) {
    Registration parent = holdParent(task);
    if (decide(task, work, Verdict.of(outcome)) == Decision.LOST) {
      Disposal.lateResult(task.workScope(), null, error);
      task.workScope().release();
      parent.close();
      return false;
    }
    Throwable answer = Failures.forFuture(outcome);
    // As with supplyAsync, what was thrown is wrapped; as with a relay, what was passed on is not.
    boolean wrap =
        (work instanceof Frame || error instanceof CompletionException)
            && outcome instanceof Outcome.Failed
            && !(answer instanceof CompletionException);
    answerFailure(task, wrap ? new CompletionException(answer) : answer);
    parent.close();
    return true;
  }

  public static void answerFailure(TaskFuture<?> task, Throwable error) {
    Verdict verdict = task.workScope().verdict();
    if (verdict == Verdict.FAILED || verdict == Verdict.REJECTED) {
      UnseenFailures.watch(task, Failures.unwrap(error));
    }
    Ending.releaseAndAnswer(task.workScope(), error, () -> task.answerExceptionally(error));
  }

  /** A stop has become the outcome. This may be the timer's thread, so it only picks another. */
  private static void onStop(TaskFuture<?> task) {
    Scope scope = task.workScope();
    task.expectStopAsAnswer();
    UnseenFailures.logIfLost(task);
    Registration parent = holdParent(task);
    boolean quick = scope.started() && !task.hasCallbacks();
    scope
        .runtime()
        .run(
            quick ? Lane.ANSWER : Lane.CALLBACK,
            () -> {
              answerStop(task, task::answerWithStop);
              parent.close();
            });
  }

  /**
   * Otherwise the parent could end, and give its permit back, before its stages' functions begin.
   */
  private static Registration holdParent(TaskFuture<?> task) {
    return ScopeEntry.hold(task.hasStagesOfItsParent() ? task.workScope().parent() : null);
  }

  private static Decision decide(TaskFuture<?> task, StopTarget work, Verdict verdict) {
    Decision decision = task.workScope().decide(work, verdict);
    if (work instanceof Frame frame) {
      frame.pop();
    }
    return decision;
  }
}
