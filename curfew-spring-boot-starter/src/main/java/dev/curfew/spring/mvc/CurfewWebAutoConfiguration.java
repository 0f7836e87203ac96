package dev.curfew.spring.mvc;

import dev.curfew.CurfewRuntime;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.LateResults;
import dev.curfew.spring.budgets.Budgets;
import dev.curfew.spring.container.DisconnectWatcher;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.support.DefaultHandlerExceptionResolver;

/** Budgets for Spring MVC requests. */
@AutoConfiguration(after = CurfewAutoConfiguration.class)
@ConditionalOnBean(Coverage.class)
@ConditionalOnClass(DispatcherServlet.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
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
  BudgetHandlerAdapter curfewHandlerAdapter(
      CurfewProperties properties,
      CurfewRuntime runtime,
      Budgets budgets,
      DisconnectWatcher watcher,
      LateResults lateResults,
      HandlerAdapters adapters) {
    return new BudgetHandlerAdapter(
        new WebSupport(properties.web(), runtime, watcher, lateResults), budgets, adapters);
  }

  @Bean
  WebMvcConfigurer curfewWebMvcConfigurer(CurfewProperties properties) {
    return new WebMvcConfigurer() {
      // After the application's handlers, and before Spring's fallback.
      @Override
      public void extendHandlerExceptionResolvers(List<HandlerExceptionResolver> resolvers) {
        int place = 0;
        while (place < resolvers.size()
            && !(resolvers.get(place) instanceof DefaultHandlerExceptionResolver)) {
          place++;
        }
        resolvers.add(place, new ProblemResolver(properties.web().timeoutStatus()));
      }
    };
  }
}
