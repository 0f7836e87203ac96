package dev.curfew.spring.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.CurfewScope;
import dev.curfew.http.Propagation;
import dev.curfew.spring.internal.Internals;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;
import org.eclipse.jetty.client.Request;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/** The calls of Jetty's client. Its constructor throws if this version lacks what they need. */
final class JettyCalls {
  private final Field jettyRequest =
      Internals.field(RequestFactories.springClass("JettyClientHttpRequest"), "request");
  private final Propagation propagation;
  private final boolean excludesHosts;

  JettyCalls(Propagation propagation, boolean excludesHosts) {
    this.propagation = propagation;
    this.excludesHosts = excludesHosts;
  }

  /** Null for a request that a subclass of Spring's factory made itself. */
  @Nullable ClientCall callOf(ClientHttpRequest request) {
    if (!jettyRequest.getDeclaringClass().isInstance(request)) {
      return null;
    }
    Request own = (Request) requireNonNull(Internals.read(jettyRequest, request));
    return new ClientCall() {
      @Override
      public ClientHttpRequest request() {
        return request;
      }

      @Override
      public void sendDeadline(CurfewScope scope) {
        List<String> written = ClientCall.write(propagation, scope, request);
        if (excludesHosts) {
          // A redirect is a copy of this request, made later, with no hook to ask where it leads.
          own.onRequestCommit(sent -> sent.headers(headers -> written.forEach(headers::remove)));
        }
      }

      @Override
      public void cancelBeforeResponse() {
        var unused = own.abort(new IOException("The call was stopped"));
      }

      @Override
      public void cancel(ClientHttpResponse response) {
        cancelBeforeResponse();
      }
    };
  }
}
