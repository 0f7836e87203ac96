package dev.curfew.spring.jdbc;

import dev.curfew.Discardable;
import java.lang.reflect.Method;
import java.sql.Connection;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * For a pool that declares its own type of connection, as Druid does. This gives a wrapped
 * connection that type: JDBC's methods go to the wrapper, and the others to the pool's connection.
 */
final class OwnConnectionType implements MethodInterceptor {
  private final Class<?> type;
  private final Connection wrapped;

  private OwnConnectionType(Class<?> type, Connection wrapped) {
    this.type = type;
    this.wrapped = wrapped;
  }

  static Object of(Class<?> type, Connection wrapped) {
    ProxyFactory proxy = new ProxyFactory();
    proxy.setTargetClass(type);
    proxy.setProxyTargetClass(!type.isInterface());
    proxy.addInterface(type.isInterface() ? type : Connection.class);
    proxy.addInterface(Discardable.class);
    proxy.addAdvice(new OwnConnectionType(type, wrapped));
    return proxy.getProxy(ClassUtils.getDefaultClassLoader());
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Method method = call.getMethod();
    Method jdbc =
        ReflectionUtils.findMethod(
            wrapped.getClass(), method.getName(), method.getParameterTypes());
    return jdbc != null && jdbc.getReturnType() == method.getReturnType()
        ? AopUtils.invokeJoinpointUsingReflection(wrapped, jdbc, call.getArguments())
        : AopUtils.invokeJoinpointUsingReflection(
            wrapped.unwrap(type), method, call.getArguments());
  }
}
