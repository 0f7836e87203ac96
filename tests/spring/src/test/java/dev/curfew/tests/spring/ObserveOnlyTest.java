package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.CurfewScope;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.RequestScopes;
import dev.curfew.test.RawClient;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ObserveOnlyTest extends WebFixture {
  @BeforeEach
  void start() {
    use(App.shared("curfew.observe-only=true", "curfew.web.read-deadline-headers=true"));
  }

  @ParameterizedTest
  @MethodSource("styles")
  void aDeadlineIsReportedAndTheAnswerStillComes(String style) throws IOException {
    RawClient client = begin("/styles/" + style + "/slow", "Expect-Within: 0.2");
    advance(Duration.ofMillis(200));
    eventually(() -> probe.overdue.stream().anyMatch(RequestScopes::isRequest));
    advance(BUDGET);
    probe.gate.open();

    assertThat(client.read().body()).contains("done");
    assertThat(probe.gate.interrupts()).isZero();
  }

  @Test
  void aCallerWhoseTimeIsSpentIsServed() throws IOException {
    probe.gate.open();

    assertThat(connect().get("/styles/blocking/slow", "Expect-Within: 0").read().body())
        .isEqualTo("done");
  }

  @Test
  void aDisconnectStopsNothing() throws IOException {
    begin("/styles/blocking/slow").reset();
    Http2 client = new Http2(connect()).get(1, "/handled/stage");
    eventually(() -> probe.firstDispatches.get() == 1);
    client.reset(1);
    eventually(() -> probe.asyncDispatches.get() == 1); // the container's own error has come

    assertThat(probe.opened).noneMatch(CurfewScope::isStopped);
    assertThat(app.bean(Coverage.class).findings())
        .anyMatch(finding -> finding.detail().equals("turned off by curfew.observe-only"));
  }
}
