package dev.curfew.internal.join;

import dev.curfew.Outcome;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Reserve;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.task.Stages;
import dev.curfew.internal.task.TaskFuture;
import dev.curfew.internal.timer.Alarm;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Waits for every input, or until the enclosing scope's reserve, and keeps each outcome. */
public final class Settle<T extends @Nullable Object> extends Join<T, List<Outcome<T>>> {
  private @Nullable Alarm giveUp;

  public Settle(TaskFuture<List<Outcome<T>>> task, List<CompletionStage<? extends T>> stages) {
    super(task, stages);
    Stages.keepReserve(task);
  }

  @Override
  public void start() {
    Scope waiting = scope.parent();
    if (waiting != null && !scope.isIndependent()) {
      long latest = waiting.openedAt();
      for (CompletionStage<? extends T> input : inputs) {
        latest = Math.max(latest, Stages.startOf(input, waiting));
      }
      long time = Reserve.giveUpAt(waiting, latest);
      giveUp = scope.runtime().runAt(time, Lane.CALLBACK, () -> giveUp(waiting));
    }
    super.start();
  }

  private void giveUp(Scope waiting) {
    if (!waiting.isPastPointOfNoReturn()) {
      interrupt(Stop.gaveUp(waiting));
    }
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
    return input instanceof TaskFuture && (super.spares(input) || !isOwn(input));
  }

  @Override
  void onConclusion() {
    if (giveUp != null) {
      giveUp.unset();
    }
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
    Scope work = Objects.requireNonNullElse(Stages.scopeOf(input), scope);
    boolean started = !Stages.isHead(input) || work.stop() == null || work.started();
    return new Outcome.TimedOut<>(stop.toTimeout(work, started, null));
  }
}
