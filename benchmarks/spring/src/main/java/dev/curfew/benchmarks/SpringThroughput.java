package dev.curfew.benchmarks;

import static dev.curfew.benchmarks.SpringApp.quantile;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.test.RawClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Requests a second on trivial budgeted endpoints, with and without the starter. Both servers live
 * in one JVM and take short turns, in the order ABBA, so that drift hits both alike.
 *
 * <p>Arguments: the container, the seconds to warm up and to measure, and optionally {@code
 * actuator}.
 */
public final class SpringThroughput {
  private static final int CONNECTIONS = 4;
  private static final long TURN_NANOS = 10_000_000;
  private static final List<String> PATHS =
      List.of("/trivial", "/trivial/callable", "/trivial/deferred", "/trivial/future");

  private final String path;
  private final List<Callable<Integer>> without;
  private final List<Callable<Integer>> with;
  private final List<Double> rates = new ArrayList<>();
  private final List<Double> changes = new ArrayList<>();

  private SpringThroughput(String path, SpringApp stock, SpringApp curfew) throws IOException {
    this.path = path;
    this.without = clients(stock, path);
    this.with = clients(curfew, path);
  }

  public static void main(String[] args) throws Exception {
    boolean actuator = List.of(args).contains("actuator");
    ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);
    try (SpringApp stock = new SpringApp(args[0], false, actuator);
        SpringApp curfew = new SpringApp(args[0], true, actuator)) {
      List<SpringThroughput> endpoints = new ArrayList<>();
      for (String path : PATHS) {
        endpoints.add(new SpringThroughput(path, stock, curfew));
      }
      long warm = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(args[1]));
      long end = warm + TimeUnit.SECONDS.toNanos(Long.parseLong(args[2]));
      for (long now = System.nanoTime(); now - end < 0; now = System.nanoTime()) {
        for (SpringThroughput endpoint : endpoints) {
          endpoint.round(threads, now - warm >= 0);
        }
      }
      endpoints.forEach(SpringThroughput::print);
    } finally {
      threads.shutdownNow();
    }
  }

  private void round(ExecutorService threads, boolean counts) throws Exception {
    double a = turn(threads, without);
    double b = turn(threads, with) + turn(threads, with);
    a += turn(threads, without);
    if (counts) {
      rates.add(a / 2);
      changes.add(100 * (b / a - 1));
    }
  }

  private void print() {
    // The ranks between which a median lies with 95% confidence, whatever the distribution.
    double margin = Math.min(0.5, 0.98 / Math.sqrt(changes.size()));
    System.out.printf(
        "%-18s %6.0f requests/s without the starter; with it %+.1f%% (%+.1f%% to %+.1f%%, %d rounds)%n",
        path,
        quantile(rates, 0.5),
        quantile(changes, 0.5),
        quantile(changes, 0.5 - margin),
        quantile(changes, 0.5 + margin),
        changes.size());
  }

  private static double turn(ExecutorService threads, List<Callable<Integer>> clients)
      throws Exception {
    long start = System.nanoTime();
    int requests = 0;
    for (Future<Integer> count : threads.invokeAll(clients)) {
      requests += count.get();
    }
    return requests * 1e9 / (System.nanoTime() - start);
  }

  private static List<Callable<Integer>> clients(SpringApp app, String path) throws IOException {
    byte[] request = ("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8);
    List<Callable<Integer>> clients = new ArrayList<>();
    for (int i = 0; i < CONNECTIONS; i++) {
      RawClient client = RawClient.connect(app.port);
      int length = responseLength(client.send(request));
      clients.add(
          () -> {
            long start = System.nanoTime();
            int count = 0;
            for (; System.nanoTime() - start < TURN_NANOS; count++) {
              // Parsing would cost the client time, and so hide some of the server's.
              if (client.send(request).readBytes(length)[length - 1] != 'k') {
                throw new IOException("the response was not the expected one");
              }
            }
            return count;
          });
    }
    return clients;
  }

  private static int responseLength(RawClient client) throws IOException {
    StringBuilder response = new StringBuilder();
    while (!response.toString().endsWith("\r\n\r\nok")) {
      response.append((char) client.readBytes(1)[0]);
    }
    return response.length();
  }
}
