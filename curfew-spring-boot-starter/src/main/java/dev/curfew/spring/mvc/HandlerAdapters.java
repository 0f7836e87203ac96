package dev.curfew.spring.mvc;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * The adapters that each dispatcher servlet would use without the starter. One in a child context
 * inherits the starter's adapter, but has converters, resolvers and advice of its own.
 */
final class HandlerAdapters
    implements SmartInitializingSingleton, ApplicationListener<ApplicationContextEvent> {
  private final ApplicationContext context;
  private final Map<Object, List<HandlerAdapter>> ofChildren = new ConcurrentHashMap<>();
  private volatile List<HandlerAdapter> own = List.of();

  HandlerAdapters(ApplicationContext context) {
    this.context = context;
  }

  /** Runs after the application has had its turn to rearrange Spring's adapter. */
  @Override
  public void afterSingletonsInstantiated() {
    own = hook(context);
  }

  @Override
  public void onApplicationEvent(ApplicationContextEvent event) {
    if (event.getApplicationContext() instanceof WebApplicationContext child && child != context) {
      if (event instanceof ContextRefreshedEvent) {
        ofChildren.put(child, hook(child));
      } else if (event instanceof ContextClosedEvent) {
        ofChildren.remove(child);
      }
    }
  }

  HandlerAdapter find(HttpServletRequest request, Object handler) throws ServletException {
    Object child =
        ofChildren.isEmpty()
            ? null
            : request.getAttribute(DispatcherServlet.WEB_APPLICATION_CONTEXT_ATTRIBUTE);
    for (HandlerAdapter adapter : child == null ? own : ofChildren.getOrDefault(child, own)) {
      if (adapter.supports(handler)) {
        return adapter;
      }
    }
    throw new ServletException("No HandlerAdapter bean supports " + handler);
  }

  /** Finds them as the servlet does. */
  private static List<HandlerAdapter> hook(ApplicationContext context) {
    List<HandlerAdapter> adapters =
        BeanFactoryUtils.beansOfTypeIncludingAncestors(context, HandlerAdapter.class, true, false)
            .values()
            .stream()
            .filter(adapter -> !(adapter instanceof BudgetHandlerAdapter))
            .sorted(AnnotationAwareOrderComparator.INSTANCE)
            .toList();
    for (HandlerAdapter adapter : adapters) {
      if (adapter instanceof RequestMappingHandlerAdapter mapping) {
        HandlerHooks.install(mapping);
      }
    }
    return adapters;
  }
}
