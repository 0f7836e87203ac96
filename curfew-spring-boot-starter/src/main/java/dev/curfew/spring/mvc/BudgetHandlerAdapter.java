package dev.curfew.spring.mvc;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.ModelAndView;

/**
 * Takes the handlers that have a budget, or whose work an async timeout may stop, and runs each
 * request through an {@link Exchange} around Spring's own adapter.
 *
 * <p>An adapter is the one extension point that encloses exactly the handler: filters, interceptors
 * and exception handlers all run outside the scope, and so are never interrupted.
 */
final class BudgetHandlerAdapter implements HandlerAdapter, Ordered {
  private final WebSupport support;
  private final Routes routes;
  private final HandlerAdapters adapters;

  BudgetHandlerAdapter(WebSupport support, Routes routes, HandlerAdapters adapters) {
    this.support = support;
    this.routes = routes;
    this.adapters = adapters;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public boolean supports(Object handler) {
    return routes.concerns(handler);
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
      Exchange exchange = Exchange.of(request);
      return exchange == null
          ? adapter.handle(request, response, handler)
          : exchange.resume(adapter, request, response, handler);
    }
    Route route = routes.of(request, handler);
    return route == null
        ? adapter.handle(request, response, handler)
        : new Exchange(route, support, request, response).handle(adapter, handler);
  }

  /** Abstract in Spring 6, and gone in 7. */
  @Override
  @SuppressWarnings("deprecation")
  public long getLastModified(HttpServletRequest request, Object handler) {
    return -1;
  }
}
