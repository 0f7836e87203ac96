package dev.curfew.spring.observe;

import dev.curfew.micrometer.CurfewMetrics;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code curfew.telemetry} properties.
 *
 * @param metrics Whether to record the curfew.* meters, if there is a MeterRegistry.
 * @param spans Whether to give each scope a span, if there is a Micrometer Tracer.
 * @param context Whether the MDC, the security context and the trace follow the work to other
 *     threads.
 * @param flightRecorder Whether to write Flight Recorder events for stops and stragglers.
 * @param maxNames How many scope names, and how many bulkhead names, get meters of their own.
 * @param timelineSize How many timed-out requests the actuator endpoint keeps.
 */
@ConfigurationProperties("curfew.telemetry")
record TelemetryProperties(
    @DefaultValue("true") boolean metrics,
    @DefaultValue("true") boolean spans,
    @DefaultValue("true") boolean context,
    @DefaultValue("true") boolean flightRecorder,
    @DefaultValue("" + CurfewMetrics.DEFAULT_MAX_NAMES) int maxNames,
    @DefaultValue("50") int timelineSize) {

  /** Refuses a size below 1. */
  TelemetryProperties {
    requirePositive("max-names", maxNames);
    requirePositive("timeline-size", timelineSize);
  }

  private static void requirePositive(String property, int value) {
    if (value < 1) {
      throw new IllegalArgumentException(
          "curfew.telemetry." + property + " is " + value + "; it must be at least 1");
    }
  }
}
