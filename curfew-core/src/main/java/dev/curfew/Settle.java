package dev.curfew;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Waits for every input, or until the enclosing scope's reserve, and keeps each outcome. */
final class Settle<T extends @Nullable Object> extends Join<T, List<Outcome<T>>> {
  private static final Curfew CURFEW = Curfew.forJoin("settle");

  private final Alarm giveUp =
      new Alarm(scope.wheel) {
        @Override
        void onDue(long now) {
          Scope waiting = scope.parent;
          if (waiting != null && !waiting.committed) {
            wheel.deliver(() -> interrupt(Stop.gaveUp(waiting)));
          }
        }
      };

  private Settle(List<? extends CompletionStage<? extends T>> stages) {
    super(CURFEW, stages);
  }

  static <T extends @Nullable Object> Task<List<Outcome<T>>> of(
      List<? extends CompletionStage<? extends T>> stages) {
    Settle<T> settle = new Settle<>(stages);
    Scope waiting = settle.scope.parent;
    if (waiting != null) {
      long latest = waiting.openedAt;
      for (CompletionStage<? extends T> input : settle.inputs) {
        latest = Math.max(latest, Reserve.startOf(input, waiting));
      }
      settle.giveUp.set(Reserve.giveUpAt(waiting, latest));
    }
    return settle.start();
  }

  /** Whether a scope is that of a settle which keeps the reserve of {@code waiting}. */
  static boolean givesUpFor(Scope scope, Scope waiting) {
    return scope.curfew == CURFEW && scope.parent == waiting;
  }

  @Override
  boolean isDecided() {
    return arrived == inputs.size();
  }

  @Override
  int successesUsed() {
    return successes;
  }

  @Override
  boolean spares(CompletionStage<?> input) {
    return input instanceof Task<?> task && !Lineage.belongsTo(task.scope, scope.parent);
  }

  @Override
  void onConclusion() {
    giveUp.unset();
  }

  @Override
  Outcome<List<Outcome<T>>> answer(Stop stop) {
    List<Outcome<T>> result = new ArrayList<>(inputs.size());
    for (int i = 0; i < inputs.size(); i++) {
      Outcome<T> outcome = outcomes.get(i);
      result.add(outcome != null ? outcome : givenUp(inputs.get(i), stop));
    }
    return new Outcome.Success<>(Collections.unmodifiableList(result));
  }

  /** Only a task that the stop has reached can be known not to have started. */
  private Outcome<T> givenUp(CompletionStage<?> input, Stop stop) {
    Scope work = input instanceof Task<?> task ? task.scope : scope;
    boolean derived = input instanceof Task<?> task && task.derived;
    boolean started = derived || work.stop == null || work.started();
    return new Outcome.TimedOut<>(new DeadlineExceededException(stop, work, started, null));
  }
}
