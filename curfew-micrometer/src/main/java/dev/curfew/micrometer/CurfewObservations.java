package dev.curfew.micrometer;

import dev.curfew.CurfewListener;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Report;
import dev.curfew.Straggler;
import dev.curfew.Verdict;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Objects;

/**
 * Makes each scope an observation, and so a span where a tracer is attached. It is a child of the
 * observation that is current where the scope opens, is current while the work runs, and lasts
 * until the work has really ended.
 *
 * <p>Add {@link ContextPropagation#global()} to the same runtime. It is what gives a stage's
 * function or a stop action the trace that attached it.
 */
public final class CurfewObservations implements CurfewListener {
  /** The observations' name. Their contextual name, which a span shows, is the scope's. */
  public static final String NAME = "curfew.scope";

  private final ObservationRegistry registry;

  /** Observations on this registry. */
  public CurfewObservations(ObservationRegistry registry) {
    this.registry = Objects.requireNonNull(registry, "registry is null");
  }

  @Override
  public CurfewListener opened(CurfewScope scope) {
    // A handler may make meters of low-cardinality keys, and a scope's name may hold an id.
    Observation observation =
        Observation.createNotStarted(NAME, registry)
            .contextualName(scope.name())
            .highCardinalityKeyValue("curfew.name", scope.name());
    return observation.isNoop() ? this : new Observed(observation.start());
  }

  private record Observed(Observation observation) implements CurfewListener {
    @Override
    public Registration entered(CurfewScope scope) {
      return observation.openScope()::close;
    }

    @Override
    public void stopped(Report report) {
      observation.event(Observation.Event.of("stopped"));
    }

    @Override
    public void overdue(Report report) {
      observation.event(Observation.Event.of("overdue"));
    }

    @Override
    public void straggling(Straggler straggler) {
      observation.event(Observation.Event.of("straggling"));
    }

    @Override
    public void ended(Report report) {
      Verdict outcome = report.outcome();
      observation.lowCardinalityKeyValue("curfew.outcome", Outcomes.tag(outcome));
      report.budget().ifPresent(budget -> millis("curfew.budget.ms", budget));
      report.stoppedAfter().ifPresent(unused -> millis("curfew.overrun.ms", report.overrun()));
      report.doubt().ifPresent(why -> observation.highCardinalityKeyValue("curfew.doubt", why));
      report
          .tags()
          .forEach((key, value) -> observation.highCardinalityKeyValue("curfew.tag." + key, value));
      // A cancel is somebody's decision, such as dropping the loser of a race, and so is no error.
      if (outcome != Verdict.CANCELLED) {
        report.error().ifPresent(observation::error);
      }
      observation.stop();
    }

    private void millis(String key, Duration time) {
      observation.highCardinalityKeyValue(key, Long.toString(time.toMillis()));
    }
  }
}
