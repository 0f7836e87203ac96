package dev.curfew.spring.client;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.CurfewProperties;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.web.client.RestClient;

/** Makes the clients of Boot's {@code RestClient} and {@code RestTemplate} builders stop. */
@AutoConfiguration(after = CurfewAutoConfiguration.class)
@ConditionalOnBean(Coverage.class)
@ConditionalOnClass(RestClient.class)
public final class CurfewHttpClientAutoConfiguration {
  CurfewHttpClientAutoConfiguration() {}

  @Bean
  @Nullable RequestFactories curfewRequestFactories(
      CurfewProperties properties, Coverage coverage) {
    return properties.http().enabled() ? new RequestFactories(properties.http(), coverage) : null;
  }

  /** Not a condition, to which {@code off} and {@code no} would mean on. */
  @Bean
  static ClientBuilderPostProcessor curfewClientBuilderPostProcessor(
      ObjectProvider<RequestFactories> factories, Environment environment) {
    return new ClientBuilderPostProcessor(
        factories, environment.getProperty("curfew.http.enabled", Boolean.class, true));
  }
}
