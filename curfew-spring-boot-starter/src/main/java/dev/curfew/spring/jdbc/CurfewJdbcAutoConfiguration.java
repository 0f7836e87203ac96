package dev.curfew.spring.jdbc;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;

/** Makes a stop cancel the statements of every data source bean. */
@AutoConfiguration(after = CurfewAutoConfiguration.class)
@ConditionalOnBean(Coverage.class)
public final class CurfewJdbcAutoConfiguration {
  CurfewJdbcAutoConfiguration() {}

  @Bean
  static JdbcPostProcessors curfewJdbcPostProcessors() {
    return new JdbcPostProcessors();
  }
}
