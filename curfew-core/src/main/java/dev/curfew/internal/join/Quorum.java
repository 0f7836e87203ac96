package dev.curfew.internal.join;

import dev.curfew.Outcome;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.task.TaskFuture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Waits for a number of successes: the join behind all, any, race and quorum. */
public final class Quorum<T extends @Nullable Object, R extends @Nullable Object>
    extends Join<T, R> {
  /** Which inputs count, and in which order their values come. */
  public enum Kind {
    /** Every input, in input order. */
    ALL("all"),
    /** The same, but the caller reads the values from the inputs. */
    ALL_OF("all"),
    /** The first answer, even a failure. */
    RACE("race"),
    ANY("any"),
    QUORUM("quorum");

    private final String scopeName;

    Kind(String scopeName) {
      this.scopeName = scopeName;
    }

    public String scopeName() {
      return scopeName;
    }
  }

  private final Kind kind;
  private final int needed;
  private final Function<List<T>, R> shape;

  /** {@code needed} is ignored for ALL and ALL_OF. */
  public Quorum(
      TaskFuture<R> task,
      Kind kind,
      int needed,
      List<CompletionStage<? extends T>> stages,
      Function<List<T>, R> shape) {
    super(task, stages);
    this.kind = kind;
    this.needed = kind == Kind.ALL || kind == Kind.ALL_OF ? inputs.size() : needed;
    this.shape = shape;
  }

  @Override
  boolean isDecided() {
    return kind == Kind.RACE
        ? arrived > 0
        : successes >= needed || arrived - successes > inputs.size() - needed;
  }

  @Override
  int successesUsed() {
    return needed;
  }

  @Override
  boolean answerHoldsValues() {
    return kind != Kind.ALL_OF;
  }

  @Override
  Outcome<R> answer(Stop stop) {
    if (kind == Kind.RACE ? !outcomeAt(0).isSuccess() : successes < needed) {
      return failure();
    }
    List<T> values = new ArrayList<>(needed);
    for (int i = 0; values.size() < needed; i++) {
      if ((kind == Kind.ALL ? outcomes.get(i) : outcomeAt(i)) instanceof Outcome.Success<T> ok) {
        values.add(ok.value());
      }
    }
    return new Outcome.Success<>(shape.apply(Collections.unmodifiableList(values)));
  }

  /** The first failure, with the others suppressed. */
  private Outcome<R> failure() {
    Outcome<R> first = null;
    Set<Throwable> attached = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < arrived; i++) {
      Outcome<T> outcome = outcomeAt(i);
      if (outcome.isSuccess()) {
        continue;
      }
      Throwable error = Failures.errorOf(outcome);
      if (first == null) {
        first =
            outcome instanceof Outcome.Cancelled ? Outcome.of(null, error) : Failures.ofWork(error);
        if (!Failures.hasRoom(Failures.errorOf(first))) {
          break;
        }
        Collections.addAll(attached, Failures.errorOf(first).getSuppressed());
      } else if (attached.add(error)) {
        Failures.attach(Failures.errorOf(first), error);
      }
    }

    return Objects.requireNonNull(first);
  }

  private Outcome<T> outcomeAt(int arrival) {
    return Objects.requireNonNull(outcomes.get(arrivals[arrival]));
  }
}
