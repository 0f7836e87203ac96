package dev.curfew.spring.resilience4j;

import dev.curfew.spring.CallerLeft;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ConcurrentReferenceHashMap.ReferenceType;
import org.springframework.util.ReflectionUtils;

/**
 * Wraps each circuit breaker that is a bean, or that a registry bean hands out. A call that failed
 * because its caller left gives its permission back, and counts neither as a failure nor a success.
 *
 * <p>A breaker's configuration cannot change, and replacing the breaker would lose the listeners
 * that the application has put on it. So the breaker stays, behind a proxy.
 */
final class CircuitBreakerPostProcessor implements BeanPostProcessor {
  private static final CallerLeft CALLER_LEFT = new CallerLeft();

  /** Only a cache: two proxies of one breaker are equal, and behave alike. */
  private final Map<CircuitBreaker, CircuitBreaker> proxies =
      new ConcurrentReferenceHashMap<>(16, ReferenceType.WEAK);

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof CircuitBreakerRegistry registry) {
      return proxy(
          registry,
          (proxy, method, args) ->
              ReflectionUtils.isEqualsMethod(method)
                  ? Boolean.valueOf(proxy == args[0])
                  : wrapResult(forward(registry, method, args)));
    }
    return wrap(bean);
  }

  private @Nullable Object wrapResult(@Nullable Object result) {
    if (result instanceof Optional<?> found) {
      return found.map(this::wrap);
    }
    if (result instanceof Set<?> all) {
      return all.stream().map(this::wrap).collect(Collectors.toSet());
    }
    return result == null ? null : wrap(result);
  }

  private Object wrap(Object value) {
    return value instanceof CircuitBreaker breaker && unwrap(breaker) == value
        ? proxies.computeIfAbsent(
            breaker, plain -> (CircuitBreaker) proxy(plain, new IgnoringHangUps(plain)))
        : value;
  }

  private static @Nullable Object unwrap(@Nullable Object value) {
    return value != null
            && Proxy.isProxyClass(value.getClass())
            && Proxy.getInvocationHandler(value) instanceof IgnoringHangUps handler
        ? handler.breaker
        : value;
  }

  private static Object proxy(Object target, InvocationHandler handler) {
    return Proxy.newProxyInstance(
        target.getClass().getClassLoader(), ClassUtils.getAllInterfaces(target), handler);
  }

  private static @Nullable Object forward(Object target, Method method, Object @Nullable [] args)
      throws Throwable {
    return AopUtils.invokeJoinpointUsingReflection(
        target, method, args == null ? new Object[0] : args);
  }

  private record IgnoringHangUps(CircuitBreaker breaker) implements InvocationHandler {
    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] args)
        throws Throwable {
      if (ReflectionUtils.isEqualsMethod(method) && args != null) {
        return breaker.equals(unwrap(args[0]));
      }
      if (method.isDefault()) {
        // Such as executeSupplier, which must report its error to the proxy.
        return InvocationHandler.invokeDefault(proxy, method, args);
      }
      if (method.getName().equals("onError")
          && args != null
          && args[args.length - 1] instanceof Throwable error
          && CALLER_LEFT.test(error)) {
        breaker.releasePermission();
        return null;
      }
      return forward(breaker, method, args);
    }
  }
}
