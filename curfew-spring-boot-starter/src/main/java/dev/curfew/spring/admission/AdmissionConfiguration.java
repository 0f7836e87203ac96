package dev.curfew.spring.admission;

import dev.curfew.CurfewClock;
import dev.curfew.spring.Coverage;
import jakarta.servlet.DispatcherType;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;

/** Arrival times and admission for Spring MVC requests. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(AdmissionProperties.class)
public final class AdmissionConfiguration {
  private final Arrivals arrivals;
  private final Backlog backlog;

  AdmissionConfiguration(ObjectProvider<CurfewClock> clock) {
    arrivals = new Arrivals(clock.getIfAvailable());
    backlog = new Backlog(arrivals.now());
  }

  @Bean
  Admission curfewAdmission(AdmissionProperties properties) {
    return new Admission(properties.enabled(), arrivals, backlog);
  }

  @Bean
  ArrivalCustomizer curfewArrivalCustomizer(Coverage coverage) {
    return new ArrivalCustomizer(arrivals, coverage);
  }

  @Bean
  FilterRegistrationBean<ArrivalFilter> curfewArrivalFilter() {
    FilterRegistrationBean<ArrivalFilter> filter =
        new FilterRegistrationBean<>(new ArrivalFilter(arrivals, backlog));
    filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
    filter.setOrder(Ordered.HIGHEST_PRECEDENCE);
    return filter;
  }
}
