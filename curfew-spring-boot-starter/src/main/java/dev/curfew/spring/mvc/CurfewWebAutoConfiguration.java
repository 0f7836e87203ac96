package dev.curfew.spring.mvc;

import dev.curfew.CurfewRuntime;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.LateResults;
import dev.curfew.spring.admission.Admission;
import dev.curfew.spring.admission.AdmissionConfiguration;
import dev.curfew.spring.budgets.Budgets;
import dev.curfew.spring.container.DisconnectWatcher;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.support.DefaultHandlerExceptionResolver;

/** Budgets for Spring MVC requests. */
@AutoConfiguration(after = CurfewAutoConfiguration.class)
@ConditionalOnBean(Coverage.class)
@ConditionalOnClass(DispatcherServlet.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Import(AdmissionConfiguration.class)
public final class CurfewWebAutoConfiguration {
  CurfewWebAutoConfiguration() {}

  @Bean
  DisconnectWatcher curfewDisconnectWatcher(
      CurfewProperties properties, CurfewRuntime runtime, Coverage coverage) {
    return new DisconnectWatcher(properties.web(), runtime, coverage);
  }

  @Bean
  HandlerAdapters curfewHandlerAdapters(ApplicationContext context) {
    return new HandlerAdapters(context);
  }

  @Bean
  RouteBudgets curfewRouteBudgets(
      CurfewProperties properties, ApplicationContext context, Coverage coverage) {
    return new RouteBudgets(properties.web().routes(), context, coverage);
  }

  @Bean
  Routes curfewRoutes(
      CurfewProperties properties, RouteBudgets overrides, Budgets budgets, CurfewRuntime runtime) {
    return new Routes(properties.web(), overrides, budgets, runtime);
  }

  @Bean
  WebSupport curfewWebSupport(
      CurfewProperties properties,
      CurfewRuntime runtime,
      DisconnectWatcher watcher,
      LateResults lateResults,
      Admission admission) {
    CurfewProperties.Web settings = properties.web();
    Timeouts timeouts = new Timeouts(settings.timeoutStatus());
    return new WebSupport(
        settings, runtime, watcher, lateResults, admission, timeouts, new TimeoutLog());
  }

  @Bean
  BudgetHandlerAdapter curfewHandlerAdapter(
      WebSupport support, Routes routes, HandlerAdapters adapters) {
    CallableExecutor.check();
    return new BudgetHandlerAdapter(support, routes, adapters);
  }

  /**
   * Its beans are looked up late. They need the runtime's listeners, which may need Spring MVC's
   * own beans, which need this one.
   */
  @Bean
  WebMvcConfigurer curfewWebMvcConfigurer(
      ObjectProvider<Routes> routes, ObjectProvider<WebSupport> support) {
    return new WebMvcConfigurer() {
      @Override
      public void addInterceptors(InterceptorRegistry registry) {
        // The first to be called before the handler is the last to be called after it.
        registry.addInterceptor(new BudgetedViews()).order(Ordered.HIGHEST_PRECEDENCE);
      }

      // After the application's handlers, and before Spring's fallback.
      @Override
      public void extendHandlerExceptionResolvers(List<HandlerExceptionResolver> resolvers) {
        int place = 0;
        while (place < resolvers.size()
            && !(resolvers.get(place) instanceof DefaultHandlerExceptionResolver)) {
          place++;
        }
        resolvers.add(place, new ProblemResolver(routes::getObject, support::getObject));
      }
    };
  }
}
