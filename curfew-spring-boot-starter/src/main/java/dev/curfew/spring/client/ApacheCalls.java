package dev.curfew.spring.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.CurfewScope;
import dev.curfew.apache.internal.ConnectionCancel;
import dev.curfew.apache.internal.DeadlineWriter;
import dev.curfew.http.Propagation;
import dev.curfew.spring.internal.Internals;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.net.URI;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.hc.client5.http.classic.HttpClient;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.beans.BeanUtils;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/**
 * The calls of Apache's client. That client is built already and takes no more interceptors, so
 * each of Spring's requests is made again, from parts that tell what the call is doing.
 *
 * <p>The constructor throws if this version of Spring or Apache lacks what the calls need.
 */
final class ApacheCalls {
  private final Class<?> springRequest =
      RequestFactories.springClass("HttpComponentsClientHttpRequest");
  private final Field clientField = Internals.field(springRequest, "httpClient");
  private final Field requestField = Internals.field(springRequest, "httpRequest");
  private final Field contextField = Internals.field(springRequest, "httpContext");
  private final Constructor<?> constructor;
  private final Propagation propagation;
  private final boolean excludesHosts;

  ApacheCalls(Propagation propagation, boolean excludesHosts) throws NoSuchMethodException {
    this.constructor =
        springRequest.getDeclaredConstructor(
            HttpClient.class, ClassicHttpRequest.class, HttpContext.class);
    this.propagation = propagation;
    this.excludesHosts = excludesHosts;
  }

  /** What a stop cannot reach with this version of Apache's client, or null. */
  static @Nullable String whatIsMissing() {
    return ConnectionCancel.checkApache();
  }

  /** Null for a request that a subclass of Spring's factory made itself. */
  @Nullable ClientCall callOf(ClientHttpRequest request) {
    return springRequest.isInstance(request) ? new Call(request) : null;
  }

  private final class Call implements ClientCall {
    private final ConnectionCancel connection = new ConnectionCancel();
    private final ClientHttpRequest request;
    private @Nullable CurfewScope scope;

    Call(ClientHttpRequest original) {
      var apache = (ClassicHttpRequest) requireNonNull(Internals.read(requestField, original));
      var context = (HttpContext) requireNonNull(Internals.read(contextField, original));
      request =
          (ClientHttpRequest)
              BeanUtils.instantiateClass(
                  constructor,
                  Internals.read(clientField, original),
                  new ReportingRequest(apache, original.getURI(), connection),
                  excludesHosts ? writingEachHop(context) : context);
      original.getHeaders().forEach(request.getHeaders()::put);
    }

    @Override
    public ClientHttpRequest request() {
      return request;
    }

    @Override
    public void sendDeadline(CurfewScope sender) {
      scope = sender;
      if (!excludesHosts) {
        ClientCall.write(propagation, sender, request);
      }
    }

    @Override
    public void cancelBeforeResponse() {
      connection.cancelBeforeResponse();
    }

    @Override
    public void cancel(ClientHttpResponse response) {
      connection.cancel();
    }

    /**
     * A header on the request would be copied to every redirect. But the client puts its own copy
     * of each hop's request in the context just before sending it, so the header is written there.
     */
    @SuppressWarnings("deprecation") // adapt is the one way that every version has
    private HttpContext writingEachHop(HttpContext given) {
      HttpClientContext context = HttpClientContext.adapt(given);
      MethodInterceptor write =
          call -> {
            Object result = call.proceed();
            Object[] arguments = call.getArguments();
            if (scope != null
                && arguments.length > 0
                && arguments[arguments.length - 1] instanceof HttpRequest hop
                && context.getHttpRoute() != null) {
              new DeadlineWriter(propagation).write(scope, hop, context.getHttpRoute());
            }
            return result;
          };
      ProxyFactory proxy = new ProxyFactory();
      proxy.setTargetSource(new ContextTarget(context));
      proxy.setProxyTargetClass(true);
      proxy.addAdvice(write);
      return (HttpContext) proxy.getProxy(HttpClientContext.class.getClassLoader());
    }
  }

  /** Names the public class, since the context may be of a subclass that no proxy can extend. */
  @SuppressWarnings("serial")
  private static final class ContextTarget extends SingletonTargetSource {
    ContextTarget(HttpClientContext context) {
      super(context);
    }

    @Override
    public Class<?> getTargetClass() {
      return HttpClientContext.class;
    }
  }

  /** A copy of a request. The client tells it of each lease, which it passes to the cancel. */
  @SuppressWarnings("serial")
  private static final class ReportingRequest extends HttpUriRequestBase {
    private final ConnectionCancel connection;

    ReportingRequest(ClassicHttpRequest original, URI uri, ConnectionCancel connection) {
      super(original.getMethod(), uri);
      this.connection = connection;
      setScheme(original.getScheme());
      setAuthority(original.getAuthority());
      setPath(original.getPath());
      setVersion(original.getVersion());
      setHeaders(original.getHeaders());
      setEntity(original.getEntity());
      if (original instanceof Configurable configured) {
        setConfig(configured.getConfig());
      }
      if (original instanceof CancellableDependency cancellable) {
        cancellable.setDependency(connection); // the application may have kept it, to cancel it
      }
    }

    @Override
    public void setDependency(Cancellable step) {
      connection.setDependency(step);
    }

    @Override
    public boolean isCancelled() {
      return connection.isCancelled();
    }

    @Override
    public boolean cancel() {
      return connection.cancel();
    }
  }
}
