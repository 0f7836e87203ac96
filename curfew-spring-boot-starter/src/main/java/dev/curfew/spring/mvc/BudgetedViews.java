package dev.curfew.spring.mvc;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.SmartView;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.ViewResolver;
import org.springframework.web.servlet.support.RequestContextUtils;
import org.springframework.web.servlet.view.UrlBasedViewResolver;

/**
 * Has a budgeted request's view rendered in its scope. The dispatcher servlet offers no hook around
 * rendering, so this, the last interceptor to see the view, puts a wrapper in its place.
 */
final class BudgetedViews implements HandlerInterceptor {
  @Override
  public void postHandle(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable ModelAndView result)
      throws Exception {
    Exchange exchange = result == null ? null : Exchange.of(request);
    if (result == null || exchange == null || !exchange.takeView()) {
      return;
    }
    String name = result.getViewName();
    View view = name == null ? result.getView() : resolve(name, request);
    if (view == null || (view instanceof SmartView smart && smart.isRedirectView())) {
      exchange.close();
    } else {
      result.setView(new InScope(exchange, result, name, view));
    }
  }

  /** Asks the resolvers as the servlet does. A forward has none, since its target has a route. */
  private static @Nullable View resolve(String name, HttpServletRequest request) throws Exception {
    ApplicationContext context = RequestContextUtils.findWebApplicationContext(request);
    if (context == null || name.startsWith(UrlBasedViewResolver.FORWARD_URL_PREFIX)) {
      return null;
    }
    List<ViewResolver> resolvers =
        BeanFactoryUtils.beansOfTypeIncludingAncestors(context, ViewResolver.class, true, false)
            .values()
            .stream()
            .sorted(AnnotationAwareOrderComparator.INSTANCE)
            .toList();
    Locale locale = RequestContextUtils.getLocale(request);
    for (ViewResolver resolver : resolvers) {
      View view = resolver.resolveViewName(name, locale);
      if (view != null) {
        return view;
      }
    }
    return null;
  }

  private record InScope(Exchange exchange, ModelAndView result, @Nullable String name, View view)
      implements View {
    @Override
    public @Nullable String getContentType() {
      return view.getContentType();
    }

    @Override
    public void render(
        @Nullable Map<String, ?> model, HttpServletRequest request, HttpServletResponse response)
        throws Exception {
      // The wrapper has done its job, and whoever looks later, such as MockMvc, must not find it.
      if (name == null) {
        result.setView(view);
      } else {
        result.setViewName(name);
      }
      exchange.render(response, gated -> view.render(model, request, gated));
    }
  }
}
