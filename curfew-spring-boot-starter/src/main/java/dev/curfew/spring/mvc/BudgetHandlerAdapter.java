package dev.curfew.spring.mvc;

import static java.util.Objects.requireNonNull;

import dev.curfew.Curfew;
import dev.curfew.spring.budgets.Budgets;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.HandlerFunction;

/**
 * Takes the handlers that have a budget, or may get one from their async timeout, and runs each
 * request through an {@link Exchange} around Spring's own adapter. No other request comes here.
 *
 * <p>An adapter is the one extension point that encloses exactly the handler: filters, interceptors
 * and exception handlers all run outside the scope, and so are never interrupted.
 */
final class BudgetHandlerAdapter implements HandlerAdapter, Ordered {
  private final WebSupport support;
  private final Budgets budgets;
  private final HandlerAdapters adapters;
  private final Map<MethodClassKey, Optional<Route>> routes = new ConcurrentHashMap<>();
  private final @Nullable Route functions;

  BudgetHandlerAdapter(WebSupport support, Budgets budgets, HandlerAdapters adapters) {
    this.support = support;
    this.budgets = budgets;
    this.adapters = adapters;
    this.functions =
        support.settings().budget() == null
            ? null
            : new Route(Style.BLOCKING, byDefault(true), support);
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public boolean supports(Object handler) {
    return route(handler) != null;
  }

  @Override
  public @Nullable ModelAndView handle(
      HttpServletRequest request, HttpServletResponse response, Object handler) throws Exception {
    HandlerAdapter adapter = adapters.find(request, handler);
    DispatcherType dispatch = request.getDispatcherType();
    if (dispatch == DispatcherType.ERROR || dispatch == DispatcherType.INCLUDE) {
      return adapter.handle(request, response, handler);
    }
    if (dispatch == DispatcherType.ASYNC
        && WebAsyncUtils.getAsyncManager(request).hasConcurrentResult()) {
      return Exchange.resume(adapter, request, response, handler);
    }
    Route route = requireNonNull(route(handler));
    return new Exchange(route, support, request, response).handle(adapter, handler);
  }

  /** Abstract in Spring 6, and gone in 7. */
  @Override
  @SuppressWarnings("deprecation")
  public long getLastModified(HttpServletRequest request, Object handler) {
    return -1;
  }

  private @Nullable Route route(Object handler) {
    if (!(handler instanceof HandlerMethod method)) {
      return handler instanceof HandlerFunction ? functions : null;
    }
    MethodClassKey key = new MethodClassKey(method.getMethod(), method.getBeanType());
    Optional<Route> known = routes.get(key);
    return (known != null ? known : routes.computeIfAbsent(key, k -> create(method))).orElse(null);
  }

  private Optional<Route> create(HandlerMethod handler) {
    Class<?> type = handler.getBeanType();
    Budgets.Declared own = budgets.of(handler.getMethod(), type);
    // A heap dump or a health check is not the application's work.
    Budgets.Declared declared =
        own != null ? own : byDefault(!type.getName().startsWith("org.springframework."));
    Style style = Style.ofDeclared(ResolvableType.forMethodParameter(handler.getReturnType()));
    return declared.exempt() && style == Style.BLOCKING
        ? Optional.empty()
        : Optional.of(new Route(style, declared, support));
  }

  private Budgets.Declared byDefault(boolean applies) {
    Duration budget = support.settings().budget();
    return budget == null || !applies
        ? new Budgets.Declared(Curfew::inherit, true, false)
        : new Budgets.Declared(name -> Curfew.of(name, budget), false, false);
  }
}
