package dev.curfew.docs;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.ContextCarrier;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Hedge;
import dev.curfew.Retry;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CurfewExtension.class)
class GuideTest {
  static final Curfew STOCK = Curfew.of("stock", Duration.ofMillis(300));
  static final ThreadLocal<String> REQUEST_ID = new ThreadLocal<>();

  private final Gate stockService = Gate.cooperative();
  private final AtomicInteger calls = new AtomicInteger();

  @Test
  void aCallTimesOutWithTheMessageThatTheGuideShows(ManualClock clock) {
    Task<String> request = Curfew.inherit("request").fork(this::stock);
    stockService.awaitArrivals(1);

    clock.advance(Duration.ofMillis(300));

    String message = request.awaitOutcome().failure().orElseThrow().getMessage();
    assertThat(Pages.read(Pages.page("docs/guide.md"))).contains("```text\n" + message + "\n```");
  }

  private String stock() throws InterruptedException {
    String stock = STOCK.call(this::queryStock);
    return stock;
  }

  @Test
  void onlyTheFirstCallChangesAndTheWorkStops(ManualClock clock) {
    Executor pool = job -> new Thread(job).start();
    Curfew lookup = Curfew.inherit("stock").withExecutor(pool);
    CompletableFuture<String> stock =
        lookup.fork(this::queryStock).completeOnTimeout("unknown", 300, MILLISECONDS);
    stockService.awaitArrivals(1);

    clock.advance(Duration.ofMillis(300));

    assertThat(stock).isCompletedWithValue("unknown");
    stockService.awaitInterrupts(1);
  }

  @Test
  void partsOfDifferentTypesAreJoined(ManualClock clock) {
    stockService.open();
    Curfew parts = Curfew.inherit("part");
    Task<String> stock = parts.fork(this::queryStock);
    Task<Integer> price = parts.fork(this::queryPrice);
    Tasks.allOf(stock, price).await(); // if one fails, the other is stopped
    String line = stock.await() + " at " + price.await();
    assertThat(line).isEqualTo("3 in stock at 12");
  }

  @Test
  void aSocketReadIsStoppedByClosingTheSocket() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket silent = new ServerSocket(0, 1, loopback);
        Socket socket = new Socket(loopback, silent.getLocalPort())) {
      assertThatThrownBy(() -> STOCK.call(() -> read(socket)))
          .isInstanceOf(DeadlineExceededException.class);
    }
  }

  int read(Socket socket) throws IOException {
    Runnable close = () -> closeUnchecked(socket);
    return Curfew.current().cancellable(close, close, () -> socket.getInputStream().read());
  }

  @Test
  void aFailedAttemptIsRetried() throws IOException {
    Curfew total = Curfew.of("total", Duration.ofMinutes(1));
    Curfew each = Curfew.of("attempt", Duration.ofSeconds(20));
    Retry retry = Retry.of(3).withBackoff(Duration.ofMillis(20), Duration.ofMillis(200));
    String stock = total.call(() -> retry.call(() -> each.call(this::queryFlakyStock)));
    assertThat(stock).isEqualTo("attempt 2");
  }

  @Test
  void aSlowAttemptIsHedged(ManualClock clock) {
    Hedge hedge = Hedge.after(Duration.ofMillis(30));
    Task<String> stock = hedge.fork(STOCK, this::queryStock);
    stockService.awaitArrivals(1);
    clock.advance(Duration.ofMillis(30));
    stockService.awaitArrivals(2);
    stockService.open();

    assertThatAnswer(stock).isSuccess("3 in stock");
  }

  @Test
  void aRuntimeCarriesContext() {
    CurfewRuntime runtime =
        CurfewRuntime.builder()
            .gracePeriod(Duration.ofSeconds(1))
            .contextCarrier(ContextCarrier.of(REQUEST_ID))
            .build();
    runtime.makeGlobal();
    REQUEST_ID.set("r-1");
    try (runtime) {
      assertThat(Curfew.inherit("work").fork(REQUEST_ID::get).await()).isEqualTo("r-1");
    } finally {
      REQUEST_ID.remove();
    }
  }

  @Test
  void aHungLookUpTimesOutAndStops(ManualClock clock) {
    Gate stockService = Gate.cooperative();
    Task<String> stock = STOCK.fork(() -> stockService.pass("3 in stock"));
    stockService.awaitArrivals(1);

    clock.advance(Duration.ofMillis(300));

    assertThatAnswer(stock).isTimedOutBy("stock").hadStarted();
    assertThatEnd(stock).isClean();
    assertThat(stockService.waiting()).isZero();
  }

  private String queryStock() throws InterruptedException {
    return stockService.pass("3 in stock");
  }

  private int queryPrice() {
    return 12;
  }

  private String queryFlakyStock() throws IOException {
    if (calls.incrementAndGet() == 1) {
      throw new IOException("connection reset");
    }
    return "attempt " + calls;
  }

  private static void closeUnchecked(Socket socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
