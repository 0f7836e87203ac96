package dev.curfew.tests.agent;

import static dev.curfew.tests.agent.Stops.ON_PLATFORM_THREAD;
import static dev.curfew.tests.agent.Stops.timeOut;
import static dev.curfew.tests.agent.Stops.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.condition.OS.LINUX;

import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CurfewExtension.class)
class ConnectTest {
  /** Linux lets a connect wait while the listener's backlog is full. */
  @Test
  @EnabledOnOs(LINUX)
  void aBlockedConnectStops(ManualClock clock) throws IOException {
    AtomicReference<Throwable> error = new AtomicReference<>();
    List<Socket> sockets = new ArrayList<>();
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      fillBacklog(listener, sockets);
      CompletableFuture<Thread> caller = new CompletableFuture<>();
      Task<?> task =
          ON_PLATFORM_THREAD.forkRun(
              () -> {
                caller.complete(Thread.currentThread());
                error.set(
                    catchThrowable(
                        () ->
                            new Socket(listener.getInetAddress(), listener.getLocalPort())
                                .close()));
              });
      until(() -> Arrays.toString(caller.join().getStackTrace()).contains("Net.connect0"));

      timeOut(clock, task);

      assertThat(error.get()).isInstanceOf(SocketTimeoutException.class);
    } finally {
      for (Socket socket : sockets) {
        socket.close();
      }
    }
  }

  private static void fillBacklog(ServerSocket listener, List<Socket> sockets) throws IOException {
    try {
      while (true) {
        assertThat(sockets).hasSizeLessThan(100);
        Socket socket = new Socket();
        sockets.add(socket);
        socket.connect(listener.getLocalSocketAddress(), 500);
      }
    } catch (SocketTimeoutException full) {
      // The next connect waits too.
    }
  }
}
