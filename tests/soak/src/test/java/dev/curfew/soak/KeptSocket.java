package dev.curfew.soak;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.SocketFactory;

/**
 * A socket that stays reachable until it is closed. The garbage collector closes a plain one that
 * was dropped, which would hide the leak. It does not close channels, so they need no such care.
 */
final class KeptSocket extends Socket {
  /** With the request that each was opened for. */
  static final Map<Socket, String> OPEN = new ConcurrentHashMap<>();

  KeptSocket() {
    super(Proxy.NO_PROXY);
  }

  @Override
  public void connect(SocketAddress address, int timeout) throws IOException {
    OPEN.put(this, "request " + Watch.REQUEST.get() + " on " + Thread.currentThread());
    try {
      super.connect(address, timeout);
    } finally {
      if (isClosed() || !isConnected()) {
        OPEN.remove(this);
      }
    }
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // it is so only on some JDKs
  public void close() throws IOException {
    super.close();
    OPEN.remove(this);
  }

  /** Public, since the PostgreSQL driver makes it from its name. */
  public static final class Factory extends SocketFactory {
    @Override
    public Socket createSocket() {
      return new KeptSocket();
    }

    @Override
    public Socket createSocket(String host, int port) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
      throw new UnsupportedOperationException();
    }
  }
}
