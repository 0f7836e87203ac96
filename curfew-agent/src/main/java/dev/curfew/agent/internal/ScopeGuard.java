package dev.curfew.agent.internal;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.spi.AdapterScope;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The guard itself. It belongs to a call and not to a socket, so a pooled socket outlives its
 * opener's stop, and obeys its next user's.
 */
public final class ScopeGuard implements Guard {
  /**
   * Where pools test a connection before they lend it: Commons Pool, JDBC, HikariCP, Apache
   * HttpClient and OkHttp. After a failed test a pool tries its next connection, so refusing these
   * reads would let one stop empty the pool.
   */
  private static final Set<String> POOL_TESTS =
      Set.of("validateObject", "isValid", "isConnectionDead", "isStale", "isHealthy");

  /** A pool's test is near the top of the stack, and a namesake further down is not one. */
  private static final int FRAMES_SEARCHED = 32;

  @Override
  public boolean applies() {
    return !AdapterScope.current().isOutside() && !AdapterScope.inBlockingCall();
  }

  @Override
  public int run(Closeable socket, SocketCall call) throws IOException {
    AdapterScope scope = AdapterScope.current();
    Attempt attempt = new Attempt(socket, call);
    Runnable cut = attempt::cut;
    RuntimeException stop;
    try {
      return scope.call(cut, cut, attempt::run);
    } catch (DeadlineExceededException | CancelledException e) {
      stop = e; // What follows must not be in a catch block, which would count as clean-up.
    }
    if (!attempt.began && isInPoolTest()) {
      return scope.finish(cut, attempt::run);
    }
    attempt.cut(); // If the read was refused, its request has been sent all the same.
    // After any other error, HttpURLConnection sends the request again, even a POST.
    SocketTimeoutException timeout = new SocketTimeoutException(stop.getMessage());
    timeout.initCause(stop);
    throw timeout;
  }

  private static boolean isInPoolTest() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(FRAMES_SEARCHED)
                    .anyMatch(frame -> POOL_TESTS.contains(frame.getMethodName())));
  }

  /**
   * Either the call succeeds or the socket is closed, never both. Otherwise a reply that came just
   * as the stop did would send a closed socket back to its pool, as a healthy one.
   */
  private static final class Attempt {
    private final Closeable socket;
    private final SocketCall call;
    private final AtomicBoolean decided = new AtomicBoolean();
    private boolean began;

    Attempt(Closeable socket, SocketCall call) {
      this.socket = socket;
      this.call = call;
    }

    int run() throws IOException {
      began = true;
      int result = call.run();
      if (!decided.compareAndSet(false, true)) {
        throw new SocketException("Socket closed");
      }
      return result;
    }

    void cut() {
      if (decided.compareAndSet(false, true)) {
        try {
          socket.close();
        } catch (IOException e) {
          // It is closed all the same, and the call is about to fail with the stop.
        }
      }
    }
  }
}
