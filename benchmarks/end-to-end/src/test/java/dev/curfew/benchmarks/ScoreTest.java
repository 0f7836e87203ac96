package dev.curfew.benchmarks;

import static dev.curfew.benchmarks.Answer.Kind.DEGRADED;
import static dev.curfew.benchmarks.Answer.Kind.ERROR;
import static dev.curfew.benchmarks.Answer.Kind.NOTHING;
import static dev.curfew.benchmarks.Answer.Kind.WHOLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.benchmarks.Answer.Kind;
import dev.curfew.benchmarks.service.Variant;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScoreTest {
  private static final Duration PERIOD = Duration.ofSeconds(8);
  private static final Duration PROMPT = Duration.ofMillis(60);

  @ParameterizedTest
  @EnumSource
  void aLoadIsTheSameEachTimeAndNoOrderComesTwice(Scenario scenario) {
    List<Visit> load = scenario.load(PERIOD);

    assertThat(load).isEqualTo(scenario.load(PERIOD));
    assertThat(load).extracting(Visit::order).doesNotHaveDuplicates();
  }

  @Test
  void aWholePageCountsOnlyWithinTheBudget() {
    assertThat(score(Scenario.STALLED_HTTP, Duration.ofMillis(800), _ -> WHOLE).good())
        .isEqualTo(800);
    assertThat(score(Scenario.STALLED_HTTP, Duration.ofMillis(801), _ -> WHOLE).good()).isZero();
  }

  @Test
  void aDegradedPageCountsOnlyWhereItsOwnStockStalled() {
    assertThat(score(Scenario.STALLED_HTTP, PROMPT, _ -> DEGRADED).percent()).isBetween(20.0, 30.0);
  }

  @Test
  void pagesThatNobodyCouldServeAreNotInTheIdeal() {
    Function<Visit, Kind> best = visit -> Arrivals.isUnlucky(visit.order()) ? NOTHING : WHOLE;

    assertThat(score(Scenario.SLOW_DATABASE, PROMPT, best).percent()).isEqualTo(100);
    assertThat(score(Scenario.DISCONNECTS, PROMPT, best).percent()).isEqualTo(100);
    assertThat(score(Scenario.OVERLOAD, PROMPT, _ -> ERROR).ideal()).isEqualTo(2000);
  }

  @Test
  void errorsCountOnlyWhileTheLinkIsFrozen() {
    Score score = score(Scenario.FROZEN_LINK, PROMPT, _ -> ERROR);

    assertThat(score.percent()).isBetween(45.0, 55.0);
    assertThat(score.recoveryText()).startsWith("over");
  }

  @Test
  void recoveryEndsWithTheLastFailureAfterTheFault() {
    Duration well = Scenario.OVERLOAD.faultEnd(PERIOD).plusSeconds(1);

    Score score =
        score(Scenario.OVERLOAD, PROMPT, v -> v.due().compareTo(well) < 0 ? ERROR : WHOLE);

    assertThat(score.recovery().toMillis()).isBetween(900L, 1000L);
  }

  @Test
  void aMissedTargetIsCalledMissedAndTheChartShowsTheScore() {
    Score half = score(Scenario.FROZEN_LINK, PROMPT, _ -> ERROR);
    Score all = score(Scenario.FROZEN_LINK, PROMPT, _ -> WHOLE);
    var faults =
        Map.of(Scenario.FROZEN_LINK, Map.of(Variant.CURFEW, half, Variant.HAND_TUNED, all));

    assertThat(new Results(Map.of(), faults).targets())
        .hasSize(2)
        .allMatch(line -> line.startsWith("MISSED"));
    assertThat(Chart.draw(faults)).contains("Frozen link", "%.1f%%".formatted(half.percent()));
  }

  private static Score score(Scenario scenario, Duration latency, Function<Visit, Kind> service) {
    List<Answer> answers =
        scenario.load(PERIOD).stream().map(v -> new Answer(v, service.apply(v), latency)).toList();
    return Score.of(scenario, PERIOD, answers, LeftRunning.NONE);
  }
}
