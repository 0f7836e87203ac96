package dev.curfew.micrometer;

import dev.curfew.Bulkhead;
import dev.curfew.Bulkhead.Reason;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Locale;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongBiFunction;

/** The meters of one bulkhead name. The gauges add up the bulkheads that share it. */
final class BulkheadMeters {
  final Timer wait;
  private final MeterRegistry registry;
  private final String name;

  /** Guarded by this. Weak, so that a bulkhead which the program has dropped drops out. */
  private final Set<Bulkhead> bulkheads = Collections.newSetFromMap(new WeakHashMap<>());

  /** The values of observe-only that have their counters. */
  private final Set<Boolean> modes = ConcurrentHashMap.newKeySet();

  /** Spares the usual case, one bulkhead for the name, from taking the lock. */
  private volatile WeakReference<Bulkhead> latest = new WeakReference<>(null);

  BulkheadMeters(MeterRegistry registry, String name) {
    this.registry = registry;
    this.name = name;
    wait =
        Timer.builder("curfew.bulkhead.wait")
            .description(
                "Time from a scope's opening until it started, or was stopped in the queue")
            .tag("bulkhead", name)
            .register(registry);
    gauge("running", "Permits held", Bulkhead::running);
    gauge("queued", "Scopes waiting for a permit", Bulkhead::queued);
    gauge("limit", "Permits in all, or NaN while there is no limit", BulkheadMeters::limit);
  }

  void watch(Bulkhead bulkhead, boolean observeOnly) {
    if (!latest.refersTo(bulkhead)) {
      if (modes.add(observeOnly)) {
        countRefusals(observeOnly);
      }
      synchronized (this) {
        bulkheads.add(bulkhead);
        latest = new WeakReference<>(bulkhead);
      }
    }
  }

  private void countRefusals(boolean observeOnly) {
    if (observeOnly) {
      counters("would.refuse", "Scopes that would have been refused", Bulkhead::wouldHaveRefused);
    } else {
      counters("refused", "Scopes refused", Bulkhead::refused);
    }
  }

  private static double limit(Bulkhead bulkhead) {
    int limit = bulkhead.maxRunning();
    return bulkhead.isAdaptive() && limit == Integer.MAX_VALUE ? Double.NaN : limit;
  }

  private void counters(
      String suffix, String description, ToLongBiFunction<Bulkhead, Reason> count) {
    for (Reason reason : Reason.values()) {
      FunctionCounter.builder(
              "curfew.bulkhead." + suffix,
              this,
              meters -> meters.sum(bulkhead -> (double) count.applyAsLong(bulkhead, reason)))
          .description(description)
          .tag("bulkhead", name)
          .tag("reason", reason.name().toLowerCase(Locale.ROOT))
          .register(registry);
    }
  }

  private void gauge(String suffix, String description, ToDoubleFunction<Bulkhead> reading) {
    Gauge.builder("curfew.bulkhead." + suffix, () -> sum(reading))
        .description(description)
        .tag("bulkhead", name)
        .register(registry);
  }

  private synchronized double sum(ToDoubleFunction<Bulkhead> reading) {
    return bulkheads.stream().mapToDouble(reading).sum();
  }
}
