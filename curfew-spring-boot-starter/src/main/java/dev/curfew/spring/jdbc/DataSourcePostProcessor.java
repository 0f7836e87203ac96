package dev.curfew.spring.jdbc;

import dev.curfew.jdbc.CurfewJdbc;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.internal.Proxies;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/**
 * Makes {@link DataSource} beans obey the current curfew. The proxy is a subclass of the pool, and
 * only its connections differ, so injection by the pool's type, metrics and health work as before.
 */
final class DataSourcePostProcessor implements BeanPostProcessor, Ordered {
  /** Its connections are those of a transaction, and come from a bean that is wrapped itself. */
  private static final String RELAY =
      "org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy";

  /** It tells Spring which connections to leave open, and knows them by identity. */
  private static final String SMART = "org.springframework.jdbc.datasource.SmartDataSource";

  private static final String METADATA_PROVIDER =
      "org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider";

  private final Coverage coverage;
  private final boolean enabled;

  DataSourcePostProcessor(Coverage coverage, boolean enabled) {
    this.coverage = coverage;
    this.enabled = enabled;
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
    String subject = "DataSource " + name;
    if (!enabled) {
      coverage.turnedOff(subject, "curfew.jdbc.enabled");
      return bean;
    }
    coverage.covered(subject, "a stop cancels its statements");
    DataSource wrapped = CurfewJdbc.wrap(pool);
    if (wrapped == pool) {
      return bean;
    }
    Class<?> type = bean.getClass();
    if (needsItsOwnConnections(type)) {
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
    return Proxies.around(bean, call -> invoke(call, wrapped));
  }

  /** Before decorators that would hide the pool's type. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 1;
  }

  private static @Nullable Object invoke(MethodInvocation call, DataSource wrapped)
      throws Throwable {
    if (!call.getMethod().getName().equals("getConnection")) {
      return call.proceed();
    }
    Object[] arguments = call.getArguments();
    Class<?>[] types = call.getMethod().getParameterTypes();
    if (types.length == 0) {
      return wrapped.getConnection();
    }
    return Arrays.equals(types, new Class<?>[] {String.class, String.class})
        ? wrapped.getConnection((String) arguments[0], (String) arguments[1])
        : call.proceed();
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

  /** A wrapped connection is only a {@link Connection}, whatever subtype the pool declares. */
  private static boolean needsItsOwnConnections(Class<?> type) {
    return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
            .anyMatch(parent -> parent.getName().equals(SMART))
        || ClassUtils.getMethod(type, "getConnection").getReturnType() != Connection.class;
  }

  private static boolean isRelay(Class<?> type) {
    return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
        .anyMatch(parent -> parent.getName().equals(RELAY));
  }
}
