package dev.curfew.spring.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.Curfew;
import dev.curfew.http.CurfewHttp;
import dev.curfew.http.DeadlineHeader;
import dev.curfew.http.Propagation;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.client.StoppableRequest.Cancel;
import dev.curfew.spring.internal.Internals;
import dev.curfew.spring.internal.Proxies;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.http.HttpClient;
import java.util.Locale;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.ReflectionUtils;

/** Gives Spring's request factories the deadline header, and their client's own cancel. */
final class RequestFactories {
  private static final Field JDK_CLIENT =
      Internals.field(JdkClientHttpRequestFactory.class, "httpClient");
  private static final Field JDK_EXECUTOR =
      Internals.field(JdkClientHttpRequestFactory.class, "executor");

  private final Propagation propagation;
  private final Coverage coverage;

  RequestFactories(CurfewProperties.Http settings, Coverage coverage) {
    String[] hosts =
        settings.hosts().stream()
            .map(host -> host.strip().toLowerCase(Locale.ROOT))
            .toArray(String[]::new);
    this.propagation =
        Propagation.of(headers(settings))
            .onlyTo(host -> PatternMatchUtils.simpleMatch(hosts, host));
    this.coverage = coverage;
  }

  /** The factory itself is not changed, since other clients may share it. */
  ClientHttpRequestFactory adapt(ClientHttpRequestFactory factory) {
    if (factory instanceof Advised proxy
        && Stream.of(proxy.getAdvisors()).anyMatch(each -> each.getAdvice() instanceof Stopping)) {
      return factory;
    }
    String subject = "HTTP client " + ClassUtils.getUserClass(factory).getSimpleName();
    boolean jdk = factory.getClass() == JdkClientHttpRequestFactory.class;
    boolean apache = factory instanceof HttpComponentsClientHttpRequestFactory;
    boolean jetty = factory instanceof JettyClientHttpRequestFactory;
    if (jdk || apache || jetty) {
      coverage.covered(subject, "a stop closes its calls");
    } else {
      coverage.notCovered(
          subject,
          "a stop only interrupts the caller, which may leave the call open. Use the JDK's,"
              + " Apache's or Jetty's client.");
    }
    if (jdk) {
      return withWrappedClient(factory);
    }
    Stopping stopping =
        new Stopping(
            propagation,
            apache
                ? request -> ApacheCancel.of(Internals.find(request, "httpRequest"))
                : jetty ? Jetty::cancelOf : request -> null);
    return (ClientHttpRequestFactory) Proxies.around(factory, stopping);
  }

  private ClientHttpRequestFactory withWrappedClient(ClientHttpRequestFactory factory) {
    HttpClient client = (HttpClient) requireNonNull(Internals.read(JDK_CLIENT, factory));
    Executor executor = (Executor) requireNonNull(Internals.read(JDK_EXECUTOR, factory));
    ClientHttpRequestFactory copy =
        new JdkClientHttpRequestFactory(CurfewHttp.wrap(client, propagation), executor);
    ReflectionUtils.shallowCopyFieldState(factory, copy); // its settings; final fields are skipped
    return copy;
  }

  private static DeadlineHeader[] headers(CurfewProperties.Http settings) {
    try {
      return settings.headers().stream().map(DeadlineHeader::named).toArray(DeadlineHeader[]::new);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("curfew.http.headers: " + e.getMessage(), e);
    }
  }

  private record Stopping(
      Propagation propagation, Function<ClientHttpRequest, @Nullable Cancel> cancel)
      implements MethodInterceptor {
    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
      Object result = call.proceed();
      return result instanceof ClientHttpRequest request && !Curfew.current().isOutside()
          ? StoppableRequest.of(request, propagation, cancel.apply(request))
          : result;
    }
  }

  /** A class of its own, so that it is linked only if the client is there. */
  private static final class Jetty {
    static @Nullable Cancel cancelOf(ClientHttpRequest request) {
      return Internals.find(request, "request") instanceof org.eclipse.jetty.client.Request own
          ? () -> own.abort(new IOException("The call was stopped"))
          : null;
    }
  }
}
