package dev.curfew.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/1.1 server on loopback that is slow in the way that a request's URI asks for. It is an
 * outside witness: it tells which requests came, and whether their clients hung up.
 *
 * <p>It serves 1,000 connections at once, on a daemon thread each, and closes any more. The methods
 * that wait give up after 20 seconds of real time.
 */
public final class StallingServer implements AutoCloseable {
  /** The whole body of a reply that ends. A stall in the body comes after its first byte. */
  public static final String BODY = "curfew";

  private static final byte[] LOOPBACK = {127, 0, 0, 1};
  private static final int MAX_CONNECTIONS = 1000;
  private static final int MAX_REQUESTS_KEPT = 1000;

  /** How the server answers. A stall or a drip lasts until the client hangs up, or a resume. */
  public enum Reply {
    /** 200 at once. */
    OK,
    /**
     * 200 at once, with the URI's query as its body, so that a reply can be matched to its call.
     */
    ECHO,
    /** Resets the connection after the first byte of a body. */
    RESET_IN_BODY,
    /** 503 at once, with a {@code Retry-After} of an hour. */
    RETRY_LATER,
    /** Reads none of the request's body. It can see a hang-up only after {@link #resume()}. */
    STALL_IN_UPLOAD,
    /** Reads the request and sends nothing. */
    STALL_BEFORE_HEADERS,
    /** Sends a byte of a header every 20 ms. */
    DRIP_HEADERS,
    /** Stalls in a body of stated length. */
    STALL_IN_BODY,
    /** Stalls in a body that ends when the connection does, so a cut looks like its end. */
    STALL_IN_UNFRAMED_BODY,
    /** Sends a byte of a chunked body every 20 ms. */
    DRIP_BODY,
    /** Sends a chunked body as fast as the client reads it. */
    ENDLESS_BODY
  }

  /**
   * A request as it arrived.
   *
   * @param headers by name in lower case
   */
  public record Request(String method, String target, Map<String, List<String>> headers) {
    /** The first value of a header, whose name may be in any letter case. */
    public Optional<String> header(String name) {
      return headers.entrySet().stream()
          .filter(header -> header.getKey().equalsIgnoreCase(name))
          .flatMap(header -> header.getValue().stream())
          .findFirst();
    }
  }

  final CountDownLatch resumed = new CountDownLatch(1);
  final AtomicInteger unanswered = new AtomicInteger();
  final AtomicInteger hangUps = new AtomicInteger();

  private final @Nullable SSLContext tls;
  private final ServerSocket listener;
  private final Thread acceptor = daemon(this::accept);
  private final Map<Socket, Thread> connections = new ConcurrentHashMap<>();
  private final AtomicInteger accepted = new AtomicInteger();
  private final AtomicInteger requestCount = new AtomicInteger();

  /** Guarded by itself. */
  private final ArrayDeque<Request> requests = new ArrayDeque<>();

  private StallingServer(@Nullable SSLContext tls) {
    this.tls = tls;
    try {
      listener = new ServerSocket(0, MAX_CONNECTIONS, InetAddress.getByAddress(LOOPBACK));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot listen on loopback", e);
    }
  }

  /** Listens on a free port of 127.0.0.1. */
  public static StallingServer start() {
    return new StallingServer(null).listen();
  }

  /** The same with TLS. The context holds the server's key, and a certificate for 127.0.0.1. */
  public static StallingServer start(SSLContext tls) {
    return new StallingServer(Objects.requireNonNull(tls, "tls")).listen();
  }

  /** Where to get this reply, with any method. Any other path gets {@link Reply#OK}. */
  public URI uri(Reply reply) {
    return uri("/" + reply.name());
  }

  /** Where to get a 307 that leads to the target. */
  public URI redirectTo(URI target) {
    return uri(StallingConnection.REDIRECT + URLEncoder.encode(target.toASCIIString(), UTF_8));
  }

  /** Lets every slow reply run to a normal end, now and later. */
  public void resume() {
    resumed.countDown();
  }

  /** The latest 1,000 requests, oldest first. One counts as soon as its headers have come. */
  public List<Request> requests() {
    synchronized (requests) {
      return List.copyOf(requests);
    }
  }

  /** How many connections have been accepted in all. */
  public int connectionsAccepted() {
    return accepted.get();
  }

  /** How many connections are open now, idle ones included. */
  public int connectionsOpen() {
    return connections.size();
  }

  /** How many requests are still being answered. */
  public int unanswered() {
    return unanswered.get();
  }

  /** How many times a client has closed its connection before the end of a reply. */
  public int hangUps() {
    return hangUps.get();
  }

  /** Waits until this many requests have come in all. */
  public void awaitRequests(int count) {
    Patience.require(
        () -> requestCount.get() >= count, () -> requestCount + " of " + count + " requests came");
  }

  /** Waits until clients have hung up this many times in all. */
  public void awaitHangUps(int count) {
    Patience.require(
        () -> hangUps.get() >= count, () -> hangUps + " of " + count + " clients hung up");
  }

  /** Closes the port and every connection, and waits for the server's threads to end. */
  @Override
  public void close() {
    closeQuietly(listener);
    Patience.require(() -> !acceptor.isAlive(), () -> "the server still accepts connections");
    connections.forEach(
        (socket, thread) -> {
          closeQuietly(socket);
          thread.interrupt();
        });
    Patience.require(connections::isEmpty, () -> connections.size() + " connections are open");
  }

  void record(Request request) {
    synchronized (requests) {
      if (requests.size() == MAX_REQUESTS_KEPT) {
        requests.removeFirst();
      }
      requests.add(request);
    }
    requestCount.incrementAndGet();
  }

  private URI uri(String path) {
    return URI.create(
        (tls == null ? "http" : "https") + "://127.0.0.1:" + listener.getLocalPort() + path);
  }

  private StallingServer listen() {
    acceptor.start();
    return this;
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket socket = listener.accept();
        if (connections.size() < MAX_CONNECTIONS) {
          Thread thread = daemon(() -> serve(socket));
          connections.put(socket, thread);
          accepted.incrementAndGet();
          thread.start();
        } else {
          socket.close();
        }
      } catch (IOException e) {
        // Either the server is closing, or one client gave up before it was accepted.
      }
    }
  }

  private void serve(Socket socket) {
    try (socket;
        Socket wire =
            tls == null ? socket : tls.getSocketFactory().createSocket(socket, null, true)) {
      socket.setTcpNoDelay(true);
      new StallingConnection(this, wire).serve();
    } catch (IOException | InterruptedException e) {
      // The client has gone, or the server is closing.
    } finally {
      connections.remove(socket);
    }
  }

  private static Thread daemon(Runnable job) {
    Thread thread = new Thread(job, "stalling-server");
    thread.setDaemon(true);
    return thread;
  }

  private static void closeQuietly(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      // It is of no more use either way.
    }
  }
}
