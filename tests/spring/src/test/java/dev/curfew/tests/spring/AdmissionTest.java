package dev.curfew.tests.spring;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.curfew.Curfew;
import dev.curfew.spring.Budget;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.Curfews;
import dev.curfew.test.ManualClock;
import dev.curfew.test.RawClient;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The rules are tested in simulation. This shows that each container feeds them and obeys them. */
class AdmissionTest {
  private static final int WORKERS = 4;
  private static final String PROTOCOL = "webServer.tomcat.connector.protocolHandler";

  /** Jetty's acceptor and selector each take a thread of the pool. */
  private static final String[] FEW_WORKERS = {
    "server.tomcat.threads.max=" + WORKERS,
    "server.tomcat.threads.min-spare=1",
    "server.jetty.threads.max=" + (WORKERS + 2),
    "server.jetty.threads.min=" + (WORKERS + 2),
    "server.jetty.threads.acceptors=1",
    "server.jetty.threads.selectors=1"
  };

  private final List<RawClient> clients = new ArrayList<>();
  private App app;
  private Routes routes;
  private ManualClock clock;

  @AfterEach
  void stop() throws IOException {
    routes.release.release(1000);
    for (RawClient client : clients) {
      client.close();
    }
    app.close();
  }

  @Test
  void theWaitForAWorkerCountsAgainstTheBudget() throws IOException {
    start(FEW_WORKERS);
    RawClient kept = connect();
    assertThat(kept.get("/admission/left").read().body()).isEqualTo("1000");
    occupyTheWorkers();
    kept.get("/admission/left");
    until(() -> queuedJobs() == 1);
    clock.advance(Duration.ofMillis(200));
    RawClient fresh = connect().get("/admission/left");
    until(() -> queuedJobs() == 2);
    clock.advance(Duration.ofMillis(400));
    routes.release.release(WORKERS);

    assertThat(kept.read().body()).isEqualTo("400");
    assertThat(fresh.read().body()).isEqualTo("600");
    assertThat(kept.get("/admission/left").read().body()).isEqualTo("1000");

    int ran = routes.ran.get();
    occupyTheWorkers();
    kept.get("/admission/left");
    until(() -> queuedJobs() == 1);
    clock.advance(Duration.ofSeconds(1));
    routes.release.release(WORKERS);

    RawClient.Response refused = kept.read();
    assertThat(refused.status()).isEqualTo(503);
    assertThat(refused.headers()).containsEntry("retry-after", "1");
    assertThat(routes.ran).hasValue(ran + WORKERS);
  }

  @Test
  void theContainersSettingsMetricsAndShutdownStillWork() throws IOException {
    start(FEW_WORKERS);
    occupyTheWorkers();
    if (App.isTomcat()) {
      // Its meters need JMX, which an earlier application has turned off for the whole JVM.
      BeanWrapperImpl context = new BeanWrapperImpl(app.context);
      assertThat(context.getPropertyValue(PROTOCOL + ".maxThreads")).isEqualTo(WORKERS);
      assertThat(context.getPropertyValue(PROTOCOL + ".executor.activeCount")).isEqualTo(WORKERS);
    } else {
      assertThat(gauge("jetty.threads.config.max").value()).isEqualTo(WORKERS + 2);
      assertThat(gauge("jetty.threads.busy").value()).isGreaterThanOrEqualTo(WORKERS);
    }
    assertThat(app.bean(Coverage.class).findings())
        .anyMatch(finding -> finding.subject().contains("wait for a worker") && finding.covered());

    routes.release.release(WORKERS);
    app.close();
    until(() -> routes.threads.stream().noneMatch(Thread::isAlive));
  }

  @ParameterizedTest
  @MethodSource("dev.curfew.tests.spring.App#threadKinds")
  void timeInFiltersCountsOnEitherKindOfThread(boolean virtual) throws IOException {
    start(App.VIRTUAL + virtual);
    assertThat(connect().get("/admission/left?filter=300").read().body()).isEqualTo("700");
    assertThat(routes.threads).allMatch(t -> t.toString().startsWith("VirtualThread") == virtual);
    assertThat(app.bean(Coverage.class).findings())
        .anyMatch(finding -> finding.subject().contains("wait for a worker") && finding.covered());
  }

  @Test
  void aRouteWhoseRequestsAllTimeOutIsLimitedAloneAndRecovers() throws IOException {
    start("management.endpoints.web.exposure.include=curfew");
    loseEverything();
    int limit = (int) gauge("curfew.bulkhead.limit", "bulkhead", "GET /admission/hang").value();
    assertThat(limit).isBetween(1, 7);

    int ran = routes.ran.get();
    List<RawClient> waiting = send("/admission/hang", 12);
    until(() -> routes.ran.get() == ran + limit);
    until(
        () ->
            gauge("curfew.bulkhead.queued", "bulkhead", "GET /admission/hang").value()
                == 12 - limit);
    assertThat(connect().get("/admission/left").read().status()).isEqualTo(200);
    assertThat(connect().get("/actuator/curfew", "Accept: application/json").read().body())
        .contains("\"maxRunning\":" + limit, "\"adaptive\":true", "\"too_late\":0");

    routes.release.release(12);
    for (RawClient client : waiting) {
      assertThat(client.read().status()).isEqualTo(200);
    }
  }

  @Test
  void onePropertyTurnsItOffAndAnotherMakesABulkheadAdaptive() throws IOException {
    start("curfew.web.admission.enabled=false", "curfew.bulkheads.stock.adaptive=true");
    assertThat(app.bean(Curfews.class).bulkhead("stock").isAdaptive()).isTrue();
    loseEverything();
    int ran = routes.ran.get();
    send("/admission/hang", 12);
    until(() -> routes.ran.get() == ran + 12);
  }

  /** For three seconds, with a second's budget. */
  private void loseEverything() throws IOException {
    for (int second = 0; second < 3; second++) {
      int ran = routes.ran.get();
      List<RawClient> lost = send("/admission/hang", 12);
      until(() -> routes.ran.get() == ran + 12);
      clock.advance(Duration.ofSeconds(1));
      for (RawClient client : lost) {
        assertThat(client.read().status()).isEqualTo(504);
      }
    }
  }

  private void occupyTheWorkers() throws IOException {
    for (int i = 0; i < WORKERS; i++) {
      int ran = routes.ran.get();
      connect().get("/admission/hold");
      until(() -> routes.ran.get() > ran);
    }
    until(() -> queuedJobs() == 0);
  }

  private List<RawClient> send(String path, int count) throws IOException {
    List<RawClient> sent = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      sent.add(connect().get(path));
    }
    return sent;
  }

  private int queuedJobs() {
    BeanWrapperImpl context = new BeanWrapperImpl(app.context);
    if (!App.isTomcat()) {
      return (int)
          requireNonNull(context.getPropertyValue("webServer.server.threadPool.queueSize"));
    }
    String queue = PROTOCOL + ".executor.queue";
    return ((Queue<?>) requireNonNull(context.getPropertyValue(queue))).size();
  }

  private Gauge gauge(String name, String... tags) {
    return app.bean(MeterRegistry.class).get(name).tags(tags).gauge();
  }

  private RawClient connect() throws IOException {
    RawClient client = app.connect();
    clients.add(client);
    return client;
  }

  private void start(String... properties) {
    app = App.start(List.of(properties), Routes.class);
    routes = app.bean(Routes.class);
    clock = app.bean(ManualClock.class);
  }

  private static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(2)).until(condition);
  }

  @RestController
  static class Routes {
    final Semaphore release = new Semaphore(0);
    final AtomicInteger ran = new AtomicInteger();
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    @Budget("1s")
    @GetMapping("/admission/left")
    String left() {
      arrive();
      return "" + Curfew.current().remaining().orElseThrow().toMillis();
    }

    @Budget("1s")
    @GetMapping("/admission/hang")
    String hang() throws InterruptedException {
      return hold();
    }

    @GetMapping("/admission/hold")
    String hold() throws InterruptedException {
      arrive();
      release.acquire();
      return "done";
    }

    @Bean
    static Filter slowFilter(ManualClock clock) {
      return (request, response, chain) -> {
        if (request.getParameter("filter") != null) {
          clock.advance(Duration.ofMillis(Long.parseLong(request.getParameter("filter"))));
        }
        chain.doFilter(request, response);
      };
    }

    /** A thread that Jetty keeps in reserve would make the number of workers vary. */
    @Bean
    static WebServerFactoryCustomizer<WebServerFactory> noReservedThreads() {
      return factory -> {
        BeanWrapperImpl settings = new BeanWrapperImpl(factory);
        if (settings.isWritableProperty("threadPool.reservedThreads")) {
          settings.setPropertyValue("threadPool.reservedThreads", 0);
        }
      };
    }

    private void arrive() {
      threads.add(Thread.currentThread());
      ran.incrementAndGet();
    }
  }
}
