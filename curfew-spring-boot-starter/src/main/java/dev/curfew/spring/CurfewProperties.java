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
import org.springframework.boot.convert.DurationStyle;

/**
 * The settings under {@code curfew.*}.
 *
 * @param gracePeriod How long stopped work has to end before it is reported as a straggler.
 * @param cleanUpTime How long a stop waits for a thread's clean-up, such as its finally blocks.
 * @param sparedLibraries Code that an interrupt damages, beyond the built-in list, and that a stop
 *     spares as it does clean-up. Each is the start of a class name, such as com.acme.index.
 * @param shutdownWait How long shutdown waits for stopped work, after the server's graceful period.
 * @param observeOnly Whether to only report the deadlines that would have fired. Nothing is stopped
 *     or refused.
 * @param curfews Named curfews, for the Budget annotation and the Curfews bean.
 * @param bulkheads Named bulkheads, for the named curfews.
 */
@ConfigurationProperties("curfew")
public record CurfewProperties(
    @DefaultValue("500ms") Duration gracePeriod,
    @DefaultValue("2s") Duration cleanUpTime,
    @DefaultValue List<String> sparedLibraries,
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
    requireNotNegative(cleanUpTime, "curfew.clean-up-time");
    sparedLibraries.forEach(
        code ->
            require(
                !code.isBlank(),
                "an entry of curfew.spared-libraries",
                "blank",
                "the start of a class name"));
    requireNotNegative(shutdownWait, "curfew.shutdown-wait");
    curfews.forEach(
        (name, curfew) -> {
          requirePositive(curfew.budget(), "curfew.curfews." + name + ".budget");
          requireNotNegative(curfew.reserve(), "curfew.curfews." + name + ".reserve");
          require(
              !curfew.detached() || curfew.budget() != null,
              "curfew.curfews." + name + ".budget",
              "missing",
              "set for a detached curfew");
          require(
              curfew.interrupt() || !curfew.immediateInterrupt(),
              "curfew.curfews." + name + ".immediate-interrupt",
              true,
              "false, since interrupt is");
        });
    bulkheads.forEach(
        (name, limit) -> {
          String prefix = "curfew.bulkheads." + name;
          int running = limit.maxRunning();
          int queued = limit.maxQueued();
          if (limit.adaptive()) {
            require(
                running == 0, prefix + ".max-running", running, "left out, since it is adaptive");
            require(queued == 0, prefix + ".max-queued", queued, "left out, since it is adaptive");
          } else {
            require(running > 0, prefix + ".max-running", running, "1 or more");
            require(queued >= 0, prefix + ".max-queued", queued, "0 or more");
          }
        });
  }

  /**
   * The settings for Spring MVC requests.
   *
   * @param budget Budget of every handler that has no Budget annotation.
   * @param routes Budgets by HTTP method and pattern, which replace those of annotations. The first
   *     entry that matches a route applies.
   * @param timeoutStatus Status of a request that was stopped or refused. Without one, it is 503 if
   *     the handler never started, and else 504.
   * @param callerMayStop HTTP methods that a disconnect or a deadline header may stop.
   * @param readDeadlineHeaders Whether a caller's deadline header shortens the budget.
   * @param minCallerBudget The least that a deadline header can shorten a budget to.
   * @param watchDisconnects Whether to watch the connection of a request that lasts.
   * @param allowHalfClose Whether clients may shut down their output and still wait for the answer.
   *     Only a reset then counts as a disconnect.
   */
  public record Web(
      @Nullable Duration budget,
      @DefaultValue List<RouteBudget> routes,
      @Nullable Integer timeoutStatus,
      @DefaultValue({"GET", "HEAD"}) Set<String> callerMayStop,
      @DefaultValue("false") boolean readDeadlineHeaders,
      @DefaultValue("100ms") Duration minCallerBudget,
      @DefaultValue("true") boolean watchDisconnects,
      @DefaultValue("false") boolean allowHalfClose) {

    /** The HTTP methods that the starter knows by name. */
    public static final Set<String> METHODS =
        Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY");

    /** Refuses a bad value by its property's name. */
    public Web {
      requirePositive(budget, "curfew.web.budget");
      requireNotNegative(minCallerBudget, "curfew.web.min-caller-budget");
      require(
          timeoutStatus == null || (timeoutStatus >= 400 && timeoutStatus <= 599),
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
   * An entry of {@code curfew.web.routes}.
   *
   * @param method An HTTP method. Without one, every method. GET stands for HEAD too.
   * @param pattern A pattern as its mapping has it, such as /orders/{id}, or several, with stars.
   * @param budget A duration, or none.
   */
  public record RouteBudget(@Nullable String method, String pattern, String budget) {
    private static final String ENTRY = "in curfew.web.routes, ";

    /** Refuses a bad value by its property's name. */
    public RouteBudget {
      require(
          pattern != null && pattern.strip().startsWith("/"),
          ENTRY + "a pattern",
          pattern,
          "a path such as /orders/{id}");
      pattern = pattern.strip();
      method = method == null || method.isBlank() ? null : method.strip().toUpperCase(Locale.ROOT);
      require(
          method == null || Web.METHODS.contains(method),
          ENTRY + "the method of " + pattern,
          method,
          "an HTTP method");
      require(budget != null, ENTRY + "the budget of " + pattern, "missing", "a duration, or none");
      requirePositive(parse(budget), ENTRY + "the budget of " + pattern);
    }

    /** The budget, or null for none. */
    public @Nullable Duration duration() {
      return parse(budget);
    }

    private static @Nullable Duration parse(String budget) {
      String text = budget.strip();
      return text.equalsIgnoreCase(Budget.NONE) ? null : DurationStyle.detectAndParse(text);
    }
  }

  /**
   * The settings for JDBC.
   *
   * @param enabled Whether to wrap DataSource beans, so that a stop cancels their statements.
   * @param commitTime How long a commit that has begun, with its after-commit listeners, may go on
   *     after a stop.
   */
  public record Jdbc(
      @DefaultValue("true") boolean enabled, @DefaultValue("30s") Duration commitTime) {
    /** Refuses a bad value by its property's name. */
    public Jdbc {
      requirePositive(commitTime, "curfew.jdbc.commit-time");
    }
  }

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
   * @param interrupt Whether a stop may interrupt its work.
   * @param immediateInterrupt Whether a stop interrupts its work even while that is running.
   * @param detached Whether it ignores the enclosing deadline and stop. It then needs a budget.
   */
  public record NamedCurfew(
      @Nullable Duration budget,
      @Nullable Duration reserve,
      @Nullable String bulkhead,
      @DefaultValue("true") boolean interrupt,
      @DefaultValue("false") boolean immediateInterrupt,
      @DefaultValue("false") boolean detached) {}

  /**
   * An entry of {@code curfew.bulkheads}.
   *
   * @param maxRunning How many scopes may run at once.
   * @param maxQueued How many more may wait.
   * @param adaptive Whether it finds its own limit, in place of those two.
   */
  public record NamedBulkhead(
      int maxRunning, @DefaultValue("0") int maxQueued, @DefaultValue("false") boolean adaptive) {}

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
