package dev.curfew.tests.http;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.Task;
import dev.curfew.http.Propagation;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.net.URI;
import org.junit.jupiter.api.Test;

/** The deadline travels with the request. */
class TravelTest extends Contract {
  @Test
  void aRequestCarriesWhatRemainsAndAnExpiredOneIsNotSent(ManualClock clock) throws Exception {
    Gate late = Gate.stubborn();
    Task<String> task =
        fork(
            CALL,
            () -> {
              clock.advance(ofMillis(300));
              client.get(server.uri(Reply.OK));
              return client.get(late.pass(server.uri(Reply.OK)));
            });
    late.awaitArrivals(1);
    clock.advance(ofMillis(500));
    late.open();
    assertTimedOut(task);
    assertClientIsWhole();
    assertThat(deadlinesSent()).containsExactly("0.500", "none");
  }

  @Test
  void theTimeSpentInTheQueueIsTakenOff(ManualClock clock) throws Exception {
    assumeTrue(kind.hasQueue());
    client.allowOneCall();
    CALL.fork(() -> client.get(server.uri(Reply.STALL_BEFORE_HEADERS)));
    awaitRequests(1);
    Task<String> queued = CALL.fork(() -> client.get(server.uri(Reply.OK)));
    eventually(() -> assertThat(client.queued()).isOne());
    clock.advance(ofMillis(250));
    server.resume();
    assertThatAnswer(queued).isSuccess(StallingServer.BODY);
    assertThat(deadlinesSent()).containsExactly("0.800", "0.550");
  }

  @Test
  void anOutsideHostIsToldNothing(ManualClock clock) throws Exception {
    URI outside = Hosts.renamed(server.uri(Reply.OK));
    try (Client discreet = insideOnly()) {
      CALL.call(() -> discreet.get(server.uri(Reply.OK)) + discreet.get(outside));
    }
    assertThat(deadlinesSent()).containsExactly("0.800", "none");
  }

  @Test
  void aRedirectToAnOutsideHostTellsItNothing(ManualClock clock) throws Exception {
    URI outside = Hosts.renamed(server.uri(Reply.OK));
    URI uri = server.redirectTo(server.redirectTo(outside));
    try (Client discreet = insideOnly()) {
      CALL.call(() -> discreet.get(uri));
    }
    assertThat(deadlinesSent()).containsExactly("0.800", "0.800", "none");
  }

  @Test
  void aRedirectIsStoppedWhenHostsAreExcluded(ManualClock clock) throws Exception {
    URI uri = server.redirectTo(Hosts.renamed(server.uri(Reply.STALL_BEFORE_HEADERS)));
    try (Client discreet = insideOnly()) {
      Task<String> task = fork(CALL, () -> discreet.get(uri));
      awaitRequests(2);
      clock.advance(BUDGET);
      assertTimedOut(task);
      awaitHangUps(1);
    }
  }

  private Client insideOnly() {
    return kind.create(wire, Propagation.standard().onlyTo("127.0.0.1"::equals));
  }
}
