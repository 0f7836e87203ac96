package dev.curfew.spring.container;

import static java.util.Objects.requireNonNull;

import dev.curfew.CurfewRuntime;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.container.ClientConnection.ClientState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a client has gone while its handler is silent. No container reads from an HTTP/1.1
 * socket during a request, so one thread here selects on those sockets as well.
 *
 * <p>A request only joins a queue. The thread takes it at its next tick and arms it at the one
 * after, so a quick request costs no system call. Apart from the requests in flight, it holds only
 * those of the last two ticks.
 *
 * <p>Watching must never change a byte. So a socket is left alone until the request's body has been
 * read, plain text is never taken from it, and every look is made under the watch's lock, which the
 * request takes to close the watch before the container reads again.
 */
public final class DisconnectWatcher implements AutoCloseable {
  private static final String SUBJECT = "Client disconnects";
  private static final String UNKNOWN_CONTAINER =
      ", since it knows only Tomcat (NIO) and Jetty. Deadlines still apply.";
  private static final long TICK_MILLIS = 10;
  private static final long EXIT_MILLIS = 1000;

  private final boolean allowHalfClose;
  private final Coverage coverage;
  private final Queue<Watch> arrivals = new ConcurrentLinkedQueue<>();

  private final Selector selector;
  private final Thread thread = new Thread(null, this::run, "curfew-disconnects", 0, false);

  /** Whether the thread is waiting with no tick to come. */
  private final AtomicBoolean asleep = new AtomicBoolean();

  private volatile boolean closed;

  public DisconnectWatcher(
      CurfewProperties.Web settings, CurfewRuntime runtime, Coverage coverage) {
    this.allowHalfClose = settings.allowHalfClose();
    this.coverage = coverage;
    closed = runtime.isObserveOnly() || !settings.watchDisconnects();
    boolean knowsAContainer = ClientConnection.knowsAContainer(); // it warns of a missing internal
    if (closed) {
      coverage.turnedOff(
          SUBJECT,
          runtime.isObserveOnly() ? "curfew.observe-only" : "curfew.web.watch-disconnects");
    } else if (!knowsAContainer) {
      closed = true;
      coverage.notCovered(SUBJECT, "the watcher is off" + UNKNOWN_CONTAINER);
    } else {
      coverage.covered(
          SUBJECT, "they stop budgeted requests of " + new TreeSet<>(settings.callerMayStop()));
    }
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * Watches a connection until the result is closed. Returns null if it cannot be watched.
   *
   * @param onGone runs at most once, on the watcher's thread, and must not block
   */
  public @Nullable Watch watch(ClientConnection connection, Runnable onGone) {
    if (closed) {
      return null;
    }
    if (!connection.beginWatch()) {
      coverage.notCovered(SUBJECT, "the watcher is off for " + connection + UNKNOWN_CONTAINER);
      return null;
    }

    Watch watch = new Watch(connection, onGone);
    arrivals.add(watch);
    wake();
    return watch;
  }

  /** Of many requests that arrive together, only the first pays for the system call. */
  void wake() {
    if (isAsleep() && asleep.getAndSet(false)) {
      selector.wakeup();
    }
  }

  boolean isAsleep() {
    return asleep.get();
  }

  @Override
  public void close() throws IOException {
    closed = true;
    selector.wakeup();
    try {
      thread.join(EXIT_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    List<Watch> unarmed = new ArrayList<>();
    try (selector) {
      while (!closed) {
        unarmed.removeIf(watch -> !watch.tick());
        boolean quiet = unarmed.isEmpty() && arrivals.isEmpty();
        for (Watch watch = arrivals.poll(); watch != null; watch = arrivals.poll()) {
          if (!watch.over) {
            unarmed.add(watch);
          }
        }
        if (quiet && unarmed.isEmpty()) {
          sleep();
        }
        awaitTick();
      }
    } catch (IOException e) {
      coverage.notCovered(SUBJECT, "the watcher has failed: " + e);
    } finally {
      closed = true;
      arrivals.clear();
    }
  }

  private void sleep() throws IOException {
    // Set before the queue is read, so that an arrival is either seen here or sees this. Set each
    // time, since a request that was slow to get there may clear it after its watch was taken.
    for (asleep.set(true); arrivals.isEmpty() && !closed; asleep.set(true)) {
      selector.select(DisconnectWatcher::onReadable);
    }
    asleep.set(false);
  }

  private void awaitTick() throws IOException {
    long start = System.nanoTime();
    for (long left = TICK_MILLIS;
        left > 0 && !closed;
        left = TICK_MILLIS - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start)) {
      selector.select(DisconnectWatcher::onReadable, left);
    }
  }

  private static void onReadable(SelectionKey key) {
    ((Watch) key.attachment()).onReadable();
  }

  /** The watch on one request. Its lock is only ever held for calls that do not block. */
  public final class Watch {
    private final ClientConnection connection;
    private final Runnable onGone;

    // Written under this.
    private volatile boolean over;
    private @Nullable SelectionKey key;

    private Watch(ClientConnection connection, Runnable onGone) {
      this.connection = connection;
      this.onGone = onGone;
    }

    /** When it returns, the watcher will not touch the connection or the request again. */
    public synchronized void close() {
      over = true;
      if (key != null) {
        key.cancel();
        key = null;
        // A socket is not really closed until every selector has let go of it. Any select does
        // that, so a thread that is ticking, or has yet to fall asleep, needs no waking.
        if (isAsleep()) {
          selector.wakeup();
        }
      }
    }

    /** Returns whether the watch needs another tick. */
    private synchronized boolean tick() {
      if (!over) {
        act(this::arm);
      }
      return !over && key == null;
    }

    private synchronized void onReadable() {
      if (!over) {
        act(this::look);
      }
    }

    private ClientState arm() throws IOException {
      SocketChannel socket = connection.socket();
      if (socket == null) {
        return connection.isStreamReset() ? ClientState.GONE : ClientState.PRESENT;
      }
      // The key of the connection's previous request may not have left the selector yet.
      if (connection.isBodyRead() && socket.keyFor(selector) == null) {
        key = socket.register(selector, SelectionKey.OP_READ, this);
      }
      return ClientState.PRESENT;
    }

    private ClientState look() throws IOException {
      SocketChannel socket = requireNonNull(connection.socket());
      if (socket.socket().getInputStream().available() > 0) {
        return allowHalfClose ? ClientState.HIDDEN : connection.lookPastWaitingBytes();
      }
      // Readable with nothing to read is the end of the input, so this read can take no byte.
      if (allowHalfClose) {
        socket.read(ByteBuffer.allocate(1)); // throws after a reset
        return ClientState.HIDDEN;
      }
      return ClientState.GONE;
    }

    private void act(Look look) {
      try {
        ClientState state = see(look);
        if (state != ClientState.PRESENT) {
          close();
        }
        if (state == ClientState.GONE) {
          onGone.run();
        }
      } catch (RuntimeException | LinkageError e) {
        close();
        coverage.notCovered(SUBJECT, "a connection could not be watched: " + e);
      }
    }

    private ClientState see(Look look) {
      try {
        return look.take();
      } catch (IOException e) {
        return ClientState.GONE;
      }
    }
  }

  private interface Look {
    ClientState take() throws IOException;
  }
}
