package dev.curfew.spring.budgets;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.Curfews;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The beans that read and apply {@code @Budget}. The main auto-configuration imports it. */
@Configuration(proxyBeanMethods = false)
final class BudgetsConfiguration {
  @Bean
  Budgets curfewBudgets(Curfews curfews, Environment environment) {
    return new Budgets(curfews, environment);
  }

  @Bean
  static BudgetPostProcessor curfewBudgetPostProcessor(
      ObjectProvider<Budgets> budgets, Coverage coverage, Environment environment) {
    return new BudgetPostProcessor(budgets, coverage, environment);
  }
}
