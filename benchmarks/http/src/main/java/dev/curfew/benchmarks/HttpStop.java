package dev.curfew.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * From the deadline to the server seeing the close, beside a timer that calls the client's own
 * cancel. {@link Stops#run} has the arguments.
 */
public final class HttpStop {
  private static final byte[] GET = {};

  private interface Limit {
    void fetch(URI uri, long deadline) throws Exception;
  }

  private HttpStop() {}

  public static void main(String[] args) throws Exception {
    BareServer server = new BareServer();
    AtomicLong numbers = new AtomicLong();
    Stops stops = new Stops("Curfew", "A timer and the client's cancel");
    Map<String, Fetcher> bare = Fetcher.calls(false);
    Fetcher.calls(true)
        .forEach(
            (name, adapted) -> {
              List<Stops.Trial> both =
                  List.of(
                      trial(server, numbers, limited(adapted)),
                      trial(server, numbers, byHand(Objects.requireNonNull(bare.get(name)))));
              stops.add(name, 1, both);
              stops.add(name + ", 10 at once", Fetcher.MOST_AT_ONCE, both);
            });
    stops.run(args);
    System.exit(0);
  }

  private static Limit limited(Fetcher adapted) {
    return (uri, deadline) -> Stops.timeOut(deadline, () -> adapted.fetch(uri, GET, cancel -> {}));
  }

  private static Limit byHand(Fetcher bare) {
    return (uri, deadline) -> {
      try {
        bare.fetch(uri, GET, cancel -> Stops.cancelAt(deadline, cancel));
      } catch (Exception cancelled) {
        // Every call is, and each client has its own ways to say so.
      }
    };
  }

  private static Stops.Trial trial(BareServer server, AtomicLong numbers, Limit limit) {
    AtomicLong calls = new AtomicLong();
    return deadline -> {
      long number = 2 * numbers.incrementAndGet() + calls.incrementAndGet() % 2;
      CompletableFuture<Long> closed = new CompletableFuture<>();
      server.closes.put(number, closed);
      limit.fetch(server.stall(number), deadline);
      long instant = closed.completeOnTimeout(Stops.UNSEEN, 50, MILLISECONDS).join();
      server.closes.remove(number);
      return instant;
    };
  }
}
