package dev.curfew.spring.reactive;

import dev.curfew.Registration;
import dev.curfew.reactor.CurfewReactor;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Lets a subscription's scope follow its work to Reactor's schedulers. */
@AutoConfiguration(after = CurfewAutoConfiguration.class)
@ConditionalOnBean(Coverage.class)
@ConditionalOnClass(name = "reactor.core.publisher.Mono")
public final class CurfewReactorAutoConfiguration {
  CurfewReactorAutoConfiguration() {}

  @Bean
  static SchedulerHook curfewSchedulerHook() {
    return new SchedulerHook();
  }

  /** A post-processor, so that it is there before any bean makes a publisher. */
  static final class SchedulerHook implements BeanFactoryPostProcessor, DisposableBean {
    private final Registration hook = CurfewReactor.followSchedulers();

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {}

    @Override
    public void destroy() {
      hook.close();
    }
  }
}
