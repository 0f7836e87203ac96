package dev.curfew.tests.libraries;

import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.Action;
import dev.curfew.test.FreezingProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** A Redis server for each test class, behind a link that a test can freeze. */
abstract class RedisFixture extends LibraryFixture {
  private static final AtomicBoolean REPORTED_MISSING = new AtomicBoolean();

  static int port;
  static FreezingProxy link;

  private static Process server;

  /** A key that no other test uses. */
  final String key = UUID.randomUUID().toString();

  @BeforeAll
  static void startRedis() throws IOException {
    port = freePort();
    try {
      server =
          new ProcessBuilder(
                  "redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", "")
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
    } catch (IOException missing) {
      if ("true".equals(System.getenv("CI"))) {
        throw missing;
      } else if (!REPORTED_MISSING.getAndSet(true)) {
        System.err.println("Skipping the tests that need Redis: redis-server is not installed");
      }
    }
    assumeTrue(server != null);
    eventually(
        () ->
            catchThrowable(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
                == null);
    link = FreezingProxy.to(port);
  }

  @AfterEach
  void thaw() {
    link.thaw();
  }

  @AfterAll
  static void stopRedis() throws InterruptedException {
    if (server != null) {
      link.close();
      server.destroyForcibly().waitFor();
    }
  }

  /** Stops work while its first command is held up, and sees it run to its end. */
  void assertRoundTripIsSpared(Action<?> work) {
    link.freeze();
    Job job = start(work).blockedIn("CompletableFuture.get");
    link.awaitHeld(1);
    stop();
    link.thaw();
    job.endsUnharmed();
  }
}
