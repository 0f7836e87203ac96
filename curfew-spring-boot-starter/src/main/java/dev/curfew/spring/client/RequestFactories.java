package dev.curfew.spring.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.http.CurfewHttp;
import dev.curfew.http.DeadlineHeader;
import dev.curfew.http.Propagation;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewProperties;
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
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.ReflectionUtils;

/** Gives Spring's request factories the deadline header, and their client's own cancel. */
final class RequestFactories {
  private final Propagation propagation;
  private final boolean excludesHosts;
  private final Coverage coverage;

  RequestFactories(CurfewProperties.Http settings, Coverage coverage) {
    String[] hosts =
        settings.hosts().stream()
            .map(host -> host.strip().toLowerCase(Locale.ROOT))
            .toArray(String[]::new);
    DeadlineHeader[] headers = headers(settings);
    Propagation everywhere = Propagation.of(headers);
    this.excludesHosts = headers.length > 0 && Stream.of(hosts).noneMatch("*"::equals);
    this.propagation =
        excludesHosts
            ? everywhere.onlyTo(host -> PatternMatchUtils.simpleMatch(hosts, host))
            : everywhere;
    this.coverage = coverage;
  }

  /** The factory itself is not changed, since other clients may share it. */
  ClientHttpRequestFactory adapt(ClientHttpRequestFactory factory) {
    if (factory instanceof Advised proxy
        && Stream.of(proxy.getAdvisors()).anyMatch(each -> each.getAdvice() instanceof Stopping)) {
      return factory;
    }
    String subject = subjectOf(factory);
    try {
      if (factory.getClass() == JdkClientHttpRequestFactory.class) {
        return covered(subject, null, stopping(withWrappedClient(factory), JdkCall::new));
      }
      if (factory instanceof HttpComponentsClientHttpRequestFactory) {
        ApacheCalls calls = new ApacheCalls(propagation, excludesHosts);
        return covered(subject, ApacheCalls.whatIsMissing(), stopping(factory, calls::callOf));
      }
      if (factory instanceof JettyClientHttpRequestFactory) {
        JettyCalls calls = new JettyCalls(propagation, excludesHosts);
        return covered(subject, null, stopping(factory, calls::callOf));
      }
    } catch (IllegalStateException | ReflectiveOperationException | LinkageError e) {
      return notCovered(subject, "This version lacks what its cancel needs: " + e, factory);
    }
    return notCovered(subject, "Use the JDK's, Apache's or Jetty's client.", factory);
  }

  /** One of Spring's classes beside the request factories, most of which are not public. */
  static Class<?> springClass(String name) {
    Class<?> neighbour = ClientHttpRequest.class;
    try {
      return Class.forName(
          neighbour.getPackageName() + "." + name, false, neighbour.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("Curfew cannot find " + e.getMessage(), e);
    }
  }

  private static String subjectOf(Object factory) {
    return "HTTP client " + ClassUtils.getUserClass(factory).getSimpleName();
  }

  private ClientHttpRequestFactory covered(
      String subject, @Nullable String except, ClientHttpRequestFactory adapted) {
    if (except == null) {
      coverage.covered(subject, "a stop closes its calls");
    } else {
      coverage.notCovered(subject, except);
    }
    return adapted;
  }

  private ClientHttpRequestFactory notCovered(
      String subject, String advice, ClientHttpRequestFactory factory) {
    coverage.notCovered(
        subject,
        "a stop only interrupts the caller, which may leave the call open. "
            + (excludesHosts ? "It sends no deadline header, which a redirect would repeat. " : "")
            + advice);
    return stopping(factory, this::uncancellable);
  }

  private ClientHttpRequestFactory stopping(
      ClientHttpRequestFactory factory, Function<ClientHttpRequest, @Nullable ClientCall> calls) {
    return (ClientHttpRequestFactory) Proxies.around(factory, new Stopping(calls));
  }

  private ClientCall uncancellable(ClientHttpRequest request) {
    return new UncancellableCall(request, excludesHosts ? Propagation.off() : propagation);
  }

  private ClientHttpRequestFactory withWrappedClient(ClientHttpRequestFactory factory) {
    Field clientField = Internals.field(JdkClientHttpRequestFactory.class, "httpClient");
    Field executorField = Internals.field(JdkClientHttpRequestFactory.class, "executor");
    HttpClient client = (HttpClient) requireNonNull(Internals.read(clientField, factory));
    Executor executor = (Executor) requireNonNull(Internals.read(executorField, factory));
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

  private final class Stopping implements MethodInterceptor {
    private final Function<ClientHttpRequest, @Nullable ClientCall> calls;

    Stopping(Function<ClientHttpRequest, @Nullable ClientCall> calls) {
      this.calls = calls;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
      Object result = call.proceed();
      if (!(result instanceof ClientHttpRequest request) || Curfew.current().isOutside()) {
        return result;
      }
      ClientCall known = calls.apply(request);
      if (known != null) {
        return StoppableRequest.of(known);
      }
      coverage.notCovered(
          subjectOf(requireNonNull(call.getThis())),
          "it makes requests of its own, so a stop only interrupts the caller.");
      return StoppableRequest.of(uncancellable(request));
    }
  }

  /** The wrapped client writes the header and ends the call. Only Spring's close is left. */
  private record JdkCall(ClientHttpRequest request) implements ClientCall {
    @Override
    public void sendDeadline(CurfewScope scope) {}

    @Override
    public void cancel(ClientHttpResponse response) {
      try {
        response.getBody().close();
      } catch (IOException e) {
        // It is closed either way.
      }
    }
  }

  private record UncancellableCall(ClientHttpRequest request, Propagation propagation)
      implements ClientCall {
    @Override
    public void sendDeadline(CurfewScope scope) {
      ClientCall.write(propagation, scope, request);
    }

    @Override
    public boolean canCancel() {
      return false;
    }
  }
}
