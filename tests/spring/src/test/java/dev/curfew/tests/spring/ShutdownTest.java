package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.CurfewRuntime;
import dev.curfew.Report;
import dev.curfew.Verdict;
import dev.curfew.test.RawClient;
import java.net.ConnectException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ShutdownTest extends WebFixture {
  @Test
  void afterTheGracefulPeriodRequestsAreStoppedAndNothingIsLeft() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    use(
        App.start(
            List.of(
                "server.shutdown=graceful",
                "spring.lifecycle.timeout-per-shutdown-phase=300ms",
                "curfew.shutdown-wait=300ms")));
    CurfewRuntime runtime = app.bean(CurfewRuntime.class);
    RawClient blocking = begin("/styles/blocking/slow");
    begin("/styles/callable/slow");
    begin("/styles/deferred/slow");
    begin("GET", "/styles/stage/stubborn", probe.stubborn);

    app.close();

    assertThat(probe.gate.interrupts()).isEqualTo(3);
    assertThat(blocking.read().status()).isEqualTo(504);
    assertThat(probe.stragglers).contains("producer");
    assertThat(CurfewRuntime.global()).isNotSameAs(runtime);
    assertThatThrownBy(app::connect).isInstanceOf(ConnectException.class);
    probe.stubborn.open();
    eventually(() -> probe.ended.size() == 4);
    assertThat(probe.ended).extracting(Report::outcome).containsOnly(Verdict.CANCELLED);
    eventually(() -> newThreads(before).isEmpty());
  }

  /** The JDK's own, such as the carriers of virtual threads, are not the application's. */
  private static List<String> newThreads(Set<Thread> before) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !before.contains(thread))
        .map(Thread::getName)
        .filter(name -> name.matches("(curfew|http-nio|qtp|task-|Hikari).*"))
        .toList();
  }
}
