package dev.curfew.spring;

import dev.curfew.Bulkhead;
import dev.curfew.ContextCarrier;
import dev.curfew.CurfewClock;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewRuntime;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** The runtime, the named curfews, {@link Budget} on the methods of beans, and JDBC. */
@AutoConfiguration
@EnableConfigurationProperties(CurfewProperties.class)
public final class CurfewAutoConfiguration {
  CurfewAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  CurfewRuntime curfewRuntime(
      CurfewProperties properties,
      ObjectProvider<CurfewClock> clock,
      ObjectProvider<CurfewListener> listeners,
      ObjectProvider<ContextCarrier> carriers) {
    CurfewRuntime.Builder builder =
        CurfewRuntime.builder()
            .gracePeriod(properties.gracePeriod())
            .shutdownWait(properties.shutdownWait())
            .observeOnly(properties.observeOnly());
    clock.ifAvailable(builder::clock);
    listeners.orderedStream().forEach(builder::listener);
    carriers.orderedStream().forEach(builder::contextCarrier);
    return builder.build();
  }

  @Bean
  RuntimeLifecycle curfewRuntimeLifecycle(CurfewRuntime runtime, ApplicationContext context) {
    return new RuntimeLifecycle(runtime, context);
  }

  @Bean
  Curfews curfews(CurfewProperties properties, ObjectProvider<Bulkhead> bulkheads) {
    return new Curfews(properties, bulkheads.stream().distinct().toList());
  }

  @Bean
  LateResults curfewLateResults() {
    return new LateResults();
  }

  @Bean
  Budgets curfewBudgets(Curfews curfews, Environment environment) {
    return new Budgets(curfews, environment);
  }

  @Bean
  static BudgetPostProcessor curfewBudgetPostProcessor(
      ObjectProvider<Budgets> budgets, Coverage coverage, Environment environment) {
    return new BudgetPostProcessor(budgets, coverage, environment);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Coverage curfewCoverage() {
    return new Coverage();
  }

  @Bean
  static DataSourcePostProcessor curfewDataSourcePostProcessor(
      Coverage coverage, Environment environment) {
    return new DataSourcePostProcessor(
        coverage, environment.getProperty("curfew.jdbc.enabled", Boolean.class, true));
  }
}
