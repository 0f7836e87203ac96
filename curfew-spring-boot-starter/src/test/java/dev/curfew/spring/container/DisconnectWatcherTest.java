package dev.curfew.spring.container;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.curfew.CurfewRuntime;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.container.ClientConnection.ClientState;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** Two interleavings that a real client meets too seldom for a test to wait for them. */
class DisconnectWatcherTest {
  @Test
  void aWakeUpWhoseRequestWasTakenLongAgoDoesNotMakeItSleepThroughTheNext() throws Exception {
    try (var context = new AnnotationConfigApplicationContext(CurfewAutoConfiguration.class);
        DisconnectWatcher watcher =
            new DisconnectWatcher(
                context.getBean(CurfewProperties.class).web(),
                context.getBean(CurfewRuntime.class),
                context.getBean(Coverage.class))) {
      await().until(watcher::isAsleep);
      watcher.wake(); // as a request's thread does that was descheduled just after it had queued
      await().until(watcher::isAsleep);

      CountDownLatch gone = new CountDownLatch(1);
      watcher.watch(new ResetStream(), gone::countDown);

      assertThat(gone.await(20, SECONDS)).isTrue();
    }
  }

  @Test
  void aTlsGoodbyeIsSeenWhenItsSecondAlertArrivesAsTheFirstIsTaken() throws IOException {
    var fills = List.of(0, -1).iterator();

    // Forty bytes are waiting both before and after the first alert is taken.
    assertThat(JettyConnection.lookPastRecords(() -> 40, fills::next)).isEqualTo(ClientState.GONE);
  }

  @Test
  void recordsThatJettyHasNoRoomForEndTheWatch() throws IOException {
    assertThat(JettyConnection.lookPastRecords(() -> 40, () -> 0)).isEqualTo(ClientState.HIDDEN);
  }

  private static final class ResetStream extends ClientConnection {
    ResetStream() {
      super(Object.class);
    }

    @Override
    boolean beginWatch() {
      return true;
    }

    @Override
    boolean isStreamReset() {
      return true;
    }
  }
}
