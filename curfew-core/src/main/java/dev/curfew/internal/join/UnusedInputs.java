package dev.curfew.internal.join;

import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.task.Nesting;
import dev.curfew.internal.task.Result;
import dev.curfew.internal.task.Stages;
import dev.curfew.internal.thread.Disposal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of a {@link Join} that its answer does not account for: successes that it drops,
 * failures that it does not carry, and whatever is still to come. Its scope stays open until each
 * task among them has been disposed of.
 */
final class UnusedInputs {
  /**
   * The futures that some join is watching. One that is shared must not gather a watcher from each.
   */
  private static final Set<CompletionStage<?>> WATCHED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final Scope scope;
  private final Stop stop;
  private final List<CompletionStage<?>> inputs = new ArrayList<>();
  private final List<CompletionStage<?>> foreign = new ArrayList<>(0);

  /** Values that were handed over or discarded, since two inputs can have the same one. */
  private final Set<@Nullable Object> taken = Result.identitySet();

  private List<Result> used = List.of();
  private @Nullable Throwable failure;
  private boolean usedAreTaken;

  UnusedInputs(Scope scope, Stop stop) {
    this.scope = scope;
    this.stop = stop;
  }

  /** A foreign future's value goes to the discard action of the scope that joined it. */
  Result resultOf(CompletionStage<?> input, @Nullable Object value) {
    return Result.of(input, value, Objects.requireNonNullElse(scope.parent(), scope));
  }

  void add(CompletionStage<?> input) {
    scope.retain();
    inputs.add(input);
  }

  /** An unfinished future of somebody else's. The scope does not wait for it. */
  void addForeign(CompletionStage<?> input) {
    foreign.add(input);
  }

  /** What the answer has: values, which are never discarded, or a failure, to attach others to. */
  void beside(List<Result> used, @Nullable Throwable failure) {
    this.used = used;
    this.failure = failure != null && Failures.hasRoom(failure) ? failure : null;
  }

  void addSteps(List<Runnable> steps) {
    for (CompletionStage<?> input : inputs) {
      BiConsumer<@Nullable Object, @Nullable Throwable> listener =
          (value, error) -> {
            dispose(resultOf(input, value), error);
            Nesting.run(scope, scope::release);
          };
      steps.add(() -> Stages.<@Nullable Object>listen(input, listener));
    }
    // Others may have the same future, so its value is closed only if it says it has one receiver.
    foreign.forEach(input -> steps.add(() -> watch(input)));
    inputs.clear();
    foreign.clear();
  }

  private void watch(CompletionStage<?> input) {
    if (WATCHED.add(input)) {
      input.whenComplete((value, error) -> dispose(new Result(scope, value, null), error));
    }
  }

  private void dispose(Result result, @Nullable Throwable error) {
    if (error == null) {
      takeUsed();
      result.discard(taken);
    } else if (!stop.explains(error)
        && !(Failures.unwrap(error) instanceof CancellationException)) {
      if (failure != null) {
        Failures.attach(failure, Failures.unwrap(error));
      } else {
        Disposal.lateError(scope, Failures.unwrap(error));
      }
    }
  }

  private synchronized void takeUsed() {
    if (!usedAreTaken) {
      usedAreTaken = true;
      new Result(scope, null, used).forEachLeaf(leaf -> taken.add(leaf.value()));
    }
  }
}
