package dev.curfew.spring.jdbc;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewProperties;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Adds this package's bean post-processors before Spring makes any of its own. As beans they would
 * miss a pool that is made early, because another post-processor depends on it. Coming first, they
 * also see a pool before any decorator hides its type.
 */
final class JdbcPostProcessors implements BeanFactoryPostProcessor, SmartInitializingSingleton {
  private static final String TRANSACTIONS =
      "org.springframework.transaction.TransactionExecutionListener";

  private Runnable reportUnseen = () -> {};

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    CurfewProperties.Jdbc settings =
        Binder.get(beans.getBean("environment", Environment.class))
            .bindOrCreate("curfew.jdbc", CurfewProperties.Jdbc.class);
    DataSourcePostProcessor pools =
        new DataSourcePostProcessor(beans.getBean(Coverage.class), settings);
    beans.addBeanPostProcessor(pools);
    reportUnseen = () -> pools.reportUnseen(beans);
    if (settings.enabled() && ClassUtils.isPresent(TRANSACTIONS, getClass().getClassLoader())) {
      beans.addBeanPostProcessor(new AfterCommitGuard(settings.commitTime()));
    }
  }

  @Override
  public void afterSingletonsInstantiated() {
    reportUnseen.run();
  }
}
