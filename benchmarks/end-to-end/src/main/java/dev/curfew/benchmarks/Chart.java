package dev.curfew.benchmarks;

import dev.curfew.benchmarks.service.Variant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Draws the faults' scores as SVG. It has a background of its own, so it reads on any page. */
final class Chart {
  private static final int WIDTH = 880;
  private static final int MARGIN = 16;
  private static final int FIRST_COLUMN = 250;
  private static final int COLUMN = 155;
  private static final int LONGEST_BAR = 85;
  private static final int ROW = 16;
  private static final int TOP = 56;
  private static final int GAP = 14;

  private record Column(
      String title, String note, ToDoubleFunction<Score> value, Function<Score, String> label) {}

  private static final List<Column> COLUMNS =
      List.of(
          new Column(
              "In-time answers",
              "share of the ideal",
              Score::percent,
              score -> "%.1f%%".formatted(score.percent())),
          new Column(
              "p99",
              "ms",
              score -> score.p99().toMillis(),
              score -> "%,d".formatted(score.p99().toMillis())),
          new Column(
              "Work left running",
              "peak count",
              score -> score.left().highest(),
              score -> Long.toString(score.left().highest())),
          new Column(
              "Time to recover", "ms", score -> score.recovery().toMillis(), Score::recoveryText));

  private final StringBuilder body = new StringBuilder();
  private final List<Score> all;
  private int y = TOP;

  private Chart(List<Score> all) {
    this.all = all;
  }

  static String draw(Map<Scenario, Map<Variant, Score>> faults) {
    Chart chart = new Chart(faults.values().stream().flatMap(s -> s.values().stream()).toList());
    chart.heading();
    faults.forEach(chart::group);
    return """
      <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img">
      <title>The order page in each fault: in-time answers, p99, work left running and recovery</title>
      <style>
      svg { --paper: #fff; --ink: #1f2328; --peer: #8c959f; --curfew: #0969da; --rule: #d0d7de; font: 12px sans-serif }
      @media (prefers-color-scheme: dark) {
        svg { --paper: #0d1117; --ink: #e6edf3; --peer: #6e7681; --curfew: #58a6ff; --rule: #30363d }
      }
      text { fill: var(--ink) } rect { fill: var(--peer) } line { stroke: var(--rule) }
      .paper { fill: var(--paper) } .head, .curfew { font-weight: bold } .curfew * { fill: var(--curfew) }
      </style>
      <rect class="paper" width="%1$d" height="%2$d" rx="6"/>
      %3$s</svg>
      """
        .formatted(WIDTH, chart.y, chart.body);
  }

  private void heading() {
    int x = FIRST_COLUMN;
    for (Column column : COLUMNS) {
      add("<text class='head' x='%d' y='24'>%s</text>", x, column.title);
      add("<text x='%d' y='40' font-size='11'>%s</text>", x, column.note);
      x += COLUMN;
    }
  }

  private void group(Scenario scenario, Map<Variant, Score> scores) {
    int rule = y - GAP / 2;
    add("<line x1='%d' x2='%d' y1='%d' y2='%d'/>", MARGIN, WIDTH - MARGIN, rule, rule);
    add("<text class='head' x='%d' y='%d'>%s</text>", MARGIN, y + 12, scenario.title);
    scores.forEach(this::row);
    y += GAP;
  }

  private void row(Variant variant, Score score) {
    add("<g class='%s'>", variant == Variant.CURFEW ? "curfew" : "peer");
    int x = FIRST_COLUMN;
    add("<text x='%d' y='%d' text-anchor='end'>%s</text>", x - 10, y + 12, variant.title());
    for (Column column : COLUMNS) {
      double most = all.stream().mapToDouble(column.value).reduce(1, Math::max);
      long bar = Math.max(1, Math.round(LONGEST_BAR * column.value.applyAsDouble(score) / most));
      add("<rect x='%d' y='%d' width='%d' height='11'/>", x, y + 2, bar);
      add("<text x='%d' y='%d'>%s</text>", x + bar + 5, y + 12, column.label.apply(score));
      x += COLUMN;
    }
    add("</g>");
    y += ROW;
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
  private void add(String format, Object... values) {
    body.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
