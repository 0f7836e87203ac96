package dev.curfew.spring.jdbc;

import dev.curfew.jdbc.CurfewJdbc;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.internal.Proxies;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.util.ClassUtils;

/**
 * Makes {@link DataSource} beans obey the current curfew. The proxy is a subclass of the pool, and
 * only its connections differ, so injection by the pool's type, metrics and health work as before.
 */
final class DataSourcePostProcessor implements BeanPostProcessor {
  /** Its connections are those of a transaction, and come from a bean that is wrapped itself. */
  private static final String RELAY =
      "org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy";

  /** It tells Spring which connections to leave open, and knows them by identity. */
  private static final String SMART = "org.springframework.jdbc.datasource.SmartDataSource";

  private static final String METADATA_PROVIDER =
      "org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider";

  private final Coverage coverage;
  private final CurfewProperties.Jdbc settings;

  /** The names of the data sources that have come by. */
  private final Set<String> seen = ConcurrentHashMap.newKeySet();

  DataSourcePostProcessor(Coverage coverage, CurfewProperties.Jdbc settings) {
    this.coverage = coverage;
    this.settings = settings;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (Stream.of(bean.getClass().getInterfaces())
        .anyMatch(type -> type.getName().equals(METADATA_PROVIDER))) {
      return Proxies.around(bean, DataSourcePostProcessor::showThePoolItself);
    }
    if (!(bean instanceof DataSource pool) || isRelay(bean.getClass())) {
      return bean;
    }
    seen.add(name);
    String subject = "DataSource " + name;
    if (!settings.enabled()) {
      coverage.turnedOff(subject, "curfew.jdbc.enabled");
      return bean;
    }
    coverage.covered(subject, "a stop cancels its statements");
    List<String> gaps = CurfewJdbc.gaps();
    if (!gaps.isEmpty()) {
      coverage.notCovered("JDBC drivers and pools", String.join(" ", gaps));
    }
    DataSource wrapped = CurfewJdbc.wrap(pool, settings.commitTime());
    if (wrapped == pool) {
      return bean;
    }
    Class<?> type = bean.getClass();
    Class<?> declared = ClassUtils.getMethod(type, "getConnection").getReturnType();
    if (isSmart(type) || !Proxies.canExtend(declared)) {
      coverage.notCovered(
          subject,
          "its statements cannot be cancelled, since "
              + type.getName()
              + " would not work with wrapped connections. If it is a pool, make"
              + " CurfewJdbc.wrap(dataSource) the bean.");
      return bean;
    }
    boolean injectableByType = Modifier.isPublic(type.getModifiers()) && !Proxy.isProxyClass(type);
    if (injectableByType && !Proxies.canExtend(type)) {
      coverage.notCovered(
          subject,
          "its statements cannot be cancelled, since "
              + type.getName()
              + " is final or has final methods. Make CurfewJdbc.wrap(dataSource) the bean.");
      return bean;
    }
    return Proxies.around(bean, call -> invoke(call, wrapped, declared));
  }

  /** Finds the data sources that were registered ready-made, or before any post-processor. */
  void reportUnseen(SingletonBeanRegistry beans) {
    for (String name : beans.getSingletonNames()) {
      if (settings.enabled()
          && !seen.contains(name)
          && beans.getSingleton(name) instanceof DataSource pool
          && !isRelay(pool.getClass())
          && CurfewJdbc.wrap(pool) != pool) {
        coverage.notCovered(
            "DataSource " + name,
            "its statements cannot be cancelled, since no bean post-processor was applied to it."
                + " Make CurfewJdbc.wrap(dataSource) the bean.");
      }
    }
  }

  private static @Nullable Object invoke(
      MethodInvocation call, DataSource wrapped, Class<?> declared) throws Throwable {
    if (!call.getMethod().getName().equals("getConnection")) {
      return call.proceed();
    }
    Object[] arguments = call.getArguments();
    Class<?>[] types = call.getMethod().getParameterTypes();
    Connection connection;
    if (types.length == 0) {
      connection = wrapped.getConnection();
    } else if (Arrays.equals(types, new Class<?>[] {String.class, String.class})) {
      connection = wrapped.getConnection((String) arguments[0], (String) arguments[1]);
    } else {
      return call.proceed();
    }
    return declared.isInstance(connection)
        ? connection
        : OwnConnectionType.of(declared, connection);
  }

  /** Boot's pool gauges read a private field of the pool, and a proxy's fields are empty. */
  private static @Nullable Object showThePoolItself(MethodInvocation call) throws Throwable {
    Object[] arguments = call.getArguments();
    if (arguments.length == 1
        && arguments[0] instanceof DataSource proxy
        && AopProxyUtils.getSingletonTarget(proxy) instanceof DataSource pool) {
      arguments[0] = pool;
    }
    return call.proceed();
  }

  private static boolean isSmart(Class<?> type) {
    return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
        .anyMatch(parent -> parent.getName().equals(SMART));
  }

  private static boolean isRelay(Class<?> type) {
    return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
        .anyMatch(parent -> parent.getName().equals(RELAY));
  }
}
