package dev.curfew.diagnostics;

import dev.curfew.Report;
import dev.curfew.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of one scope in a {@link ScopeTree}. Moments count from the opening of the tree's
 * root, and are null if they have not come. It holds only text and times: at most 16 tags, and 200
 * characters of any text.
 *
 * @param depth 0 for the root, 1 for its children, and so on
 * @param tags its tags, with those that it inherits
 * @param started when it left the queue
 * @param deadline in observe-only mode, when its own budget runs out
 * @param until its end, or the moment of the snapshot if it has not ended
 * @param overdue in observe-only mode, whether its budget ran out
 * @param doubt why its end is unconfirmed
 */
public record ScopeRow(
    String name,
    int depth,
    Map<String, String> tags,
    Verdict outcome,
    Duration opened,
    @Nullable Duration started,
    @Nullable Duration deadline,
    @Nullable Duration stopped,
    @Nullable Duration answered,
    Duration until,
    boolean ended,
    boolean overdue,
    boolean straggled,
    @Nullable String doubt) {
  private static final int MAX_TAGS = 16;
  private static final int LONGEST_TEXT = 200;

  /** What a scope is doing during a part of its life. */
  public enum Phase {
    QUEUED,
    RUNNING,
    /** Answered and not stopped, but waiting for children or resources before it can end. */
    ENDING,
    /** After the stop; in observe-only mode, after the stop that there would have been. */
    OVERRUN
  }

  /** One stretch of a scope's bar in a waterfall. */
  public record Segment(Phase phase, Duration from, Duration to) {}

  static ScopeRow of(Report report, int depth, long rootOpenedAt) {
    Duration opened = Duration.ofNanos(report.openedAtNanos() - rootOpenedAt);
    // The end is read first and the age last, so that a scope which ends meanwhile stays in order.
    boolean ended = report.endedAfter().isPresent();
    Map<String, String> tags = new LinkedHashMap<>();
    report.tags().entrySet().stream()
        .limit(MAX_TAGS)
        .forEach(tag -> tags.put(clip(tag.getKey()), clip(tag.getValue())));
    return new ScopeRow(
        clip(report.name()),
        depth,
        Collections.unmodifiableMap(tags),
        report.outcome(),
        opened,
        moment(opened, report.startedAfter()),
        moment(opened, report.deadlineAfter().or(report::budget)),
        moment(opened, report.stoppedAfter()),
        moment(opened, report.answeredAfter()),
        opened.plus(report.elapsed()),
        ended,
        report.overdue(),
        report.straggled(),
        report.doubt().map(ScopeRow::clip).orElse(null));
  }

  /** The time from the stop to the end, or so far. Zero if it was not stopped. */
  public Duration overrun() {
    return stopped == null ? Duration.ZERO : until.minus(stopped);
  }

  /** Its life from {@link #opened} to {@link #until}, in order, without the empty stretches. */
  public List<Segment> segments() {
    Duration stop = stopped != null ? stopped : overdue && deadline != null ? deadline : until;
    Duration answer = earlier(answered, stop);
    Duration start = earlier(started, answer);
    return List.of(
            new Segment(Phase.QUEUED, opened, start),
            new Segment(Phase.RUNNING, start, answer),
            new Segment(Phase.ENDING, answer, stop),
            new Segment(Phase.OVERRUN, stop, until))
        .stream()
        .filter(segment -> segment.from.compareTo(segment.to) < 0)
        .toList();
  }

  /** What happened, such as {@code timed out at 300 ms, ended 2 ms after its stop}. */
  public String summary() {
    List<String> parts = new ArrayList<>();
    parts.add(outcome == Verdict.PENDING ? "not answered" : describeOutcome());
    if (overdue && deadline != null) {
      parts.add("would have timed out at " + format(deadline));
    }
    if (started == null) {
      parts.add(outcome == Verdict.PENDING ? "queued" : "never started");
    } else if (stopped != null) {
      // One that was answered before its stop is, as a rule, only waiting for its children.
      String state = earlier(answered, stopped).equals(stopped) ? "still running " : "not ended ";
      parts.add((ended ? "ended " : state) + format(overrun()) + " after its stop");
    } else if (!ended) {
      parts.add(answered == null ? "still running" : "not ended");
    }
    if (doubt != null) {
      parts.add("unconfirmed: " + doubt);
    }
    return String.join(", ", parts);
  }

  /** A time as the timeline writes it: {@code 0.4 ms}, {@code 300 ms}, {@code 12.5 s}. */
  public static String format(Duration time) {
    double millis = time.getSeconds() * 1e3 + time.getNano() / 1e6;
    if (millis >= 10_000) {
      return String.format(Locale.ROOT, "%.1f s", millis / 1e3);
    }
    return String.format(Locale.ROOT, millis > 0 && millis < 1 ? "%.1f ms" : "%.0f ms", millis);
  }

  static String clip(String text) {
    if (text.length() <= LONGEST_TEXT) {
      return text;
    }
    int end = LONGEST_TEXT - 3;
    // Half of a surrogate pair is not text, and cannot be encoded.
    return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end)
        + "...";
  }

  private String describeOutcome() {
    Duration at = stopped == null ? answered : earlier(answered, stopped);
    String word = outcome.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return at == null ? word : word + " at " + format(at);
  }

  private static Duration earlier(@Nullable Duration moment, Duration other) {
    return moment != null && moment.compareTo(other) < 0 ? moment : other;
  }

  private static @Nullable Duration moment(Duration opened, Optional<Duration> after) {
    return after.map(opened::plus).orElse(null);
  }
}
