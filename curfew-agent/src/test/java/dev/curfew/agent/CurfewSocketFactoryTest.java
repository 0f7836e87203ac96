package dev.curfew.agent;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.agent.internal.Guard;
import dev.curfew.agent.internal.ScopeGuard;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.SocketFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CurfewExtension.class)
class CurfewSocketFactoryTest {
  private static final Duration BUDGET = Duration.ofSeconds(1);
  private static final Curfew CALL = Curfew.of("call", BUDGET);
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final SocketFactory sockets = new CurfewSocketFactory();
  private final AtomicReference<Throwable> error = new AtomicReference<>();
  private ServerSocket listener;
  private Socket client;
  private Socket server;

  @BeforeEach
  void connect() throws IOException {
    listener = new ServerSocket(0, 10, LOOPBACK);
    client = sockets.createSocket(LOOPBACK, listener.getLocalPort());
    server = listener.accept();
  }

  @AfterEach
  void disconnect() throws IOException {
    client.close();
    server.close();
    listener.close();
  }

  @Test
  void aStopEndsAReadAndTheServerSeesIt(ManualClock clock) throws Exception {
    assertThat(CurfewAgent.isActive()).isFalse();
    Task<?> task = CALL.forkRun(() -> error.set(catchThrowable(this::askAndRead)));
    assertThat(server.getInputStream().read()).isEqualTo('?');

    clock.advance(BUDGET);

    assertThatAnswer(task).isTimedOutBy("call");
    assertThatEnd(task).isConfirmed();
    assertThat(error.get())
        .isInstanceOf(SocketTimeoutException.class)
        .hasCauseInstanceOf(DeadlineExceededException.class);
    assertThat(server.getInputStream().read()).isEqualTo(-1);
    assertThat(client.isClosed()).isTrue();
  }

  @Test
  void aClientThatReadsAgainAfterATimeoutLearnsThatTheSocketIsClosed() {
    Throwable[] errors = new Throwable[2];
    CALL.attempt(
        () -> {
          var in = client.getInputStream();
          Curfew.current().cancel("enough");
          errors[0] = catchThrowable(in::read);
          errors[1] = catchThrowable(in::read);
          return null;
        });

    assertThat(errors[0])
        .isInstanceOf(SocketTimeoutException.class)
        .hasCauseInstanceOf(CancelledException.class);
    assertThat(errors[1]).isInstanceOf(SocketException.class);
  }

  @Test
  void aStoppedScopeCannotConnect() {
    CALL.attempt(
        () -> {
          Curfew.current().cancel("enough");
          error.set(catchThrowable(() -> sockets.createSocket(LOOPBACK, listener.getLocalPort())));
          return null;
        });

    assertThat(error.get()).isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void aSocketsOwnErrorsAreUnchanged() throws IOException {
    client.setSoTimeout(1);
    int port = listener.getLocalPort();
    listener.close();

    assertThatThrownBy(() -> CALL.withBudget(Duration.ofMinutes(1)).call(this::askAndRead))
        .isInstanceOf(SocketTimeoutException.class)
        .hasNoCause();
    assertThat(client.isClosed()).isFalse();
    assertThatThrownBy(
            () -> Curfew.inherit("call").call(() -> sockets.createSocket(LOOPBACK, port)))
        .isInstanceOf(ConnectException.class);
  }

  @Test
  void aReplyThatComesAsTheSocketIsClosedIsATimeout(ManualClock clock) {
    Gate reading = Gate.stubborn();
    Guard.SocketCall read =
        () -> {
          reading.block();
          return 1;
        };
    Task<?> task =
        CALL.forkRun(
            () -> error.set(catchThrowable(() -> new ScopeGuard().run(reading::open, read))));
    reading.awaitArrivals(1);

    clock.advance(BUDGET);

    assertThatEnd(task).isConfirmed();
    assertThat(error.get()).isInstanceOf(SocketTimeoutException.class);
  }

  private int askAndRead() throws IOException {
    client.getOutputStream().write('?');
    return client.getInputStream().read();
  }
}
