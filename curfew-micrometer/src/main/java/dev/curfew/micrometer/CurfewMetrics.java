package dev.curfew.micrometer;

import dev.curfew.Bulkhead;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewScope;
import dev.curfew.Report;
import dev.curfew.Straggler;
import dev.curfew.Verdict;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/**
 * Records the {@code curfew.*} meters. Make one for each registry; several runtimes may share it.
 *
 * <p>A timeout is counted when it happens, not when its work ends, so work that is stuck shows at
 * once. Scope tags never become meter tags, and the number of names is bounded: after ten names
 * that differ only in an id, the rest are counted together, as in {@code order-*}, and past the
 * limit as {@code other}.
 */
public final class CurfewMetrics implements CurfewListener {
  /** The limit on scope names, and on bulkhead names, unless another is given. */
  public static final int DEFAULT_MAX_NAMES = 200;

  private final ByName<ScopeMeters> scopes;
  private final ByName<BulkheadMeters> bulkheads;
  private final Timer lateness;

  /** Metrics with at most {@value #DEFAULT_MAX_NAMES} names. */
  public CurfewMetrics(MeterRegistry registry) {
    this(registry, DEFAULT_MAX_NAMES);
  }

  /** Metrics with at most so many scope names, and as many bulkhead names, besides "other". */
  public CurfewMetrics(MeterRegistry registry, int maxNames) {
    Objects.requireNonNull(registry, "registry is null");
    if (maxNames < 1) {
      throw new IllegalArgumentException("maxNames is " + maxNames + "; it must be at least 1");
    }
    scopes = new ByName<>(maxNames, name -> new ScopeMeters(registry, name));
    bulkheads = new ByName<>(maxNames, name -> new BulkheadMeters(registry, name));
    lateness =
        Timer.builder("curfew.timer.lateness")
            .description("Time from a deadline until it was noticed")
            .register(registry);
  }

  @Override
  public CurfewListener opened(CurfewScope scope) {
    Optional<Bulkhead> bulkhead = scope.report().bulkhead();
    if (bulkhead.isPresent()) {
      bulkheads.get(bulkhead.get().name()).watch(bulkhead.get(), scope.runtime().isObserveOnly());
    }
    return this;
  }

  @Override
  public void stopped(Report report) {
    // A scope that was answered can still be stopped, for the sake of its children.
    Duration stop = report.stoppedAfter().orElseThrow();
    Duration outcome = report.answeredAfter().filter(t -> t.compareTo(stop) < 0).orElse(stop);
    recordOutcome(scopes.get(report.name()), report, outcome);
    report.timerLateness().ifPresent(lateness::record);
  }

  @Override
  public void overdue(Report report) {
    scopes.get(report.name()).overdue.increment();
  }

  @Override
  public void straggling(Straggler straggler) {
    scopes.get(straggler.name()).stragglers.incrementAndGet();
  }

  @Override
  public void discarded(Report report) {
    scopes.get(report.name()).discarded.increment();
  }

  @Override
  public void ended(Report report) {
    ScopeMeters meters = scopes.get(report.name());
    if (report.stoppedAfter().isPresent()) {
      meters.overrun(report.outcome()).record(report.overrun());
    } else {
      recordOutcome(meters, report, report.answeredAfter().orElseGet(report::elapsed));
    }
    if (report.straggled()) {
      meters.stragglers.decrementAndGet();
    }
    if (!report.confirmed()) {
      meters.unconfirmed.increment();
    }
  }

  private void recordOutcome(ScopeMeters meters, Report report, Duration after) {
    meters.scopes(report.outcome()).record(after);
    Optional<Bulkhead> bulkhead = report.bulkhead();
    // Refusals are mostly instant, and under overload would hide how long the others wait.
    if (bulkhead.isPresent() && report.outcome() != Verdict.REJECTED) {
      bulkheads.get(bulkhead.get().name()).wait.record(report.startedAfter().orElse(after));
    }
  }
}
