package dev.curfew.spring.observe;

import dev.curfew.Bulkhead;
import dev.curfew.Straggler;
import dev.curfew.diagnostics.ScopeRow;
import dev.curfew.diagnostics.ScopeTree;
import dev.curfew.spring.Coverage.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** The shape of the endpoint's JSON. Times are milliseconds, to the microsecond. */
record StatusJson(
    boolean observeOnly,
    List<TimeoutsJson> timeouts,
    int stragglerCount,
    List<StragglerJson> stragglers,
    List<BulkheadJson> bulkheads,
    List<Finding> coverage,
    List<RequestJson> requests)
    implements OperationResponseBody {

  static StatusJson of(Status status) {
    return new StatusJson(
        status.observeOnly(),
        status.timeouts().stream().map(TimeoutsJson::of).toList(),
        status.stragglerCount(),
        status.stragglers().stream().map(StragglerJson::of).toList(),
        status.bulkheads().stream().map(each -> BulkheadJson.of(each, status)).toList(),
        status.coverage(),
        status.requests().stream().map(RequestJson::of).toList());
  }

  record TimeoutsJson(
      String name, int count, long stillRunning, long unconfirmed, double longestOverrunMs) {
    static TimeoutsJson of(Status.Timeouts timeouts) {
      return new TimeoutsJson(
          timeouts.name(),
          timeouts.count(),
          timeouts.stillRunning(),
          timeouts.unconfirmed(),
          millis(timeouts.longestOverrun()));
    }
  }

  record StragglerJson(
      String name, String path, Map<String, String> tags, double overrunMs, List<String> stack) {
    static StragglerJson of(Straggler straggler) {
      return new StragglerJson(
          straggler.name(),
          straggler.path(),
          straggler.tags(),
          millis(straggler.overrun()),
          straggler.stack().stream().map(String::valueOf).toList());
    }
  }

  record BulkheadJson(
      String name,
      boolean adaptive,
      int running,
      @Nullable Integer maxRunning,
      int queued,
      int maxQueued,
      Map<String, Long> refused) {
    static BulkheadJson of(Bulkhead bulkhead, Status status) {
      return new BulkheadJson(
          bulkhead.name(),
          bulkhead.isAdaptive(),
          bulkhead.running(),
          Status.limit(bulkhead),
          bulkhead.queued(),
          bulkhead.maxQueued(),
          status.refusals(bulkhead));
    }
  }

  record RequestJson(String name, String openedAt, List<ScopeJson> scopes, long omittedScopes) {
    static RequestJson of(ScopeTree tree) {
      return new RequestJson(
          tree.name(),
          tree.openedAt().toString(),
          tree.rows().stream().map(ScopeJson::of).toList(),
          tree.omitted());
    }
  }

  record ScopeJson(
      String name,
      int depth,
      Map<String, String> tags,
      String outcome,
      double openedMs,
      @Nullable Double startedMs,
      @Nullable Double deadlineMs,
      @Nullable Double stoppedMs,
      @Nullable Double answeredMs,
      @Nullable Double endedMs,
      double overrunMs,
      boolean overdue,
      boolean straggled,
      @Nullable String doubt) {
    static ScopeJson of(ScopeRow row) {
      return new ScopeJson(
          row.name(),
          row.depth(),
          row.tags(),
          row.outcome().name().toLowerCase(Locale.ROOT),
          millis(row.opened()),
          millisOrNull(row.started()),
          millisOrNull(row.deadline()),
          millisOrNull(row.stopped()),
          millisOrNull(row.answered()),
          millisOrNull(row.ended() ? row.until() : null),
          millis(row.overrun()),
          row.overdue(),
          row.straggled(),
          row.doubt());
    }
  }

  private static @Nullable Double millisOrNull(@Nullable Duration time) {
    return time == null ? null : millis(time);
  }

  private static double millis(Duration time) {
    long micros = TimeUnit.MICROSECONDS.convert(time);
    return micros / 1000.0;
  }
}
