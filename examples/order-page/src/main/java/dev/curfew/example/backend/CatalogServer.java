package dev.curfew.example.backend;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/**
 * The stock, price and reviews services, on a loopback port of their own: {@code GET /stock?7}.
 *
 * <p>It works on bare sockets, because the JDK's server cannot see a caller hang up. Each
 * connection has a thread, so the healthy requests beside a stalled one are answered promptly.
 */
@Component
public final class CatalogServer implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 1000;
  private static final Pattern REQUEST =
      Pattern.compile("GET /(stock|price|reviews)\\?(\\d{1,9}) HTTP/1\\.1");

  private final ExecutorService threads =
      new ThreadPoolExecutor(0, MAX_CONNECTIONS + 1, 10, SECONDS, new SynchronousQueue<>());
  private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
  private final Map<Socket, Integer> unanswered = new ConcurrentHashMap<>();
  private final ServerSocket listener;
  private final Faults faults;

  /** Listens on a free port. */
  public CatalogServer(Faults faults) throws IOException {
    this.faults = faults;
    listener = new ServerSocket(0, MAX_CONNECTIONS, InetAddress.getLoopbackAddress());
    threads.execute(this::accept);
  }

  /** Where the services are. */
  public URI address() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort() + "/");
  }

  /** The article of each request that has no answer yet, and whose caller has not hung up. */
  public List<Integer> openRequests() {
    return List.copyOf(unanswered.values());
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
    for (Socket connection : connections) {
      connection.close();
    }
  }

  private void accept() {
    try {
      while (true) {
        Socket connection = listener.accept();
        connections.add(connection);
        try {
          threads.execute(() -> serve(connection));
        } catch (RejectedExecutionException fullOrClosed) {
          connections.remove(connection);
          connection.close();
        }
      }
    } catch (IOException closed) {
      // No more connections.
    }
  }

  private void serve(Socket connection) {
    try (connection) {
      BufferedReader in =
          new BufferedReader(new InputStreamReader(connection.getInputStream(), US_ASCII));
      while (true) {
        Matcher request = REQUEST.matcher(readHead(in));
        if (!request.matches()) {
          return;
        }
        Dependency dependency = Dependency.valueOf(request.group(1).toUpperCase(Locale.ROOT));
        int sku = Integer.parseInt(request.group(2));
        if (!callerWaits(connection, sku, faults.stall(dependency, sku))) {
          return;
        }
        String body = answer(dependency, sku);
        String response = "HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
        connection.getOutputStream().write(response.getBytes(US_ASCII));
      }
    } catch (IOException expected) {
      // The caller has hung up, as a stopped call does.
    } finally {
      connections.remove(connection);
    }
  }

  /** Returns the request line, which is empty if the caller has closed the connection. */
  private static String readHead(BufferedReader in) throws IOException {
    String first = in.readLine();
    String line = first;
    while (line != null && !line.isEmpty()) {
      line = in.readLine();
    }
    return line == null ? "" : first;
  }

  /** Stalls in a read, so that a hang-up ends the stall at once. */
  private boolean callerWaits(Socket connection, int sku, Duration stall) throws IOException {
    if (stall.isZero()) {
      return true;
    }
    unanswered.put(connection, sku);
    try {
      connection.setSoTimeout((int) stall.toMillis());
      connection.getInputStream().read();
      return false;
    } catch (SocketTimeoutException stallOver) {
      connection.setSoTimeout(0);
      return true;
    } finally {
      unanswered.remove(connection);
    }
  }

  private static String answer(Dependency dependency, int sku) {
    return switch (dependency) {
      case STOCK -> (3 + sku % 40) + " in stock";
      case PRICE -> "EUR " + (9 + sku % 90) + ".90";
      case REVIEWS -> (3 + sku % 3) + " stars";
      case ORDERS -> throw new IllegalArgumentException("the orders are in the database");
    };
  }
}
