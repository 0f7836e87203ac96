package dev.curfew.test;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * A TCP proxy between two loopback ports that can play a dead link or a frozen server. What it
 * holds back is delayed, not lost: {@link #thaw()} delivers it, even if the sender has gone.
 *
 * <p>Each connection has two daemon threads, and a buffer of 16 KiB in each direction.
 */
public final class FreezingProxy implements AutoCloseable {
  private static final int BUFFER_BYTES = 16 * 1024;

  private final ServerSocket listener;
  private final int[] targetPorts;

  // Guarded by this.
  private final Set<Socket> sockets = new HashSet<>();
  private boolean frozen;
  private boolean holdingNew;
  private boolean closed;
  private int held;
  private int open;

  private FreezingProxy(int[] targetPorts) throws IOException {
    this.targetPorts = targetPorts;
    this.listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
  }

  /** Starts a proxy on a free loopback port, in front of another loopback port. */
  public static FreezingProxy to(int port) {
    return inTurnTo(port);
  }

  /** Starts a proxy that plays a balancer: each new connection goes to the next of these ports. */
  public static FreezingProxy inTurnTo(int... ports) {
    if (ports.length == 0) {
      throw new IllegalArgumentException("there are no ports; give at least one");
    }
    for (int port : ports) {
      if (port < 1 || port > 65_535) {
        throw new IllegalArgumentException("port is " + port + "; it must be from 1 to 65535");
      }
    }
    try {
      FreezingProxy proxy = new FreezingProxy(ports.clone());
      spawn(proxy::accept);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The loopback port to connect to. */
  public int port() {
    return listener.getLocalPort();
  }

  /** Stops passing on bytes and closes, both ways. New connections are accepted and held. */
  public synchronized void freeze() {
    frozen = true;
    holdingNew = true;
  }

  /** Accepts new connections and holds them, such as a driver's cancel. Older ones carry on. */
  public synchronized void holdNewConnections() {
    holdingNew = true;
  }

  /** Passes on everything that was held, and all that follows. */
  public synchronized void thaw() {
    frozen = false;
    holdingNew = false;
    notifyAll();
  }

  /** How many things are held now: new connections, and each direction of an older one. */
  public synchronized int held() {
    return held;
  }

  /** Waits until {@link #held()} is at least this. */
  public void awaitHeld(int count) {
    Patience.require(() -> held() >= count, () -> "the proxy holds " + held() + " of " + count);
  }

  /** How many connections are open on either side, held ones included. */
  public synchronized int openConnections() {
    return open;
  }

  /** Closes the port and every connection. What was held is dropped. */
  @Override
  public synchronized void close() {
    closed = true;
    closeQuietly(listener);
    sockets.forEach(FreezingProxy::closeQuietly);
    notifyAll();
  }

  private void accept() {
    try {
      for (int turn = 0; ; turn = (turn + 1) % targetPorts.length) {
        int targetPort = targetPorts[turn];
        Socket client = listener.accept();
        Socket server = new Socket();
        track(client, server);
        spawn(() -> serve(client, server, targetPort));
      }
    } catch (IOException listenerClosed) {
      // No more connections.
    }
  }

  private synchronized void track(Socket client, Socket server) {
    open++;
    sockets.add(client);
    sockets.add(server);
    if (closed) {
      closeQuietly(client);
    }
  }

  private void serve(Socket client, Socket server, int targetPort) {
    try (client;
        server) {
      holdWhile(() -> holdingNew);
      server.connect(new InetSocketAddress(listener.getInetAddress(), targetPort));
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      Thread replies = spawn(() -> pump(server, client));
      pump(client, server);
      replies.join();
    } catch (IOException | InterruptedException e) {
      // The client sees the connection close.
    } finally {
      synchronized (this) {
        open--;
        sockets.remove(client);
        sockets.remove(server);
      }
    }
  }

  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[BUFFER_BYTES];
    try {
      InputStream in = from.getInputStream();
      for (int count = read(in, buffer); count >= 0; count = read(in, buffer)) {
        to.getOutputStream().write(buffer, 0, count);
      }
      to.shutdownOutput();
    } catch (IOException | InterruptedException e) {
      closeQuietly(from);
      closeQuietly(to);
    }
  }

  private int read(InputStream in, byte[] buffer) throws IOException, InterruptedException {
    try {
      return in.read(buffer);
    } finally {
      holdWhile(() -> frozen); // a reset is held like anything else
    }
  }

  private synchronized void holdWhile(BooleanSupplier condition)
      throws IOException, InterruptedException {
    held++;
    try {
      while (!closed && condition.getAsBoolean()) {
        wait();
      }
    } finally {
      held--;
    }
    if (closed) {
      throw new IOException("the proxy is closed");
    }
  }

  private static Thread spawn(Runnable job) {
    Thread thread = new Thread(job, "curfew-freezing-proxy");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is as closed as it can be.
    }
  }
}
