package dev.curfew.spring;

import dev.curfew.Bulkhead;
import dev.curfew.ContextCarrier;
import dev.curfew.CurfewClock;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewRuntime;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;

/** The runtime, the named curfews, and {@link Budget} on the methods of beans. */
@AutoConfiguration
@EnableConfigurationProperties(CurfewProperties.class)
@Import(CurfewAutoConfiguration.BudgetsOfBeans.class)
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
            .cleanUpTime(properties.cleanUpTime())
            .shutdownWait(properties.shutdownWait())
            .observeOnly(properties.observeOnly());
    properties.sparedLibraries().forEach(code -> builder.spareLibrary(code.strip()));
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
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Coverage curfewCoverage() {
    Coverage coverage = new Coverage();
    SupportedVersions.check(SpringBootVersion.getVersion(), coverage);
    return coverage;
  }

  /** By name, since that package depends on this one. */
  static final class BudgetsOfBeans implements ImportSelector {
    @Override
    public String[] selectImports(AnnotationMetadata importer) {
      return new String[] {"dev.curfew.spring.budgets.BudgetsConfiguration"};
    }
  }
}
