package dev.curfew.spring.mvc;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.RequestScopes;
import dev.curfew.spring.budgets.Budgets;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodClassKey;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.HandlerFunction;

/** Finds a request's {@link Route} from the properties and its handler's annotations. */
final class Routes {
  private static final String ENDPOINT =
      "org.springframework.boot.actuate.endpoint.annotation.Endpoint";

  /** A route's name. There are only so many, since neither part is ever the client's own text. */
  record Name(String method, String pattern) {
    static Name of(HttpServletRequest request) {
      String method = request.getMethod();
      Object pattern = request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
      String text = pattern == null ? "UNKNOWN" : pattern.toString();
      return new Name(
          CurfewProperties.Web.METHODS.contains(method) ? method : "OTHER",
          text.isEmpty() ? "/" : text);
    }

    @Override
    public String toString() {
      return method + " " + pattern;
    }
  }

  private final CurfewProperties.Web settings;
  private final RouteBudgets overrides;
  private final Budgets budgets;
  private final CurfewRuntime runtime;
  private final Map<MethodClassKey, Handler> methods = new ConcurrentHashMap<>();
  private final Handler functions;

  Routes(
      CurfewProperties.Web settings,
      RouteBudgets overrides,
      Budgets budgets,
      CurfewRuntime runtime) {
    this.settings = settings;
    this.overrides = overrides;
    this.budgets = budgets;
    this.runtime = runtime;
    this.functions = new Handler(ResolvableType.NONE, null, false);
  }

  /** Whether any request of this handler can have a route. */
  boolean concerns(@Nullable Object handler) {
    Handler known = handlerOf(handler);
    return known != null && (known.alwaysHasRoute() || !overrides.isEmpty());
  }

  /** Null for a request that Curfew leaves alone. */
  @Nullable Route of(HttpServletRequest request, @Nullable Object handler) {
    Handler known = handlerOf(handler);
    return known == null ? null : known.route(Name.of(request));
  }

  private @Nullable Handler handlerOf(@Nullable Object handler) {
    if (!(handler instanceof HandlerMethod method)) {
      return handler instanceof HandlerFunction ? functions : null;
    }
    MethodClassKey key = new MethodClassKey(method.getMethod(), method.getBeanType());
    Handler known = methods.get(key);
    return known != null ? known : methods.computeIfAbsent(key, unused -> read(method));
  }

  private Handler read(HandlerMethod method) {
    return new Handler(
        ResolvableType.forMethodParameter(method.getReturnType()),
        budgets.of(method.getMethod(), method.getBeanType()),
        isInfrastructure(method.getBeanType()));
  }

  /**
   * A heap dump or an error page is not the application's work. The actuator's operations, and
   * Spring's answer to OPTIONS, are classes inside their handler mappings. {@code ErrorController}
   * is told by its name, since Boot 4 moved it.
   */
  private static boolean isInfrastructure(Class<?> type) {
    return HandlerMapping.class.isAssignableFrom(type.getNestHost())
        || MergedAnnotations.from(type, SearchStrategy.TYPE_HIERARCHY).isPresent(ENDPOINT)
        || ClassUtils.getAllInterfacesForClassAsSet(type).stream()
            .map(Class::getName)
            .anyMatch(
                name ->
                    name.startsWith("org.springframework.boot.")
                        && name.endsWith(".ErrorController"));
  }

  /** One handler method, or all the functional endpoints. */
  private final class Handler {
    private final Style style;
    private final boolean longLived;
    private final boolean infrastructure;
    private final Budgets.Declared declared;
    private final Map<Name, Optional<Route>> routes = new ConcurrentHashMap<>();

    Handler(ResolvableType result, Budgets.@Nullable Declared annotated, boolean infrastructure) {
      this.style = Style.ofDeclared(result);
      this.longLived = Style.isLongLived(result);
      this.infrastructure = infrastructure;
      this.declared =
          annotated != null
              ? annotated
              : Budgets.Declared.NOTHING.withBudget(infrastructure ? null : settings.budget());
    }

    boolean alwaysHasRoute() {
      return needsScope(declared);
    }

    @Nullable Route route(Name name) {
      Optional<Route> known = routes.get(name);
      return (known != null ? known : routes.computeIfAbsent(name, this::create)).orElse(null);
    }

    private Optional<Route> create(Name name) {
      CurfewProperties.RouteBudget override = infrastructure ? null : overrides.find(name);
      Duration time = override == null ? null : override.duration();
      Budgets.Declared budget = override == null ? declared : declared.withBudget(time);
      if (!needsScope(budget)) {
        return Optional.empty();
      }
      Curfew curfew =
          budget
              .curfew()
              .apply(name.toString())
              .withTag(RequestScopes.TAG, name.toString())
              .withDiscard(DroppedValues::release)
              .withRuntime(runtime);
      boolean budgeted = !budget.exempt();
      boolean callerMayStop =
          budget.callerMayStop() || (budgeted && settings.callerMayStop().contains(name.method()));
      return Optional.of(new Route(curfew, style, longLived, budgeted, callerMayStop));
    }

    private boolean needsScope(Budgets.Declared budget) {
      return !budget.exempt() || budget.callerMayStop() || style != Style.BLOCKING;
    }
  }
}
