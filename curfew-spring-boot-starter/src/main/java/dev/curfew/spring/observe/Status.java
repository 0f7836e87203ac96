package dev.curfew.spring.observe;

import dev.curfew.Bulkhead;
import dev.curfew.Bulkhead.Reason;
import dev.curfew.Straggler;
import dev.curfew.Verdict;
import dev.curfew.diagnostics.ScopeRow;
import dev.curfew.diagnostics.ScopeTree;
import dev.curfew.spring.Coverage.Finding;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the endpoint shows, in either form.
 *
 * @param stragglers the oldest few of {@code stragglerCount}
 */
record Status(
    boolean observeOnly,
    int stragglerCount,
    List<Straggler> stragglers,
    List<Bulkhead> bulkheads,
    List<Finding> coverage,
    List<ScopeTree> requests) {

  /** The scopes of one name that timed out, or would have, in the requests that are kept. */
  record Timeouts(
      String name, int count, long stillRunning, long unconfirmed, Duration longestOverrun) {
    static Timeouts of(List<ScopeRow> rows) {
      return new Timeouts(
          rows.get(0).name(),
          rows.size(),
          rows.stream().filter(row -> !row.ended()).count(),
          rows.stream().filter(row -> row.doubt() != null).count(),
          rows.stream().map(ScopeRow::overrun).max(Comparator.naturalOrder()).orElseThrow());
    }
  }

  /** Null for an adaptive bulkhead that has no limit now. */
  static @Nullable Integer limit(Bulkhead bulkhead) {
    int limit = bulkhead.maxRunning();
    return bulkhead.isAdaptive() && limit == Integer.MAX_VALUE ? null : limit;
  }

  /** By reason, what a bulkhead has refused, or in observe-only mode would have. */
  Map<String, Long> refusals(Bulkhead bulkhead) {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (Reason reason : Reason.values()) {
      counts.put(
          reason.name().toLowerCase(Locale.ROOT),
          observeOnly ? bulkhead.wouldHaveRefused(reason) : bulkhead.refused(reason));
    }
    return counts;
  }

  /** The most frequent first. */
  List<Timeouts> timeouts() {
    return requests.stream()
        .flatMap(request -> request.rows().stream())
        .filter(row -> row.outcome() == Verdict.TIMED_OUT || row.overdue())
        .collect(Collectors.groupingBy(ScopeRow::name, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(Timeouts::of)
        .sorted(Comparator.comparingInt(Timeouts::count).reversed())
        .toList();
  }
}
