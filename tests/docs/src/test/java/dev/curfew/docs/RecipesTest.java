package dev.curfew.docs;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.test.CurfewAssertions.assertThatOutcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import dev.curfew.Straggler;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.Verdict;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CurfewExtension.class)
class RecipesTest {
  private static final Curfew CALLER = Curfew.inherit("caller");

  private final Gate slow = Gate.cooperative();

  static final Curfew SEARCH = Curfew.of("search", Duration.ofMillis(500));
  static final Curfew SHARD = Curfew.inherit("shard");

  List<String> search(List<String> shards) {
    return SEARCH.call(
        () ->
            Tasks.settle(SHARD.forkEach(shards, this::query)).await().stream()
                .filter(Outcome::isSuccess)
                .map(Outcome::orThrow)
                .toList());
  }

  @Test
  void aSearchReturnsWhatItHasAtTheReserve(ManualClock clock) {
    Task<List<String>> hits = CALLER.fork(() -> search(List.of("a", "slow", "b")));
    slow.awaitArrivals(1);
    await().until(() -> workingScopes().equals(List.of("caller", "search", "settle", "shard")));

    clock.advance(Duration.ofMillis(450));

    assertThatAnswer(hits).isSuccess(List.of("a", "b"));
    slow.awaitInterrupts(1);
  }

  static final Curfew BATCH = Curfew.of("batch", Duration.ofHours(2));
  static final Curfew ITEM = Curfew.of("item", Duration.ofSeconds(30));

  Task<List<Outcome<String>>> process(List<String> items) {
    return Tasks.settle(BATCH.forkEach(items, 8, item -> ITEM.call(() -> query(item))));
  }

  @Test
  void aBatchItemHasItsOwnLimit(ManualClock clock) {
    Task<List<Outcome<String>>> results = process(List.of("slow"));
    slow.awaitArrivals(1);

    clock.advance(Duration.ofSeconds(30));

    assertThatOutcome(results.await().get(0)).isTimedOutBy("item");
  }

  static final Curfew LOAD = Curfew.of("load", Duration.ofSeconds(5)).detached();
  static final Curfew LOOKUP = Curfew.of("lookup", Duration.ofMillis(100));

  final Map<String, Task<String>> cache = new ConcurrentHashMap<>();

  Task<String> cached(String key) {
    Task<String> load = cache.computeIfAbsent(key, k -> LOAD.fork(() -> query(k)));
    load.whenComplete(
        (value, error) -> {
          if (error != null) {
            cache.remove(key, load);
          }
        });
    return LOOKUP.callAsync(() -> load);
  }

  @Test
  void oneCallersTimeoutDoesNotSpoilTheCache(ManualClock clock) {
    Task<String> first = cached("slow");
    slow.awaitArrivals(1);
    clock.advance(Duration.ofMillis(100));
    Task<String> second = cached("slow");
    slow.open();

    assertThatAnswer(first).isTimedOutBy("lookup");
    assertThatAnswer(second).isSuccess("slow");
    assertThat(slow.arrivals()).isOne();
  }

  @Test
  void aLoadThatFailsIsNotCached(ManualClock clock) {
    cached("slow");
    slow.awaitArrivals(1);

    clock.advance(Duration.ofSeconds(5));

    assertThat(cache).isEmpty();
  }

  void export(Upload upload, List<String> parts) throws InterruptedException {
    boolean whole = false;
    try {
      for (String part : parts) {
        upload.write(query(part));
      }
      whole = true;
    } finally {
      if (whole) {
        upload.publish();
      } else {
        upload.abort();
      }
    }
  }

  /** Stands for a multipart upload. */
  record Upload(List<String> steps) {
    void write(String part) {
      steps.add(part);
    }

    void publish() {
      steps.add("published");
    }

    void abort() {
      steps.add("aborted");
    }
  }

  @Test
  void anExportThatTimesOutPublishesNothing(ManualClock clock) {
    Upload upload = new Upload(new CopyOnWriteArrayList<>());
    Task<Void> export = LOOKUP.forkRun(() -> export(upload, List.of("first", "slow")));
    slow.awaitArrivals(1);

    clock.advance(Duration.ofMillis(100));

    assertThatEnd(export).hasOutcome(Verdict.TIMED_OUT);
    assertThat(upload.steps()).containsExactly("first", "aborted");
  }

  static final Curfew CHECKOUT = Curfew.of("checkout", Duration.ofSeconds(2));
  static final Curfew GATEWAY = Curfew.of("gateway", Duration.ofSeconds(30));

  String checkout(String basket) {
    return CHECKOUT.call(
        () -> {
          String order = reserve(basket); // may time out: no money has moved
          Curfew.current().pointOfNoReturn();
          return GATEWAY.call(() -> charge(order)); // has only its own 30 s
        });
  }

  @Test
  void aPaymentThatOutlastsTheBudgetIsReportedAsPaid(ManualClock clock) {
    Task<String> receipt = CALLER.fork(() -> checkout("basket"));
    slow.awaitArrivals(1);

    clock.advance(Duration.ofSeconds(10));
    slow.open();

    assertThatAnswer(receipt).isSuccess("paid for basket");
    assertThat(slow.interrupts()).isZero();
  }

  static final Curfew STOCK = Curfew.of("stock", Duration.ofMillis(300));

  final CircuitBreaker breaker =
      CircuitBreaker.of(
          "stock",
          CircuitBreakerConfig.custom()
              .slidingWindowSize(10)
              .ignoreException(
                  error ->
                      error instanceof CancellationException
                          || error instanceof RejectedExecutionException
                          || (error instanceof DeadlineExceededException timeout
                              && !(timeout.started() && timeout.scopeName().equals("stock"))))
              .build());

  final RateLimiter limiter =
      RateLimiter.of(
          "stock",
          RateLimiterConfig.custom()
              .limitForPeriod(100)
              .limitRefreshPeriod(Duration.ofMinutes(1))
              .timeoutDuration(Duration.ZERO)
              .build());

  String stock(String sku) {
    return limiter.executeSupplier(
        () -> breaker.executeSupplier(() -> STOCK.call(() -> query(sku))));
  }

  @Test
  void theDependencysOwnTimeoutsOpenTheBreakerAndItsCallersDoNot(ManualClock clock) {
    for (int i = 1; i <= 20; i++) {
      assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.CLOSED);
      Duration time = Duration.ofMillis(i <= 10 ? 100 : 300);
      Task<String> call = (i <= 10 ? CALLER.withBudget(time) : CALLER).fork(() -> stock("slow"));
      slow.awaitArrivals(i);
      clock.advance(time);
      assertThatEnd(call).hasOutcome(Verdict.TIMED_OUT);
    }

    assertThatThrownBy(() -> stock("slow")).isInstanceOf(CallNotPermittedException.class);
  }

  @Test
  void theRateLimiterRefusesWithoutWaiting(ManualClock clock) {
    for (int i = 0; i < 100; i++) {
      assertThat(stock("a")).isEqualTo("a");
    }

    assertThatThrownBy(() -> stock("a")).isInstanceOf(RequestNotPermitted.class);
  }

  private String query(String what) throws InterruptedException {
    return what.equals("slow") ? slow.pass(what) : what;
  }

  private String reserve(String basket) {
    return basket;
  }

  private String charge(String order) throws InterruptedException {
    return slow.pass("paid for " + order);
  }

  private static List<String> workingScopes() {
    return CurfewRuntime.global().unfinished().stream().map(Straggler::name).sorted().toList();
  }
}
