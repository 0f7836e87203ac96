package dev.curfew.spring.jdbc;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Makes a stop cancel the statements of every data source bean. */
@AutoConfiguration(after = CurfewAutoConfiguration.class)
@ConditionalOnBean(Coverage.class)
public final class CurfewJdbcAutoConfiguration {
  CurfewJdbcAutoConfiguration() {}

  @Bean
  static DataSourcePostProcessor curfewDataSourcePostProcessor(
      Coverage coverage, Environment environment) {
    return new DataSourcePostProcessor(
        coverage, environment.getProperty("curfew.jdbc.enabled", Boolean.class, true));
  }
}
