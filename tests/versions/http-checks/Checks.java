import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What every version of every client must do. A stop comes by a cancel, so nothing is timed. */
final class Checks {
  static final Curfew CALL = Curfew.of("call", Duration.ofMinutes(1));

  interface Get {
    String get(URI uri) throws Exception;
  }

  interface Program {
    void run() throws Exception;
  }

  private Checks() {}

  /** Exits, since the clients' threads would keep the JVM alive. */
  static void run(Program program) {
    try {
      program.run();
      System.exit(0);
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  /** The client must allow the deadline header to 127.0.0.1 alone. */
  static void all(String name, Get client) throws Exception {
    System.out.println(name);
    headerStaysWithItsHost(client);
    for (Reply stall : List.of(Reply.STALL_BEFORE_HEADERS, Reply.STALL_IN_BODY)) {
      stopClosesTheCallAndSparesTheCleanUp(client, stall);
    }
    stopClosesAHandshake(client);
  }

  static void expect(String what, Object wanted, Object found) {
    if (!wanted.equals(found)) {
      throw new AssertionError(what + ": wanted " + wanted + ", found " + found);
    }
  }

  static void stop(Task<?> task) throws Exception {
    task.scope().cancel("the check is over");
    var report = task.ended().toCompletableFuture().get(20, TimeUnit.SECONDS);
    expect("a confirmed end", true, report.confirmed());
  }

  private static void headerStaysWithItsHost(Get client) throws Exception {
    try (StallingServer server = StallingServer.start()) {
      URI outside = URI.create(server.uri(Reply.OK).toString().replace("127.0.0.1", "localhost"));
      expect("body", StallingServer.BODY, CALL.call(() -> client.get(server.redirectTo(outside))));
      var sent = server.requests().stream().map(r -> r.header("Expect-Within").isPresent());
      expect("requests with the header", List.of(true, false), sent.toList());
    }
  }

  private static void stopClosesTheCallAndSparesTheCleanUp(Get client, Reply stall)
      throws Exception {
    try (StallingServer server = StallingServer.start()) {
      CompletableFuture<String> cleanUp = new CompletableFuture<>();
      Task<String> task =
          CALL.fork(
              () -> {
                try {
                  return client.get(server.uri(stall));
                } finally {
                  cleanUp.complete(client.get(server.uri(Reply.OK)));
                }
              });
      server.awaitRequests(1);
      stop(task);
      server.awaitHangUps(1);
      expect("the call in the finally block", StallingServer.BODY, cleanUp.getNow("not made"));
    }
  }

  private static void stopClosesAHandshake(Get client) throws Exception {
    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      URI uri = URI.create("https://127.0.0.1:" + mute.getLocalPort());
      Task<String> task = CALL.fork(() -> client.get(uri));
      try (Socket socket = mute.accept()) {
        socket.setSoTimeout(20_000);
        expect("a TLS handshake record", 22, socket.getInputStream().read());
        stop(task);
        socket.getInputStream().readAllBytes();
      } catch (SocketException reset) {
        // As good as a close. A timeout is not one of these.
      }
    }
  }
}
