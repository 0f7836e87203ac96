package dev.curfew.benchmarks;

import dev.curfew.benchmarks.Answer.Kind;
import dev.curfew.example.backend.Dependency;
import dev.curfew.example.backend.Mode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What goes wrong, and the best that any service could do about it. */
enum Scenario {
  /** Measured by {@link HealthyCost}. */
  HEALTHY("Healthy"),
  /** One lookup in four stalls. The other three can have whole pages. */
  SLOW_DATABASE("Slow database"),
  /** One stock request in four stalls. Those can have degraded pages, and the rest whole ones. */
  STALLED_HTTP("Stalled HTTP"),
  /** Three times as many come as the database can serve. It can stay fully and usefully busy. */
  OVERLOAD("3x overload"),
  /**
   * One price in four stalls, and its customer hangs up and reloads twice. The other three can have
   * whole pages.
   */
  DISCONNECTS("Disconnects"),
  /**
   * The link to the database is frozen for the first half of the period. Those requests can have a
   * prompt error, and those of the second half whole pages.
   */
  FROZEN_LINK("Frozen link");

  /** Pages a second when nothing is wrong. */
  static final double USUAL_RATE = 0.4 * Rig.CAPACITY;

  static final double OVERLOAD_RATE = 3 * Rig.CAPACITY;

  /** The healthy time before the fault, in which the pools fill. */
  static final Duration LEAD_IN = Duration.ofMillis(1500);

  /** The healthy time after it, which is longer than a stall. */
  static final Duration AFTERMATH = Duration.ofSeconds(4);

  private static final long SEED = 1;

  final String title;

  Scenario(String title) {
    this.title = title;
  }

  /** When the fault ends, if the scored period is this long. Both begin after the lead-in. */
  Duration faultEnd(Duration period) {
    return LEAD_IN.plus(this == FROZEN_LINK ? period.dividedBy(2) : period);
  }

  Duration loadEnd(Duration period) {
    Duration aftermathEnd = faultEnd(period).plus(AFTERMATH);
    Duration periodEnd = LEAD_IN.plus(period);
    return aftermathEnd.compareTo(periodEnd) > 0 ? aftermathEnd : periodEnd;
  }

  List<Visit> load(Duration period) {
    Duration end = faultEnd(period);
    Arrivals arrivals = new Arrivals(SEED).steady(Duration.ZERO, LEAD_IN, USUAL_RATE);
    switch (this) {
      case OVERLOAD -> arrivals.steady(LEAD_IN, end, OVERLOAD_RATE);
      case DISCONNECTS -> arrivals.impatient(LEAD_IN, end, USUAL_RATE, 3);
      default -> arrivals.steady(LEAD_IN, end, USUAL_RATE);
    }
    return arrivals.steady(end, loadEnd(period), USUAL_RATE).visits();
  }

  void setFault(Rig rig, boolean on) {
    Mode mode = on ? Mode.BROWNOUT : Mode.HEALTHY;
    switch (this) {
      case SLOW_DATABASE -> rig.setMode(Dependency.ORDERS, mode);
      case STALLED_HTTP -> rig.setMode(Dependency.STOCK, mode);
      case DISCONNECTS -> rig.setMode(Dependency.PRICE, mode);
      case FROZEN_LINK -> {
        if (on) {
          rig.link.freeze();
        } else {
          rig.link.thaw();
        }
      }
      case HEALTHY, OVERLOAD -> {}
    }
  }

  /** The best answer that a visit of the scored period could have. Empty if it is not scored. */
  Optional<Kind> bestAnswer(Visit visit, Duration period) {
    boolean unlucky = Arrivals.isUnlucky(visit.order());
    return switch (this) {
      case HEALTHY, OVERLOAD -> Optional.of(Kind.WHOLE);
      case SLOW_DATABASE, DISCONNECTS -> unlucky ? Optional.empty() : Optional.of(Kind.WHOLE);
      case STALLED_HTTP -> Optional.of(unlucky ? Kind.DEGRADED : Kind.WHOLE);
      case FROZEN_LINK ->
          Optional.of(visit.due().compareTo(faultEnd(period)) < 0 ? Kind.ERROR : Kind.WHOLE);
    };
  }
}
