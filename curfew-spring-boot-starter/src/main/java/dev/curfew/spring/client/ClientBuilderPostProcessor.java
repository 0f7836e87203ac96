package dev.curfew.spring.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.spring.internal.Internals;
import dev.curfew.spring.internal.Proxies;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/**
 * Adapts a client's request factory at the moment that the client is built, whoever chose the
 * factory. An interceptor would be simpler, but it could not cancel a call, and it would make
 * Spring hold every upload in memory.
 */
final class ClientBuilderPostProcessor implements BeanPostProcessor {
  /** Boot 3's and Boot 4's. Each has its RestTemplateCustomizer beside it. */
  private static final Set<String> TEMPLATE_BUILDERS =
      Set.of(
          "org.springframework.boot.web.client.RestTemplateBuilder",
          "org.springframework.boot.restclient.RestTemplateBuilder");

  private final ObjectProvider<RequestFactories> factories;
  private final boolean enabled;

  ClientBuilderPostProcessor(ObjectProvider<RequestFactories> factories, boolean enabled) {
    this.enabled = enabled;
    this.factories = factories;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!enabled) {
      return bean;
    }
    if (bean instanceof RestClient.Builder builder && isSpringsOwn(builder)) {
      return adapting(builder);
    }
    return TEMPLATE_BUILDERS.contains(bean.getClass().getName()) ? withCustomizer(bean) : bean;
  }

  private static boolean isSpringsOwn(RestClient.Builder builder) {
    return builder.getClass().getPackage() == RestClient.class.getPackage();
  }

  private Object adapting(RestClient.Builder builder) {
    Field chosen = Internals.field(builder.getClass(), "requestFactory");
    return Proxies.around(
        builder,
        call -> {
          String method = call.getMethod().getName();
          if (method.equals("clone")) {
            return adapting(builder.clone());
          }
          if (method.equals("build")
              && Internals.read(chosen, builder) instanceof ClientHttpRequestFactory factory) {
            return builder.clone().requestFactory(factories.getObject().adapt(factory)).build();
          }
          return call.proceed();
        });
  }

  private Object withCustomizer(Object builder) {
    Class<?> type = builder.getClass();
    Class<?> customizerType =
        ClassUtils.resolveClassName(
            type.getPackageName() + ".RestTemplateCustomizer", type.getClassLoader());
    MethodInterceptor customize =
        call -> {
          adapt((RestTemplate) requireNonNull(call.getArguments()[0]));
          return null;
        };
    Object customizer = new ProxyFactory(customizerType, customize).getProxy(type.getClassLoader());
    Method add = ClassUtils.getMethod(type, "additionalCustomizers", Collection.class);
    return requireNonNull(ReflectionUtils.invokeMethod(add, builder, List.of(customizer)));
  }

  private void adapt(RestTemplate template) {
    // With interceptors, the getter would give their wrapper in place of the factory itself.
    List<ClientHttpRequestInterceptor> interceptors = List.copyOf(template.getInterceptors());
    template.setInterceptors(List.of());
    template.setRequestFactory(factories.getObject().adapt(template.getRequestFactory()));
    template.setInterceptors(interceptors);
  }
}
