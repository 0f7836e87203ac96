package dev.curfew.spring.container;

import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.spring.internal.Log;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * A request's connection, in the terms of its container. The Servlet API can neither tell that a
 * client has gone nor abort a response. As it stands, this class is an unknown container's.
 */
public class ClientConnection {
  /** What a look at the connection showed. */
  enum ClientState {
    PRESENT,
    GONE,
    /** Bytes are waiting that are not ours to read, and a close would be hidden behind them. */
    HIDDEN
  }

  /** Gives null for a request of another container. */
  private interface Finder {
    @Nullable ClientConnection find(ServletRequest request);
  }

  private static final List<Finder> FINDERS = finders();

  private final Class<?> requestType;

  ClientConnection(Class<?> requestType) {
    this.requestType = requestType;
  }

  /** Whether Tomcat or Jetty is on the class path, with all the internals that are needed of it. */
  static boolean knowsAContainer() {
    return !FINDERS.isEmpty();
  }

  /** The connection that a request came on. */
  public static ClientConnection of(HttpServletRequest request) {
    ServletRequest inner = request;
    while (inner instanceof ServletRequestWrapper wrapper) {
      inner = wrapper.getRequest();
    }
    for (Finder finder : FINDERS) {
      ClientConnection found = finder.find(inner);
      if (found != null) {
        return found;
      }
    }
    return new ClientConnection(inner.getClass());
  }

  /** Prepares for watching, on the request's thread. Returns false if it cannot be watched. */
  boolean beginWatch() {
    return false;
  }

  /** The socket, if the request has it to itself. Null for a stream of HTTP/2. */
  @Nullable SocketChannel socket() {
    return null;
  }

  /** Whether the container has learnt that the client reset this stream of HTTP/2. */
  boolean isStreamReset() {
    return false;
  }

  /** Whether the request is past reading from the socket. Until then it must be left alone. */
  boolean isBodyRead() {
    return false;
  }

  /**
   * Bytes are waiting on the socket. TLS sends some before it closes, so they have to be got out of
   * the way, to where the container will find them.
   */
  ClientState lookPastWaitingBytes() throws IOException {
    return ClientState.HIDDEN;
  }

  /**
   * Ends the response so that no client can take it for complete. For the request's own thread.
   *
   * @return false if this container has no way to
   */
  public boolean abort() {
    return false;
  }

  /** Makes a write that is blocked on another thread fail. The response is aborted afterwards. */
  public void failWrite() {}

  /** Makes a read of the body fail on a stop, if an interrupt would not. Close it on leaving. */
  public Registration failReadOnStop(CurfewScope scope) {
    return () -> {};
  }

  /** A response with no length and no chunks ends at a close, so only a reset tells it apart. */
  final void resetOnClose() {
    SocketChannel socket = socket();
    try {
      if (socket != null) {
        socket.setOption(StandardSocketOptions.SO_LINGER, 0);
      }
    } catch (IOException e) {
      Log.LOGGER.log(Level.TRACE, "The connection to abort had closed already", e);
    }
  }

  @Override
  public String toString() {
    return requestType.getName();
  }

  private static List<Finder> finders() {
    List<Finder> finders = new ArrayList<>();
    ClassLoader loader = ClientConnection.class.getClassLoader();
    try {
      if (ClassUtils.isPresent("org.apache.catalina.connector.RequestFacade", loader)) {
        TomcatConnection.check();
        finders.add(TomcatConnection::find);
      }
      if (ClassUtils.isPresent("org.eclipse.jetty.server.Request", loader)) {
        finders.add(JettyConnection::find);
      }
    } catch (LinkageError e) {
      Log.LOGGER.log(Level.WARNING, "Curfew does not know this version of the container", e);
    }
    return List.copyOf(finders);
  }
}
