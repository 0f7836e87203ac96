package dev.curfew.spring;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code curfew.*}.
 *
 * @param gracePeriod How long stopped work has to end before it is reported as a straggler.
 * @param shutdownWait How long shutdown waits for stopped work, after the server's graceful period.
 * @param observeOnly Whether to only report the deadlines that would have fired. Nothing is stopped
 *     or refused.
 * @param curfews Named curfews, for the Budget annotation and the Curfews bean.
 * @param bulkheads Named bulkheads, for the named curfews.
 */
@ConfigurationProperties("curfew")
public record CurfewProperties(
    @DefaultValue("500ms") Duration gracePeriod,
    @DefaultValue("5s") Duration shutdownWait,
    @DefaultValue("false") boolean observeOnly,
    @DefaultValue Web web,
    @DefaultValue Jdbc jdbc,
    @DefaultValue Http http,
    @DefaultValue Map<String, NamedCurfew> curfews,
    @DefaultValue Map<String, NamedBulkhead> bulkheads) {

  /** Refuses a bad value by its property's name. */
  public CurfewProperties {
    requirePositive(gracePeriod, "curfew.grace-period");
    requireNotNegative(shutdownWait, "curfew.shutdown-wait");
    curfews.forEach(
        (name, curfew) -> {
          requirePositive(curfew.budget(), "curfew.curfews." + name + ".budget");
          requireNotNegative(curfew.reserve(), "curfew.curfews." + name + ".reserve");
        });
    bulkheads.forEach(
        (name, limit) -> {
          String prefix = "curfew.bulkheads." + name;
          require(limit.maxRunning() > 0, prefix + ".max-running", limit.maxRunning(), "1 or more");
          require(limit.maxQueued() >= 0, prefix + ".max-queued", limit.maxQueued(), "0 or more");
        });
  }

  /**
   * The settings for Spring MVC requests.
   *
   * @param budget Budget of every handler that has no Budget annotation.
   * @param timeoutStatus Status of a request that was stopped or refused.
   * @param callerMayStop HTTP methods that a disconnect or a deadline header may stop.
   * @param readDeadlineHeaders Whether a caller's deadline header shortens the budget.
   * @param watchDisconnects Whether to watch the connection of a request that lasts.
   * @param allowHalfClose Whether clients may shut down their output and still wait for the answer.
   *     Only a reset then counts as a disconnect.
   */
  public record Web(
      @Nullable Duration budget,
      @DefaultValue("503") int timeoutStatus,
      @DefaultValue({"GET", "HEAD"}) Set<String> callerMayStop,
      @DefaultValue("true") boolean readDeadlineHeaders,
      @DefaultValue("true") boolean watchDisconnects,
      @DefaultValue("false") boolean allowHalfClose) {

    /** The HTTP methods that the starter knows by name. */
    public static final Set<String> METHODS =
        Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY");

    /** Refuses a bad value by its property's name. */
    public Web {
      requirePositive(budget, "curfew.web.budget");
      require(
          timeoutStatus >= 400 && timeoutStatus <= 599,
          "curfew.web.timeout-status",
          timeoutStatus,
          "an error status, such as 503 or 504");
      callerMayStop =
          callerMayStop.stream()
              .map(method -> method.strip().toUpperCase(Locale.ROOT))
              .collect(Collectors.toUnmodifiableSet());
      require(
          METHODS.containsAll(callerMayStop),
          "curfew.web.caller-may-stop",
          callerMayStop,
          "a list of HTTP methods");
    }
  }

  /**
   * The settings for JDBC.
   *
   * @param enabled Whether to wrap DataSource beans, so that a stop cancels their statements.
   */
  public record Jdbc(@DefaultValue("true") boolean enabled) {}

  /**
   * The settings for outgoing HTTP calls.
   *
   * @param enabled Whether RestClient and RestTemplate from Boot's builders obey the curfew.
   * @param headers Deadline headers to send. Empty for none.
   * @param hosts Hosts that are sent the headers. A star stands for any text.
   */
  public record Http(
      @DefaultValue("true") boolean enabled,
      @DefaultValue("Expect-Within") List<String> headers,
      @DefaultValue("*") List<String> hosts) {}

  /**
   * An entry of {@code curfew.curfews}.
   *
   * @param budget Its budget. Without one, only the enclosing deadline applies.
   * @param reserve Time kept back for fallbacks.
   * @param bulkhead Name of its bulkhead.
   */
  public record NamedCurfew(
      @Nullable Duration budget, @Nullable Duration reserve, @Nullable String bulkhead) {}

  /**
   * An entry of {@code curfew.bulkheads}.
   *
   * @param maxRunning How many scopes may run at once.
   * @param maxQueued How many more may wait.
   */
  public record NamedBulkhead(int maxRunning, @DefaultValue("0") int maxQueued) {}

  /** Refuses a duration of zero or less, with a message that gives its name. */
  public static void requirePositive(@Nullable Duration value, String name) {
    require(value == null || value.compareTo(Duration.ZERO) > 0, name, value, "more than zero");
  }

  private static void requireNotNegative(@Nullable Duration value, String name) {
    require(value == null || !value.isNegative(), name, value, "zero or more");
  }

  private static void require(boolean good, String name, @Nullable Object value, String wanted) {
    if (!good) {
      throw new IllegalArgumentException(name + " is " + value + "; it must be " + wanted);
    }
  }
}
