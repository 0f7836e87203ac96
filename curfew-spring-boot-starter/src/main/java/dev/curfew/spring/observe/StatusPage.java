package dev.curfew.spring.observe;

import dev.curfew.Bulkhead;
import dev.curfew.Straggler;
import dev.curfew.diagnostics.ScopeRow;
import dev.curfew.spring.Coverage.Finding;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The endpoint's page: one document with no script, which fetches nothing. */
final class StatusPage {
  private static final String DOCUMENT =
      """
      <!doctype html>
      <html lang="en"><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <link rel="icon" href="data:,">
      <title>Curfew</title>
      <style>
      :root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif;
        --faint: #8883; --grey: #7b8491; --blue: #3b82c4; --red: #e8590c; }
      body { max-width: 1240px; margin: 0 auto; padding: 8px 24px 32px; overflow-wrap: anywhere; }
      h1 { font-size: 22px; margin-bottom: 0; }
      h1 small, th, time, .axis, .none { color: var(--grey); font-weight: normal; font-size: 13px; }
      h2 { font-size: 16px; margin: 22px 0 6px; }
      h3 { font-size: 14px; margin: 0; }
      table { border-collapse: collapse; width: 100%%; }
      th, td { text-align: left; padding: 3px 14px 3px 0; border-bottom: 1px solid var(--faint); }
      pre { margin: 4px 0 8px 16px; font-size: 12px; white-space: pre-wrap; }
      summary { cursor: pointer; }
      code { font-size: 12px; }
      .tag { background: var(--faint); border-radius: 3px; padding: 0 4px; }
      .bad { color: var(--red); font-weight: 600; }
      .pair { display: grid; grid-template-columns: 3fr 2fr; gap: 0 40px; }
      article { border-top: 1px solid var(--faint); padding: 8px 0; }
      .row { display: grid; grid-template-columns: 5fr 9fr 9fr; gap: 0 18px; align-items: center;
        min-height: 22px; }
      .axis { display: flex; justify-content: space-between; }
      .track { position: relative; height: 12px; background: #8881; }
      .track i { position: absolute; height: 12px; }
      .legend { margin: 0 0 8px; }
      .legend i { display: inline-block; width: 18px; height: 10px; margin: 0 5px 0 14px; }
      .legend i:first-child { margin-left: 0; }
      .queued { background: #b3bac4; }
      .running { background: var(--blue); }
      .ending { background: #3b82c455; }
      .overrun { background: var(--red); }
      .track .running, .track .overrun { min-width: 2px; }
      i.deadline { width: 2px; background: CanvasText; }
      .track .deadline { top: -4px; height: 20px; margin-left: -1px; }
      i.answer { width: 7px; height: 7px; transform: rotate(45deg); background: Canvas;
        border: 1px solid CanvasText; }
      .track .answer { top: 1.5px; height: 7px; margin-left: -4.5px; }
      @media (max-width: 800px) { .pair, .row { grid-template-columns: 1fr; } }
      </style>
      <h1>Curfew <small>%s</small></h1>
      <div class="pair">
      <section><h2>%s in the latest requests</h2>%s</section>
      <section><h2>Bulkheads</h2>%s</section>
      </div>
      <section><h2>Stragglers: %s</h2>%s</section>
      <section><h2>Latest requests with a timeout</h2>%s</section>
      <section><h2>What a stop reaches</h2>%s</section>
      </html>
      """;

  private static final Html NONE = Html.of("<p class=\"none\">None.</p>");

  private StatusPage() {}

  static String render(Status status) {
    boolean observing = status.observeOnly();
    return Html.of(
            DOCUMENT,
            observing
                ? Html.of("<span class=\"bad\">observe-only: nothing is stopped or refused</span>")
                : "deadlines are enforced",
            observing ? "Deadlines that would have fired" : "Timeouts",
            table(
                status.timeouts(),
                StatusPage::timeouts,
                "Scope",
                "Count",
                "Still running",
                "Unconfirmed",
                "Longest overrun"),
            table(
                status.bulkheads(),
                bulkhead -> bulkhead(bulkhead, status.refusals(bulkhead)),
                "Name",
                "Running",
                "Queued",
                observing ? "Would have refused" : "Refused"),
            status.stragglerCount(),
            stragglers(status),
            status.requests().isEmpty()
                ? NONE
                : Html.of("%s%s", Waterfall.LEGEND, status.requests().stream().map(Waterfall::of)),
            table(status.coverage(), StatusPage::finding, "What", "Covered", "How"))
        .toString();
  }

  private static Stream<?> timeouts(Status.Timeouts timeouts) {
    return Stream.of(
        timeouts.name(),
        timeouts.count(),
        alarming(timeouts.stillRunning() > 0, timeouts.stillRunning()),
        alarming(timeouts.unconfirmed() > 0, timeouts.unconfirmed()),
        ScopeRow.format(timeouts.longestOverrun()));
  }

  private static Stream<?> bulkhead(Bulkhead bulkhead, Map<String, Long> refusals) {
    int running = bulkhead.running();
    Integer limit = Status.limit(bulkhead);
    String refused =
        refusals.entrySet().stream()
            .filter(reason -> reason.getValue() > 0)
            .map(reason -> reason.getValue() + " " + reason.getKey().replace('_', ' '))
            .collect(Collectors.joining(", "));
    return Stream.of(
        bulkhead.name(),
        limit == null
            ? running + ", no limit now"
            : alarming(running >= limit, running + " of " + limit),
        bulkhead.queued() + " of " + bulkhead.maxQueued(),
        refused.isEmpty() ? "none" : refused);
  }

  private static Stream<?> finding(Finding finding) {
    return Stream.of(
        finding.subject(),
        alarming(!finding.covered(), finding.covered() ? "yes" : "no"),
        finding.detail());
  }

  private static Html stragglers(Status status) {
    int more = status.stragglerCount() - status.stragglers().size();
    return status.stragglers().isEmpty()
        ? NONE
        : Html.of(
            "%s%s",
            status.stragglers().stream().map(StatusPage::straggler),
            more == 0 ? Html.EMPTY : Html.of("<p>and %s more recent ones</p>", more));
  }

  private static Html straggler(Straggler straggler) {
    // The top of a blocked stack is the JDK's parking code, which says nothing of who blocks.
    String where =
        straggler.stack().stream()
            .filter(frame -> !"java.base".equals(frame.getModuleName()))
            .findFirst()
            .map(frame -> "at " + frame)
            .orElse("on no thread");
    return Html.of(
        """
        <details><summary>%s%s <span class="bad">%s after its stop</span> <code>%s</code></summary>
        <pre>%s</pre></details>
        """,
        straggler.path(),
        Waterfall.tags(straggler.tags()),
        ScopeRow.format(straggler.overrun()),
        where,
        straggler.stack().stream().map(frame -> frame + "\n"));
  }

  private static <R> Html table(List<R> rows, Function<R, Stream<?>> cells, String... headings) {
    return rows.isEmpty()
        ? NONE
        : Html.of(
            "<table><tr>%s</tr>%s</table>",
            Stream.of(headings).map(heading -> Html.of("<th>%s</th>", heading)),
            rows.stream().map(cells).map(StatusPage::tableRow));
  }

  private static Html tableRow(Stream<?> cells) {
    return Html.of("<tr>%s</tr>\n", cells.map(cell -> Html.of("<td>%s</td>", cell)));
  }

  private static Object alarming(boolean alarming, Object text) {
    return alarming ? Html.of("<span class=\"bad\">%s</span>", text) : text;
  }
}
