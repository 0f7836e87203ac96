package dev.curfew.internal.join;

import dev.curfew.Outcome;
import dev.curfew.Registration;
import dev.curfew.Verdict;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.base.SpinLock;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Lineage;
import dev.curfew.internal.scope.OrderedSteps;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Scope.Decision;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.ScopeSettings;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.scope.StopTarget;
import dev.curfew.internal.task.Answers;
import dev.curfew.internal.task.Nesting;
import dev.curfew.internal.task.Result;
import dev.curfew.internal.task.Stages;
import dev.curfew.internal.task.TaskFuture;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Frame;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the combinators share: collects the inputs' outcomes, and once they decide the matter, stops
 * the rest, answers, and disposes of what the answer leaves out.
 *
 * <p>A join has a scope of its own, a child of the current one, which ends when its inputs have.
 * Whoever moves it out of WAITING concludes it.
 */
public abstract class Join<T extends @Nullable Object, R extends @Nullable Object>
    extends StopTarget {
  private enum State {
    /** Nothing is decided yet, so that all the inputs that have failed already are counted. */
    ATTACHING,
    WAITING,
    /** The outcomes are fixed. */
    SEALED
  }

  final List<CompletionStage<? extends T>> inputs;
  final Scope scope;
  private final TaskFuture<R> task;

  /** Null until the input is listened to. Written before the state leaves ATTACHING. */
  private final Registration[] listening;

  private final SpinLock lock = new SpinLock();

  // Guarded by lock until sealed.
  final List<@Nullable Outcome<T>> outcomes;
  int arrived;
  int successes;

  /** The indexes of the inputs, in the order in which they were answered. */
  final int[] arrivals;

  private State state = State.ATTACHING;
  private @Nullable Stop interruption;

  /** The list must be the caller's own copy. */
  Join(TaskFuture<R> task, List<CompletionStage<? extends T>> inputs) {
    this.task = task;
    this.inputs = inputs;
    scope = Objects.requireNonNull(Stages.scopeOf(task));
    listening = new Registration[inputs.size()];
    outcomes = new ArrayList<>(Collections.nCopies(inputs.size(), null));
    arrivals = new int[inputs.size()];
  }

  /** A scope for a combinator, on the runtime of the current scope, or else of the first task. */
  public static Scope newScope(
      String name, List<? extends CompletionStage<?>> inputs, Supplier<ScopeRuntime> global) {
    Scope enclosing = Frame.currentScope();
    Scope model = enclosing;
    for (CompletionStage<?> input : inputs) {
      Require.present(input, "one of the tasks");
      model = model == null ? Stages.scopeOf(input) : model;
    }
    ScopeRuntime runtime = model == null ? global.get() : model.runtime();
    return CleanUp.newScope(
        ScopeSettings.named(name, true), enclosing, Style.TASK, runtime, runtime.now());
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
    Scope work = Stages.scopeOf(input);
    return Stages.isProtected(input) || (work != null && Lineage.belongsTo(scope, work));
  }

  /** Called once, when the join stops waiting. */
  void onConclusion() {}

  public void start() {
    if (!Answers.open(task, this, true)) {
      interrupt(scope.stop());
    }
    for (int i = 0; i < inputs.size(); i++) {
      int index = i;
      listening[i] = Stages.<T>listen(inputs.get(i), (value, error) -> arrive(index, value, error));
    }
    change(() -> state = State.WAITING);
  }

  @Override
  protected final void onStop(Handover handover) {
    handover.run(Lane.CALLBACK, () -> interrupt(scope.stop()));
  }

  /** Stops waiting, although the outcomes have not decided anything. */
  final void interrupt(@Nullable Stop stop) {
    change(() -> interruption = interruption == null ? stop : interruption);
  }

  private void arrive(int index, T value, @Nullable Throwable error) {
    if (state == State.SEALED) { // a stale read only costs the classifying of a loser's error
      return;
    }
    Outcome<T> outcome = Outcome.of(value, error);
    change(
        () -> {
          outcomes.set(index, outcome);
          arrivals[arrived++] = index;
          successes += outcome.isSuccess() ? 1 : 0;
        });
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
    UnusedInputs unused = new UnusedInputs(scope, stop);
    for (int i = 0; i < inputs.size(); i++) {
      CompletionStage<? extends T> input = inputs.get(i);
      if (outcomes.get(i) == null) {
        listening[i].close();
        letGo(input, stop, steps, unused);
      } else if (input instanceof TaskFuture<?> own && !Stages.isProtected(own)) {
        Stages.coverEnd(own, scope);
      }
    }
    Outcome<R> answer = scope.stop() == null ? answer(stop) : null;
    // Keeps the scope open across the decision, which might otherwise end it.
    scope.retain();
    boolean won = answer != null && scope.decide(this, Verdict.of(answer)) != Decision.LOST;
    scope.release(this);
    sortOut(won ? answer : null, unused);
    unused.addSteps(steps);
    steps.add(won ? () -> give(Objects.requireNonNull(answer)) : scope::release);
    OrderedSteps.run(scope.runtime(), steps);
  }

  /**
   * Stops an unfinished input, if it is the work of the scope around this join or nobody else wants
   * it. Whatever can run a callback is left as a step.
   */
  private void letGo(
      CompletionStage<?> input, Stop stop, List<Runnable> steps, UnusedInputs unused) {
    if (!(input instanceof TaskFuture<?> other)) {
      Stages.leftRunning(scope);
      unused.addForeign(input);
    } else if (!spares(other) && (isOwn(other) || !Stages.isWanted(other))) {
      Runnable rest = Stages.stop(other, stop);
      scope.retain();
      steps.add(
          () -> {
            rest.run();
            Stages.coverEnd(other, scope);
            scope.release();
          });
      unused.add(other);
    }
  }

  final boolean isOwn(CompletionStage<?> input) {
    Scope work = Stages.scopeOf(input);
    return work != null && Lineage.belongsTo(work, scope.parent());
  }

  /** Divides the inputs between the answer, if there is one, and the unused. */
  private void sortOut(@Nullable Outcome<R> answer, UnusedInputs unused) {
    Throwable failure = answer == null || answer.isSuccess() ? null : Failures.errorOf(answer);
    int toUse = answer != null && answer.isSuccess() ? successesUsed() : 0;
    List<Result> used = new ArrayList<>(toUse);
    for (int i = 0; i < arrived; i++) {
      CompletionStage<? extends T> input = inputs.get(arrivals[i]);
      Outcome<T> outcome = outcomes.get(arrivals[i]);
      if (outcome instanceof Outcome.Success<T> success && used.size() < toUse) {
        // A spared value has no parts, so that nothing of it is ever discarded.
        used.add(
            spares(input)
                ? new Result(scope, success.value(), List.of())
                : unused.resultOf(input, success.value()));
      } else if (!spares(input)
          && (outcome instanceof Outcome.Success
              || (failure == null && outcome instanceof Outcome.Failed))) {
        unused.add(input);
      }
    }
    unused.beside(used, failure);
    Stages.madeOf(task, toUse > 0 && answerHoldsValues() ? used : null);
  }

  private void give(Outcome<R> answer) {
    if (answer instanceof Outcome.Success<R> success) {
      Answers.answerSuccess(task, success.value());
    } else {
      Answers.answerFailure(task, Failures.forFuture(answer));
    }
  }
}
