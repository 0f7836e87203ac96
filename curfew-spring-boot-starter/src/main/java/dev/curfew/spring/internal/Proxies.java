package dev.curfew.spring.internal;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.util.ClassUtils;

/** Proxies that can stand wherever their target's class is expected. */
public final class Proxies {
  private Proxies() {}

  /** A subclass of the target's class if there can be one, and else only its interfaces. */
  public static Object around(Object target, MethodInterceptor advice) {
    ProxyFactory proxy = new ProxyFactory(target);
    proxy.setProxyTargetClass(canExtend(target.getClass()));
    proxy.addAdvice(advice);
    return proxy.getProxy(ClassUtils.getDefaultClassLoader());
  }

  /** A final method would run on the proxy's own fields, which are empty. */
  public static boolean canExtend(Class<?> type) {
    return (type.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE)) == 0
        && Stream.of(ClassUtils.getUserClass(type).getMethods())
            .filter(method -> method.getDeclaringClass() != Object.class)
            .map(Method::getModifiers)
            .noneMatch(modifiers -> Modifier.isFinal(modifiers) && !Modifier.isStatic(modifiers));
  }
}
