package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.curfew.CurfewRuntime;
import dev.curfew.Report;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Gives each test a fresh probe, and fails it if work, an interrupt or a logged error is left. */
abstract class WebFixture {
  static final Duration BUDGET = Duration.ofSeconds(1);

  final Probe probe = new Probe();
  final Queue<ILoggingEvent> logged = new ConcurrentLinkedQueue<>();
  App app;

  private final List<RawClient> clients = new ArrayList<>();
  private final AppenderBase<ILoggingEvent> appender =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          logged.add(event);
        }
      };

  static Stream<String> styles() {
    return Stream.of("blocking", "callable", "task", "deferred", "stage", "stream", "sse");
  }

  static void eventually(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(20))
        .until(condition);
  }

  void use(App started) {
    app = started;
    app.bean(Probe.Holder.class).current = probe;
    app.bean(CurfewRuntime.class).makeGlobal(); // several applications share this JVM
    // An application that has closed or started meanwhile has changed the logging of them all.
    root().setLevel(Level.WARN);
    if (!SLF4JBridgeHandler.isInstalled()) {
      SLF4JBridgeHandler.install();
    }
    appender.start();
    root().addAppender(appender);
  }

  RawClient connect() throws IOException {
    RawClient client = app.connect();
    clients.add(client);
    return client;
  }

  /** Sends a request, and waits until its work is at the gate. */
  RawClient begin(String method, String path, Gate gate, String... headers) throws IOException {
    int dispatched = probe.firstDispatches.get();
    int arrived = gate.arrivals();
    RawClient client = connect().request(method, path, headers);
    gate.awaitArrivals(arrived + 1);
    if (!path.contains("blocking")) {
      eventually(() -> probe.firstDispatches.get() > dispatched);
    }
    return client;
  }

  RawClient begin(String path, String... headers) throws IOException {
    return begin("GET", path, probe.gate, headers);
  }

  void advance(Duration time) {
    app.bean(ManualClock.class).advance(time);
  }

  /** The report of the test's one request, once all of its work has ended. */
  Report ended() {
    eventually(() -> !probe.ended.isEmpty());
    assertThat(probe.ended).hasSize(1);
    return probe.ended.element();
  }

  /**
   * Returns once the watcher has had its chance at every earlier request. It takes them in order,
   * so it is enough that it stops a later one. That one is then forgotten.
   */
  void letTheWatcherLook() throws IOException {
    RawClient canary = connect().get("/canary");
    eventually(() -> probe.events.remove("canary waits"));
    canary.reset();
    eventually(() -> probe.ended.removeIf(report -> report.name().equals("GET /canary")));
  }

  @AfterEach
  void nothingIsLeft() throws IOException {
    probe.gate.open();
    probe.stubborn.open();
    if (app != null && app.context.isActive()) {
      eventually(() -> app.bean(CurfewRuntime.class).unfinished().isEmpty());
    }
    for (RawClient client : clients) {
      client.close();
    }
    root().detachAppender(appender);
    assertThat(probe.interruptsLeft).hasValue(0);
    assertThat(logged).filteredOn(event -> event.getLevel() == Level.ERROR).isEmpty();
  }

  private static Logger root() {
    return (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  }
}
