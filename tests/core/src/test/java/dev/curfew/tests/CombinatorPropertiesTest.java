package dev.curfew.tests;

import static dev.curfew.Verdict.CANCELLED;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.Tasks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The combinators against a model that takes the answers one at a time. */
class CombinatorPropertiesTest {
  enum Kind {
    ALL,
    ANY,
    RACE,
    QUORUM,
    SETTLE
  }

  enum Fate {
    SUCCEEDS,
    FAILS,
    HANGS
  }

  /** Inputs are answered in the order of their turns; those of turn 0 before the join is made. */
  record Input(Fate fate, int turn, boolean foreign) {}

  @Provide
  Arbitrary<List<Input>> inputs() {
    return Combinators.combine(
            Arbitraries.of(Fate.SUCCEEDS, Fate.SUCCEEDS, Fate.FAILS, Fate.HANGS),
            Arbitraries.integers().between(0, 4),
            Arbitraries.of(true, false))
        .as(Input::new)
        .list()
        .ofMinSize(1)
        .ofMaxSize(7);
  }

  @Property(seed = "23", tries = 1500)
  void aCombinatorAgreesWithTheModel(
      @ForAll Kind kind, @ForAll("inputs") List<Input> inputs, @ForAll byte quorum) {
    int needed =
        switch (kind) {
          case ANY, RACE -> 1;
          case QUORUM -> 1 + Math.floorMod(quorum, inputs.size());
          case ALL, SETTLE -> inputs.size();
        };
    List<Source> sources = inputs.stream().map(Source::new).toList();
    Model model = new Model(kind, needed, sources, new ArrayList<>());
    List<Source> turns =
        sources.stream()
            .filter(source -> source.input.fate != Fate.HANGS)
            .sorted(Comparator.comparingInt(source -> source.input.turn))
            .toList();

    turns.stream().filter(source -> source.input.turn == 0).forEach(model::answer);
    Task<?> join = join(kind, needed, sources.stream().map(source -> source.stage).toList());
    for (Source source : turns.subList(model.arrived.size(), turns.size())) {
      if (!model.decided()) {
        assertThat(join).isNotDone();
        model.answer(source);
      }
    }
    assertThat(join.cancel(true)).as("still open").isEqualTo(!model.decided());

    List<Source> used = model.used();
    if (!model.decided()) {
      assertThatEnd(join).hasOutcome(CANCELLED);
    } else if (kind == Kind.SETTLE) {
      assertThat(join.await()).isEqualTo(sources.stream().map(Source::outcome).toList());
    } else if (used.isEmpty()) {
      List<Exception> errors =
          model.having(Fate.FAILS).stream().map(source -> source.error).toList();
      assertThatAnswer(join).isFailedWith(errors.get(0));
      assertThat(errors.get(0).getSuppressed())
          .containsExactlyElementsOf(errors.subList(1, errors.size()));
    } else {
      List<Lease> values = used.stream().map(source -> source.value).toList();
      assertThat(join.await())
          .isEqualTo(kind == Kind.ANY || kind == Kind.RACE ? values.get(0) : values);
    }

    assertThatEnd(join).isNotNull();
    for (Source source : sources) {
      boolean dropped = model.having(Fate.SUCCEEDS).contains(source) && !used.contains(source);
      assertThat(source.future.isCancelled())
          .as("cancelled")
          .isEqualTo(!model.arrived.contains(source) && !source.input.foreign);
      assertThat(source.value.closes()).as("discards").isEqualTo(dropped ? 1 : 0);
    }
  }

  private static Task<?> join(Kind kind, int needed, List<CompletableFuture<Lease>> stages) {
    return switch (kind) {
      case ALL -> Tasks.all(stages);
      case ANY -> Tasks.any(stages);
      case RACE -> Tasks.race(stages);
      case QUORUM -> Tasks.quorum(needed, stages);
      case SETTLE -> Tasks.settle(stages);
    };
  }

  private static final class Source {
    final Input input;
    final Lease value = new Lease();
    final Exception error = new IOException();
    final CompletableFuture<Lease> future = new CompletableFuture<>();
    final CompletableFuture<Lease> stage;

    Source(Input input) {
      this.input = input;
      stage = input.foreign ? future : CoreFixture.PART.callAsync(() -> future);
    }

    Outcome<Lease> outcome() {
      return input.fate == Fate.SUCCEEDS
          ? new Outcome.Success<>(value)
          : new Outcome.Failed<>(error);
    }
  }

  private record Model(Kind kind, int needed, List<Source> sources, List<Source> arrived) {
    void answer(Source source) {
      arrived.add(source);
      if (source.input.fate == Fate.SUCCEEDS) {
        source.future.complete(source.value);
      } else {
        source.future.completeExceptionally(source.error);
      }
    }

    List<Source> having(Fate fate) {
      return arrived.stream().filter(source -> source.input.fate == fate).toList();
    }

    boolean decided() {
      return switch (kind) {
        case RACE -> !arrived.isEmpty();
        case SETTLE -> arrived.size() == sources.size();
        default ->
            having(Fate.SUCCEEDS).size() >= needed
                || sources.size() - having(Fate.FAILS).size() < needed;
      };
    }

    /** The inputs whose values the caller gets, in the order in which it gets them. */
    List<Source> used() {
      List<Source> successes = having(Fate.SUCCEEDS);
      if (kind == Kind.SETTLE) {
        return decided() ? successes : List.of();
      }
      if (successes.size() < needed || (kind == Kind.RACE && successes.get(0) != arrived.get(0))) {
        return List.of();
      }
      return kind == Kind.ALL ? sources : successes.subList(0, needed);
    }
  }
}
