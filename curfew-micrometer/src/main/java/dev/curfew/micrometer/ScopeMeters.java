package dev.curfew.micrometer;

import dev.curfew.Verdict;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** The meters of one scope name. Counters exist from the start, so their first step is a rise. */
final class ScopeMeters {
  final Counter unconfirmed;
  final Counter discarded;
  final Counter overdue;
  final AtomicInteger stragglers = new AtomicInteger();

  private final MeterRegistry registry;
  private final String name;
  private final TimerByOutcome scopes =
      new TimerByOutcome("curfew.scopes", "Time from a scope's opening to its outcome");
  private final TimerByOutcome overrun =
      new TimerByOutcome("curfew.overrun", "Time from a scope's stop to its real end");

  ScopeMeters(MeterRegistry registry, String name) {
    this.registry = registry;
    this.name = name;
    unconfirmed = counter("curfew.unconfirmed", "Scopes whose end could not be seen");
    discarded = counter("curfew.discarded", "Values that nobody received");
    overdue = counter("curfew.overdue", "Budgets that ran out in observe-only mode");
    Gauge.builder("curfew.stragglers", stragglers::get)
        .description("Scopes still running one grace period after their stop")
        .tag("name", name)
        .register(registry);
  }

  Timer scopes(Verdict outcome) {
    return scopes.get(outcome);
  }

  Timer overrun(Verdict outcome) {
    return overrun.get(outcome);
  }

  private Counter counter(String meter, String description) {
    return Counter.builder(meter).description(description).tag("name", name).register(registry);
  }

  /** Timers are made on first use: most names see few of the outcomes, and a timer is large. */
  private final class TimerByOutcome {
    private final AtomicReferenceArray<Timer> timers =
        new AtomicReferenceArray<>(Verdict.values().length);
    private final String meter;
    private final String description;

    TimerByOutcome(String meter, String description) {
      this.meter = meter;
      this.description = description;
    }

    @SuppressWarnings("EnumOrdinal") // an EnumMap is not safe for several threads
    Timer get(Verdict outcome) {
      Timer timer = timers.get(outcome.ordinal());
      if (timer == null) { // threads that race here get the same timer from the registry
        timer =
            Timer.builder(meter)
                .description(description)
                .tags("name", name, "outcome", Outcomes.tag(outcome))
                .register(registry);
        timers.set(outcome.ordinal(), timer);
      }
      return timer;
    }
  }
}
