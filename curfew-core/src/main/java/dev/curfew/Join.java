package dev.curfew;

import dev.curfew.Scope.Decision;
import dev.curfew.Scope.Style;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What the combinators share: collects the inputs' outcomes, and once they decide the matter, stops
 * the rest, answers, and disposes of what the answer leaves out.
 *
 * <p>A join has a scope of its own, a child of the current one, which ends when its inputs have.
 * Whoever moves it out of WAITING concludes it.
 */
abstract class Join<T extends @Nullable Object, R extends @Nullable Object> extends Member {
  private enum State {
    /** Nothing is decided yet, so that all the inputs that have failed already are counted. */
    ATTACHING,
    WAITING,
    /** The outcomes are fixed. */
    SEALED
  }

  final List<CompletionStage<? extends T>> inputs;
  final Scope scope;
  private final Task<R> task;
  private final SpinLock lock = new SpinLock();

  // Guarded by lock until sealed.
  final List<@Nullable Outcome<T>> outcomes;
  int arrived;
  int successes;

  /** The indexes of the inputs, in the order in which they were answered. */
  final int[] arrivals;

  private State state = State.ATTACHING;
  private @Nullable Stop interruption;

  Join(Curfew curfew, List<? extends CompletionStage<? extends T>> stages) {
    inputs = new ArrayList<>(Require.present(stages, "tasks"));
    Scope enclosing = Frame.currentScope();
    CurfewRuntime runtime = enclosing == null ? null : enclosing.runtime();
    for (CompletionStage<? extends T> input : inputs) {
      if (Require.present(input, "one of the tasks") instanceof Task<?> first && runtime == null) {
        runtime = first.scope.runtime();
      }
    }
    runtime = runtime == null ? CurfewRuntime.global() : runtime;
    scope = Scope.create(curfew, enclosing, Style.TASK, runtime, runtime.now());
    task = new Task<>(scope, false);
    outcomes = new ArrayList<>(Collections.nCopies(inputs.size(), null));
    arrivals = new int[inputs.size()];
  }

  /** Whether the outcomes so far settle the answer. Called with the lock held. */
  abstract boolean isDecided();

  /** The answer, from the sealed outcomes and the stop that unfinished inputs were given. */
  abstract Outcome<R> answer(Stop stop);

  /** How many successes, in order of arrival, a successful answer hands over. */
  abstract int successesUsed();

  /** Whether a successful answer holds those values, so that dropping it drops them. */
  boolean answerHoldsValues() {
    return true;
  }

  /** Whether an input is somebody else's: neither stopped, waited for nor disposed of. */
  boolean spares(CompletionStage<?> input) {
    return false;
  }

  /** Called once, when the join stops waiting. */
  void onConclusion() {}

  final Task<R> start() {
    if (!scope.open(this, true, task)) {
      task.answerWithStop();
      interrupt(scope.stop);
    }
    for (int i = 0; i < inputs.size(); i++) {
      int index = i;
      Stages.<T>listen(inputs.get(i), (value, error) -> arrive(index, value, error));
    }
    change(() -> state = State.WAITING);
    return task;
  }

  @Override
  final void onStop(Stop stop) {
    scope.wheel.deliver(() -> interrupt(stop));
  }

  /** Stops waiting, although the outcomes have not decided anything. */
  final void interrupt(@Nullable Stop stop) {
    change(() -> interruption = interruption == null ? stop : interruption);
  }

  private boolean arrive(int index, T value, @Nullable Throwable error) {
    if (state == State.SEALED) { // a stale read only costs the classifying of a loser's error
      return false;
    }
    Outcome<T> outcome = Outcome.of(value, error);
    change(
        () -> {
          outcomes.set(index, outcome);
          arrivals[arrived++] = index;
          successes += outcome.isSuccess() ? 1 : 0;
        });
    return true;
  }

  /** Makes a change unless sealed, and concludes if that settles it. */
  private void change(Runnable change) {
    boolean concludes =
        lock.locked(
            () -> {
              if (state == State.SEALED) {
                return false;
              }
              change.run();
              if (state == State.WAITING && (interruption != null || isDecided())) {
                state = State.SEALED;
              }
              return state == State.SEALED;
            });
    if (concludes) {
      Nesting.run(scope, this::conclude);
    }
  }

  private void conclude() {
    onConclusion();
    Stop stop = interruption != null ? interruption : Stop.cancel(scope, "it is no longer needed");
    List<Runnable> steps = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      CompletionStage<? extends T> input = inputs.get(i);
      if (!spares(input)) {
        if (outcomes.get(i) == null) {
          stopInput(input, stop, steps);
        }
        if (input instanceof Task<?> own) {
          Stages.awaitEnd(own.scope, scope);
        }
      }
    }
    Outcome<R> answer = scope.stop == null ? answer(stop) : null;
    Leftovers leftovers = new Leftovers(scope, stop);
    // Keeps the scope open across the decision, which might otherwise end it.
    scope.retain();
    boolean won = answer != null && scope.decide(this, Verdict.of(answer)) != Decision.LOST;
    scope.release(this);
    sortOut(won ? answer : null, leftovers);
    leftovers.addSteps(steps);
    steps.add(won ? () -> give(Objects.requireNonNull(answer)) : scope::release);
    Steps.run(scope, steps);
  }

  /** A task is stopped at once. Whatever can run a callback is left as a step. */
  private void stopInput(CompletionStage<?> input, Stop stop, List<Runnable> steps) {
    if (input instanceof Task<?> own && !own.derived) {
      if (own.scope.stopUnanswered(stop, true) != null) {
        steps.add(() -> own.scope.answerStop(own::answerWithStop));
      }
    } else {
      scope.retain();
      steps.add(
          () -> {
            Stages.abandon(input, stop, scope);
            scope.release();
          });
    }
  }

  /** Divides the inputs between the answer, if there is one, and the leftovers. */
  private void sortOut(@Nullable Outcome<R> answer, Leftovers leftovers) {
    Throwable failure = answer == null || answer.isSuccess() ? null : Failures.errorOf(answer);
    int toUse = answer != null && answer.isSuccess() ? successesUsed() : 0;
    List<Result> used = new ArrayList<>(toUse);
    for (int i = 0; i < arrived; i++) {
      CompletionStage<? extends T> input = inputs.get(arrivals[i]);
      Outcome<T> outcome = outcomes.get(arrivals[i]);
      if (spares(input)) {
        continue;
      }
      if (outcome instanceof Outcome.Success<T> success && used.size() < toUse) {
        used.add(leftovers.resultOf(input, success.value()));
      } else if (outcome instanceof Outcome.Success
          || (failure == null && outcome instanceof Outcome.Failed)) {
        leftovers.add(input);
      }
    }
    for (int i = 0; arrived < inputs.size() && i < inputs.size(); i++) {
      if (outcomes.get(i) == null && !spares(inputs.get(i))) {
        leftovers.add(inputs.get(i));
      }
    }
    leftovers.beside(used, failure);
    task.parts = toUse > 0 && answerHoldsValues() ? used : null;
  }

  private void give(Outcome<R> answer) {
    if (answer instanceof Outcome.Success<R> success) {
      Answers.answerSuccess(task, success.value());
    } else {
      Answers.answerFailure(task, Failures.forFuture(answer));
    }
  }
}
