package dev.curfew.spring.client;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Discardable;
import dev.curfew.http.Propagation;
import dev.curfew.http.internal.InFlight;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/** An outgoing request that sends the deadline header, and that a stop cancels, body and all. */
class StoppableRequest implements ClientHttpRequest {
  /** A client's own way to end a call. */
  interface Cancel {
    void run();

    /** Is repeated until the call returns. */
    default void beforeResponse() {
      run();
    }
  }

  private final ClientHttpRequest request;
  private final Propagation propagation;

  /** Null if the client has none, which leaves the interrupt. */
  private final @Nullable Cancel cancel;

  private StoppableRequest(
      ClientHttpRequest request, Propagation propagation, @Nullable Cancel cancel) {
    this.request = request;
    this.propagation = propagation;
    this.cancel = cancel;
  }

  static ClientHttpRequest of(
      ClientHttpRequest request, Propagation propagation, @Nullable Cancel cancel) {
    return request instanceof StreamingHttpOutputMessage
        ? new Streaming(request, propagation, cancel)
        : new StoppableRequest(request, propagation, cancel);
  }

  @Override
  public ClientHttpResponse execute() throws IOException {
    CurfewScope scope = Curfew.current();
    HttpHeaders headers = request.getHeaders();
    propagation.write(
        scope, Objects.toString(getURI().getHost(), ""), headers::getFirst, headers::set);
    Cancel stop = cancel;
    if (stop == null) {
      return request.execute();
    }
    return scope.cancellable(
        stop::beforeResponse,
        stop::beforeResponse,
        () -> new Response(request.execute(), scope, stop));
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

    Streaming(ClientHttpRequest request, Propagation propagation, @Nullable Cancel cancel) {
      super(request, propagation, cancel);
      this.message = (StreamingHttpOutputMessage) request;
    }

    @Override
    public void setBody(Body body) {
      message.setBody(body);
    }
  }

  /** Stays under the deadline until it is closed, or its body is closed or read to the end. */
  private static final class Response implements ClientHttpResponse, Discardable {
    private final ClientHttpResponse response;
    private final InFlight flight;

    Response(ClientHttpResponse response, CurfewScope scope, Cancel cancel) {
      this.response = response;
      this.flight = InFlight.in(scope);
      flight.onStop(stop -> cancel.run());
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
      return new ResponseBody(response.getBody(), flight);
    }

    @Override
    public void close() {
      try {
        response.close(); // may wait for the rest of the body, so the deadline still applies
      } finally {
        flight.land();
      }
    }
  }

  private static final class ResponseBody extends FilterInputStream {
    private final InFlight flight;

    ResponseBody(InputStream body, InFlight flight) {
      super(body);
      this.flight = flight;
    }

    @Override
    public int read() throws IOException {
      try {
        return landIfEnd(in.read());
      } catch (IOException e) {
        throw flight.explain(e);
      }
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      try {
        return landIfEnd(in.read(bytes, offset, length));
      } catch (IOException e) {
        throw flight.explain(e);
      }
    }

    @Override
    public void close() throws IOException {
      try {
        in.close();
      } finally {
        flight.land();
      }
    }

    private int landIfEnd(int read) {
      if (read < 0) {
        flight.land();
      }
      return read;
    }
  }
}
