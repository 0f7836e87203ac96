package dev.curfew.spring.client;

import dev.curfew.Discardable;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/** An outgoing request that sends the deadline header, and that a stop cancels, body and all. */
class StoppableRequest implements ClientHttpRequest {
  private final ClientCall call;
  private final ClientHttpRequest request;

  private StoppableRequest(ClientCall call) {
    this.call = call;
    this.request = call.request();
  }

  static ClientHttpRequest of(ClientCall call) {
    return call.request() instanceof StreamingHttpOutputMessage message
        ? new Streaming(call, message)
        : new StoppableRequest(call);
  }

  @Override
  public ClientHttpResponse execute() throws IOException {
    AdapterScope scope = AdapterScope.current();
    call.sendDeadline(scope.scope());
    if (!call.canCancel()) {
      return request.execute();
    }
    ClientHttpResponse response =
        scope.call(call::cancelBeforeResponse, call::cancelBeforeResponse, request::execute);
    return new Response(response, scope, () -> call.cancel(response));
  }

  @Override
  public HttpMethod getMethod() {
    return request.getMethod();
  }

  @Override
  public URI getURI() {
    return request.getURI();
  }

  @Override
  public Map<String, Object> getAttributes() {
    return request.getAttributes();
  }

  @Override
  public HttpHeaders getHeaders() {
    return request.getHeaders();
  }

  @Override
  public OutputStream getBody() throws IOException {
    return request.getBody();
  }

  /** Spring streams an upload only to a request of this type. */
  private static final class Streaming extends StoppableRequest
      implements StreamingHttpOutputMessage {
    private final StreamingHttpOutputMessage message;

    Streaming(ClientCall call, StreamingHttpOutputMessage message) {
      super(call);
      this.message = message;
    }

    @Override
    public void setBody(Body body) {
      message.setBody(body);
    }
  }

  /** Stays under the deadline until it is closed, or its body is closed or read to the end. */
  private static final class Response implements ClientHttpResponse, Discardable {
    private final ClientHttpResponse response;
    private final Operation operation;
    private @Nullable InputStream body;

    Response(ClientHttpResponse response, AdapterScope scope, Runnable cancel) {
      this.response = response;
      this.operation = Operation.join(scope.scope());
      operation.onStop(stop -> cancel.run());
    }

    @Override
    public HttpStatusCode getStatusCode() throws IOException {
      return response.getStatusCode();
    }

    @Override
    public String getStatusText() throws IOException {
      return response.getStatusText();
    }

    @Override
    public HttpHeaders getHeaders() {
      return response.getHeaders();
    }

    @Override
    public InputStream getBody() throws IOException {
      if (body == null) {
        body = operation.guard(operation.read(response::getBody));
      }
      return body;
    }

    /** Spring reads a body to its end when it closes it, which a stop cuts short. */
    @Override
    public void close() {
      try {
        operation.closeUnread(response::close);
      } catch (IOException undeclared) {
        throw new UncheckedIOException(undeclared);
      }
    }
  }
}
