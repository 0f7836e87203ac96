package dev.curfew;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.scope.Lineage;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeDetails;
import dev.curfew.internal.scope.Stop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What happened to a scope. A report is a view: that of an ended scope is complete, and that of a
 * running one says what is known at each call. It never holds the work's value.
 *
 * <p>The {@code …After} times count from the scope's opening. Work that succeeds in time does not
 * read the clock again unless a listener or a caller of {@code ended()} is already waiting, so its
 * answer and end may have no time.
 */
public final class Report {
  private final Scope scope;

  /** The details of a scope that is ending, whose times and flags can be read without the lock. */
  private final @Nullable ScopeDetails settled;

  Report(Scope scope) {
    this(scope, null);
  }

  Report(Scope scope, @Nullable ScopeDetails settled) {
    this.scope = scope;
    this.settled = settled;
  }

  /** The name of the scope's curfew. */
  public String name() {
    return scope.settings().name();
  }

  /** The names from the outermost scope to this one, such as {@code order-page > stock}. */
  public String path() {
    return Lineage.path(scope);
  }

  /** The scope's tags, with those that it inherits. */
  public Map<String, String> tags() {
    return Lineage.tags(scope);
  }

  /** The kind of answer that the caller got. */
  public Verdict outcome() {
    return scope.verdict();
  }

  /** The error that the caller got. */
  public Optional<Throwable> error() {
    Throwable failure = read(ScopeDetails::failure);
    Stop stop = scope.stop();
    return failure == null && stop != null && outcome() == stop.verdict()
        ? Optional.of(stop.toException(scope, scope.started(), null))
        : Optional.ofNullable(failure);
  }

  /**
   * The first eight errors that no caller could be given: from the work after its stop, from stop
   * and discard actions, and from closing resources.
   */
  public List<Throwable> lateErrors() {
    return scope.readDetails(ScopeDetails::lateErrors);
  }

  /** The time from the stop to the end, or until now. Zero if the scope was not stopped. */
  public Duration overrun() {
    long stoppedAt = read(ScopeDetails::stoppedAt);
    return stoppedAt == UNKNOWN ? Duration.ZERO : Duration.ofNanos(endOrNow() - stoppedAt);
  }

  /** False if Curfew could not see the end of some work, here or in a child. */
  public boolean confirmed() {
    return doubt().isEmpty();
  }

  /** Why the end is not {@link #confirmed()}. */
  public Optional<String> doubt() {
    return Optional.ofNullable(read(ScopeDetails::doubt));
  }

  /** Whether the work was still running one grace period after its stop. */
  public boolean straggled() {
    return read(ScopeDetails::straggler);
  }

  /** Whether the stop went ahead after waiting {@code cleanUpTime} for some clean-up. */
  public boolean cleanUpCut() {
    return read(ScopeDetails::cleanUpCut);
  }

  /** In observe-only mode: whether the budget ran out before the answer. */
  public boolean overdue() {
    return read(ScopeDetails::overdue);
  }

  /** The curfew's own budget, if it has one. */
  public Optional<Duration> budget() {
    return Nanos.toDuration(scope.settings().budget());
  }

  /** The curfew's bulkhead, if it has one. */
  public Optional<Bulkhead> bulkhead() {
    return Optional.ofNullable((Bulkhead) scope.settings().bulkhead());
  }

  /** The time from the opening to the end, or until now if the end has no time. */
  public Duration elapsed() {
    return Duration.ofNanos(endOrNow() - scope.openedAt());
  }

  /** When the scope opened, on its runtime's clock. Only differences have a meaning. */
  public long openedAtNanos() {
    return scope.openedAt();
  }

  /** When the deadline falls, whether it is the scope's own or inherited. */
  public Optional<Duration> deadlineAfter() {
    return after(scope.deadline() == Nanos.NEVER ? UNKNOWN : scope.deadline());
  }

  /** When the work started, which is the time that it spent queued. Empty if it has not. */
  public Optional<Duration> startedAfter() {
    return read(details -> scope.started())
        ? after(Math.max(scope.openedAt(), read(ScopeDetails::startedAt)))
        : Optional.empty();
  }

  /** When the scope was stopped. */
  public Optional<Duration> stoppedAfter() {
    return after(read(ScopeDetails::stoppedAt));
  }

  /** When the caller was answered. */
  public Optional<Duration> answeredAfter() {
    // A stop answers a task at once, but a call only when its work returns.
    return after(
        read(
            details ->
                details.answeredAt() == UNKNOWN && !scope.isInline()
                    ? details.stoppedAt()
                    : details.answeredAt()));
  }

  /** When the scope ended. */
  public Optional<Duration> endedAfter() {
    return after(read(ScopeDetails::endedAt));
  }

  /** How long after the deadline it was noticed, if this scope's own deadline stopped it. */
  public Optional<Duration> timerLateness() {
    Stop stop = scope.stop();
    return stop != null && stop.origin() == scope && stop.lateness() >= 0
        ? Optional.of(Duration.ofNanos(stop.lateness()))
        : Optional.empty();
  }

  @Override
  public String toString() {
    return Lineage.summary(scope);
  }

  private long endOrNow() {
    long endedAt = read(ScopeDetails::endedAt);
    return endedAt == UNKNOWN ? scope.runtime().now() : endedAt;
  }

  private Optional<Duration> after(long time) {
    return time == UNKNOWN
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(time - scope.openedAt()));
  }

  private <T extends @Nullable Object> T read(Function<ScopeDetails, T> field) {
    return settled != null ? field.apply(settled) : scope.readDetails(field);
  }
}
