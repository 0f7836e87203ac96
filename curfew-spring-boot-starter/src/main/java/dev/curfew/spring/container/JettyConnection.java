package dev.curfew.spring.container;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.MetaData;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.io.ssl.SslConnection.SslEndPoint;
import org.eclipse.jetty.server.HttpStream;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.internal.HttpConnection;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** A connection of Jetty 12. Only its core API is linked, since the servlet layer's name varies. */
final class JettyConnection extends ClientConnection {

  private static final ClassValue<Optional<Method>> CORE_REQUEST =
      new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
          return Optional.ofNullable(ReflectionUtils.findMethod(type, "getRequest"))
              .filter(method -> Request.class.isAssignableFrom(method.getReturnType()));
        }
      };

  private final Request request;

  /** Null unless the protocol is HTTP/1. */
  private final @Nullable HttpConnection connection;

  private volatile boolean reset;

  private JettyConnection(Request request) {
    super(request.getClass());
    this.request = request;

    this.connection =
        request.getConnectionMetaData().getConnection() instanceof HttpConnection http1
            ? http1
            : null;
  }

  static @Nullable ClientConnection find(ServletRequest request) {
    Method getter = CORE_REQUEST.get(request.getClass()).orElse(null);
    return getter != null && ReflectionUtils.invokeMethod(getter, request) instanceof Request core
        ? new JettyConnection(core)
        : null;
  }

  @Override
  boolean beginWatch() {
    if (connection != null) {
      return socket() != null;
    }
    request.addFailureListener(failure -> reset = true);
    return true;
  }

  @Override
  @Nullable SocketChannel socket() {
    return connection != null && wire().getTransport() instanceof SocketChannel socket
        ? socket
        : null;
  }

  @Override
  boolean isStreamReset() {
    return reset;
  }

  @Override
  boolean isBodyRead() {
    return request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING)
        ? requireNonNull(connection).getParser().isComplete()
        : Request.getContentBytesRead(request) >= request.getLength();
  }

  /** A fill with no room decrypts into Jetty's own buffer, under the lock that its writes take. */
  @Override
  ClientState lookPastWaitingBytes() throws IOException {
    if (!(requireNonNull(connection).getEndPoint() instanceof SslEndPoint tls)) {
      return ClientState.HIDDEN;
    }
    InputStream waiting = requireNonNull(socket()).socket().getInputStream();
    return lookPastRecords(waiting::available, () -> tls.fill(ByteBuffer.allocate(0)));
  }

  /** A number of bytes, or -1 at the end of the input. */
  interface ByteCount {
    int get() throws IOException;
  }

  /** If a fill leaves as many bytes waiting as before, Jetty has no room for more. */
  static ClientState lookPastRecords(ByteCount waiting, ByteCount fill) throws IOException {
    // Twice: a goodbye can be two alerts of one size, the second arriving as the first is taken.
    for (int i = 0; i < 2; i++) {
      int before = waiting.get();
      if (fill.get() < 0) {
        return ClientState.GONE;
      }
      if (waiting.get() != before) {
        return ClientState.PRESENT;
      }
    }
    return ClientState.HIDDEN;
  }

  /** Jetty's own sendError(-1) would leave the request in a state that breaks Spring's filters. */
  @Override
  public boolean abort() {
    if (connection != null) {
      failWrite();
    } else {
      request.addHttpStreamWrapper(Unwritable::new);
    }
    return true;
  }

  /**
   * Closes beneath TLS, which would otherwise say an orderly goodbye. A write on HTTP/2 is left to
   * time out: after failing its request, Jetty does not always call the async listeners.
   */
  @Override
  public void failWrite() {
    if (connection != null) {
      resetOnClose();
      wire().close(stopped());
    }
  }

  private EndPoint wire() {
    EndPoint endPoint = requireNonNull(connection).getEndPoint();
    while (endPoint instanceof EndPoint.Wrapper wrapper) {
      endPoint = wrapper.unwrap();
    }
    return endPoint;
  }

  /** Of a type that Jetty does not log. */
  private static EofException stopped() {
    return new EofException("The request was stopped");
  }

  /** Jetty resets a stream whose last write fails. */
  private static final class Unwritable extends HttpStream.Wrapper {
    Unwritable(HttpStream stream) {
      super(stream);
    }

    @Override
    public void send(
        MetaData.Request request,
        MetaData.Response response,
        boolean last,
        ByteBuffer content,
        Callback callback) {
      callback.failed(stopped());
    }
  }
}
