package dev.curfew.spring.container;

import static java.util.Objects.requireNonNull;

import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.spring.internal.Internals;
import dev.curfew.spring.internal.Log;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.RequestFacade;
import org.apache.coyote.AbstractProcessor;
import org.apache.coyote.ActionCode;
import org.apache.coyote.Response;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint.NioSocketWrapper;
import org.apache.tomcat.util.net.SecureNioChannel;
import org.jspecify.annotations.Nullable;

/** A connection of Tomcat 10.1 or 11. HTTP/1.1 can be watched only on the NIO connector. */
final class TomcatConnection extends ClientConnection {
  private static final Field REQUEST = Internals.field(RequestFacade.class, "request");
  private static final Field PROCESSOR = Internals.field(org.apache.coyote.Request.class, "hook");
  private static final Field SOCKET = Internals.field(AbstractProcessor.class, "socketWrapper");

  private static final Field CIPHERTEXT = Internals.field(SecureNioChannel.class, "netInBuffer");

  private final org.apache.coyote.Request request;

  private final Object processor;
  private final @Nullable NioChannel channel;

  /** Kept, since Tomcat uses its channel object again for another client. */
  private final @Nullable SocketChannel socket;

  private TomcatConnection(org.apache.coyote.Request request) {
    super(RequestFacade.class);
    this.request = request;
    this.processor = requireNonNull(Internals.read(PROCESSOR, request));
    this.channel =
        processor instanceof Http11Processor
                && Internals.read(SOCKET, processor) instanceof NioSocketWrapper wrapper
            ? wrapper.getSocket()
            : null;
    this.socket = channel == null ? null : channel.getIOChannel();
  }

  /** Initializes the classes, which fails on a Tomcat that lacks one of their fields. */
  static void check() {
    TomcatStream.check();
  }

  static @Nullable ClientConnection find(ServletRequest request) {
    return request instanceof RequestFacade
            && Internals.read(REQUEST, request) instanceof Request inner
        ? new TomcatConnection(inner.getCoyoteRequest())
        : null;
  }

  @Override
  boolean beginWatch() {
    return channel != null || TomcatStream.isOne(processor);
  }

  @Override
  @Nullable SocketChannel socket() {
    return socket;
  }

  /** For a blocking handler, this attribute is the only trace that Tomcat leaves of a reset. */
  @Override
  boolean isStreamReset() {
    return request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof IOException;
  }

  @Override
  boolean isBodyRead() {
    return request.isFinished();
  }

  /**
   * Moves the bytes, still encrypted, to the buffer that Tomcat decrypts from. Decrypting here
   * could make the engine answer a key update in the middle of the handler's own write.
   */
  @Override
  ClientState lookPastWaitingBytes() throws IOException {
    if (!(channel instanceof SecureNioChannel)
        || !(Internals.read(CIPHERTEXT, channel) instanceof ByteBuffer ciphertext)
        || !ciphertext.hasRemaining()) {
      return ClientState.HIDDEN;
    }
    return requireNonNull(socket).read(ciphertext) < 0 ? ClientState.GONE : ClientState.PRESENT;
  }

  @Override
  public boolean abort() {
    if (endsAtClose()) {
      resetOnClose(); // only then, since a reset waits for the poller: up to a second
    }
    if (TomcatStream.isOne(processor)) {
      TomcatStream.cancel(processor);
    }
    Response response = request.getResponse();
    response.action(ActionCode.CLOSE_NOW, null);
    // It stays closed. With the error left set, Tomcat would call every async listener again.
    response.resetError();
    return true;
  }

  /**
   * Closing the socket would not do: the poller would recycle the request while it is in use. And
   * where only a close marks the end, a FIN would pass for it, so that write is left to time out.
   */
  @Override
  public void failWrite() {
    if (TomcatStream.isOne(processor)) {
      TomcatStream.wakeWriter(processor);
    } else if (socket != null && !endsAtClose()) {
      try {
        socket.shutdownOutput();
      } catch (IOException e) {
        Log.LOGGER.log(Level.TRACE, "The connection of a blocked write had closed already", e);
      }
    }
  }

  private boolean endsAtClose() {
    Response response = request.getResponse();
    return response.isCommitted()
        && response.getContentLengthLong() < 0
        && !response.containsHeader("Transfer-Encoding");
  }

  /** Tomcat swallows an interrupt while it waits for the rest of an upload. */
  @Override
  public Registration failReadOnStop(CurfewScope scope) {
    return socket == null || isBodyRead()
        ? super.failReadOnStop(scope)
        : scope.onStop(this::failRead);
  }

  private void failRead() {
    try {
      if (!isBodyRead()) {
        requireNonNull(socket).shutdownInput();
      }
    } catch (IOException e) {
      Log.LOGGER.log(Level.TRACE, "The connection of an upload had closed already", e);
    }
  }

  @Override
  public String toString() {
    return processor.getClass().getName() + " on a connector other than NIO";
  }
}
