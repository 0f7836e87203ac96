package dev.curfew.benchmarks;

import dev.curfew.benchmarks.Answer.Kind;
import dev.curfew.benchmarks.service.Variant;
import dev.curfew.example.Page;
import dev.curfew.test.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/**
 * The load on one variant. It is an open loop: a request goes when it is due, on a new connection
 * if none is idle, however many are still unanswered.
 */
final class Customers implements AutoCloseable {
  static final Duration IMPATIENCE = Duration.ofMillis(100);

  final Variant variant;
  private final int port;
  private final Queue<RawClient> idle = new ConcurrentLinkedQueue<>();
  private final Map<Integer, Long> leftAt = new ConcurrentHashMap<>();

  Customers(Variant variant, int port) {
    this.variant = variant;
    this.port = port;
  }

  /** Makes the visits, which are in order of time, and returns when all the customers have left. */
  List<Answer> send(List<Visit> visits, long start) {
    leftAt.clear();
    List<Future<Answer>> answers = new ArrayList<>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Visit visit : visits) {
        long due = start + visit.due().toNanos();
        while (System.nanoTime() - due < 0) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
        answers.add(threads.submit(() -> make(visit, due)));
      }
    }
    return answers.stream().map(Future::resultNow).toList();
  }

  /** Whether this order's customer had been answered, or had hung up, by that time. */
  boolean hadLeft(int order, long nanoTime) {
    Long left = leftAt.get(order);
    return left != null && left - nanoTime < 0;
  }

  /** Asks for one page, and waits for it. */
  Kind fetch(int order) {
    try {
      RawClient connection = connection();
      boolean reusable = false;
      try {
        RawClient.Response response = connection.get(variant.path(order)).read();
        reusable = !"close".equals(response.headers().get("Connection"));
        return judge(response, order);
      } finally {
        if (reusable) {
          idle.add(connection);
        } else {
          connection.close();
        }
      }
    } catch (IOException e) {
      return Kind.NOTHING;
    }
  }

  @Override
  public void close() throws IOException {
    for (RawClient connection : idle) {
      connection.close();
    }
  }

  private Answer make(Visit visit, long due) throws IOException, InterruptedException {
    Kind kind = visit.hangsUp() ? hangUp(visit.order()) : fetch(visit.order());
    long now = System.nanoTime();
    leftAt.put(visit.order(), now);
    return new Answer(visit, kind, Duration.ofNanos(now - due));
  }

  private Kind hangUp(int order) throws IOException, InterruptedException {
    try (RawClient connection = RawClient.connect(port)) {
      connection.get(variant.path(order));
      Thread.sleep(IMPATIENCE);
      return Kind.NOTHING;
    }
  }

  private RawClient connection() throws IOException {
    RawClient connection = idle.poll();
    return connection == null ? RawClient.connect(port) : connection;
  }

  private static Kind judge(RawClient.Response response, int order) {
    String page = response.body();
    if (response.status() != 200 || !page.contains("\"customer " + order + "\"")) {
      return Kind.ERROR;
    }
    boolean degraded = page.contains(Page.STOCK_UNKNOWN) || page.contains(Page.NO_REVIEWS);
    return degraded ? Kind.DEGRADED : Kind.WHOLE;
  }
}
