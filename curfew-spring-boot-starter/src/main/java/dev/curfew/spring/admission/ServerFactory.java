package dev.curfew.spring.admission;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.util.ReflectionUtils;

/** Boot's web server factory, called by name: its types moved between Boot 3 and 4. */
record ServerFactory(Object target) {
  boolean has(String method) {
    return find(method).isPresent();
  }

  @Nullable Object call(String method) {
    return ReflectionUtils.invokeMethod(require(method), target);
  }

  void call(String method, Object argument) {
    ReflectionUtils.invokeMethod(require(method), target, argument);
  }

  /** Calls a method that takes any number of customizers, each of which takes a {@code T}. */
  <T> void addCustomizer(String method, Class<T> subject, Consumer<T> customize) {
    Class<?> type = require(method).getParameterTypes()[0].getComponentType();
    MethodInterceptor calls =
        call -> {
          if (ReflectionUtils.isToStringMethod(call.getMethod())) {
            return "Curfew's " + type.getSimpleName();
          }
          customize.accept(subject.cast(call.getArguments()[0]));
          return null;
        };
    Object customizers = Array.newInstance(type, 1);
    Array.set(customizers, 0, new ProxyFactory(type, calls).getProxy(type.getClassLoader()));
    call(method, customizers);
  }

  private Method require(String name) {
    return find(name)
        .orElseThrow(() -> new IllegalStateException(target.getClass() + " has no " + name));
  }

  private Optional<Method> find(String name) {
    return Arrays.stream(target.getClass().getMethods())
        .filter(method -> method.getName().equals(name))
        .findFirst();
  }
}
