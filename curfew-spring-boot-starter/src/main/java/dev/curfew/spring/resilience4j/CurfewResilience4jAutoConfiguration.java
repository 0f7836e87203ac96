package dev.curfew.spring.resilience4j;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Makes Resilience4j's circuit breakers ignore calls that failed because their caller left. */
@AutoConfiguration(after = CurfewAutoConfiguration.class)
@ConditionalOnBean(Coverage.class)
@ConditionalOnClass(CircuitBreakerRegistry.class)
public final class CurfewResilience4jAutoConfiguration {
  CurfewResilience4jAutoConfiguration() {}

  @Bean
  static CircuitBreakerPostProcessor curfewCircuitBreakerPostProcessor() {
    return new CircuitBreakerPostProcessor();
  }
}
