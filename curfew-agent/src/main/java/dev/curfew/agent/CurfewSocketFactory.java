package dev.curfew.agent;

import dev.curfew.agent.internal.Guards;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes sockets that a stop reaches as it does under {@link CurfewAgent}, with no agent. TLS that a
 * client layers on such a socket is stopped too. It is safe for use by many threads.
 */
public final class CurfewSocketFactory extends SocketFactory {
  static {
    Guards.addLoader(CurfewSocketFactory.class.getClassLoader());
  }

  /** Public and without arguments, for clients that are given a factory's class name. */
  public CurfewSocketFactory() {}

  /** For clients that call this method on the class that they were given. */
  public static SocketFactory getDefault() {
    return new CurfewSocketFactory();
  }

  @Override
  public Socket createSocket() {
    return new GuardedSocket();
  }

  @Override
  public Socket createSocket(@Nullable String host, int port) throws IOException {
    return createSocket(InetAddress.getByName(host), port);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return connect(new InetSocketAddress(host, port), null);
  }

  @Override
  public Socket createSocket(
      @Nullable String host, int port, @Nullable InetAddress localHost, int localPort)
      throws IOException {
    return createSocket(InetAddress.getByName(host), port, localHost, localPort);
  }

  @Override
  public Socket createSocket(
      InetAddress host, int port, @Nullable InetAddress localHost, int localPort)
      throws IOException {
    return connect(new InetSocketAddress(host, port), new InetSocketAddress(localHost, localPort));
  }

  private static Socket connect(InetSocketAddress remote, @Nullable InetSocketAddress local)
      throws IOException {
    Socket socket = new GuardedSocket();
    try {
      if (local != null) {
        socket.bind(local);
      }
      socket.connect(remote);
      return socket;
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }
}
