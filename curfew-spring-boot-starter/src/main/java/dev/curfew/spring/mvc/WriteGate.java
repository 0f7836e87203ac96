package dev.curfew.spring.mvc;

import dev.curfew.CancelledException;
import dev.curfew.DeadlineExceededException;
import dev.curfew.spring.container.ClientConnection;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.context.request.async.AsyncRequestNotUsableException;

/**
 * Decides whether the work may still touch its response. Once the request is stopped it may not,
 * and the answer waits for a write in flight, so the two never mix. Writes are made with Curfew's
 * interrupts held back, since Tomcat drops a response that is written with the flag set.
 */
final class WriteGate {
  /** Something done to a response. */
  interface Step<X extends Exception> {
    void run() throws X;
  }

  private final Exchange exchange;
  private final HttpServletResponse response;
  private final ClientConnection connection;
  private final ReentrantLock writing = new ReentrantLock();

  private volatile boolean closed;

  /** May write whatever has happened: it is giving the request's answer. */
  private volatile @Nullable Thread answerer;

  private volatile @Nullable Thread dropper;

  private final AtomicLong bytes = new AtomicLong();
  private volatile boolean ended;

  WriteGate(Exchange exchange, HttpServletResponse response, ClientConnection connection) {
    this.exchange = exchange;
    this.response = response;
    this.connection = connection;
  }

  /**
   * Does something that may send bytes.
   *
   * @param length how many bytes of the body that may be, at most
   * @throws IOException if it is too late
   */
  void write(long length, Step<IOException> write) throws IOException {
    writing.lock();
    try {
      if (isRefused()) {
        refuse(null);
        return;
      }
      // Counted first: the client may have them, and close, before the write returns.
      bytes.addAndGet(length);
      send(write);
    } finally {
      writing.unlock();
    }
  }

  /** Does something that completes the response. */
  void end(Step<IOException> last) throws IOException {
    write(
        0,
        () -> {
          ended = true;
          last.run();
        });
  }

  /** Changes the status or a header, unless it is too late. */
  void change(Runnable change) {
    writing.lock();
    try {
      if (!isRefused()) {
        change.run();
      }
    } finally {
      writing.unlock();
    }
  }

  boolean isRefused() {
    if (answerer == Thread.currentThread()) {
      return false;
    }
    RequestScope request = exchange.scope();
    return closed || (request != null && request.lost());
  }

  /** Whether the client may have the whole response, though the work has not returned. */
  boolean hasSentEverything() {
    if (ended) {
      return true;
    }
    if (!response.isCommitted()) {
      return false;
    }
    String length = response.getHeader(HttpHeaders.CONTENT_LENGTH);
    int status = response.getStatus();
    return status == HttpServletResponse.SC_NO_CONTENT
        || status == HttpServletResponse.SC_NOT_MODIFIED
        || exchange.request.getMethod().equals("HEAD")
        || (length != null && bytes.get() >= Long.parseLong(length.strip()));
  }

  /** Returns when no write is in flight. After a stop, none can begin. */
  void awaitWrites() {
    change(() -> {});
  }

  /** The handler is over. Its forks must not write into whatever the response is used for next. */
  void closeToOtherThreads(boolean thisThreadMayWrite) {
    answerer = thisThreadMayWrite ? Thread.currentThread() : null;
    closed = true;
    awaitWrites();
  }

  /**
   * The container is about to use the response again. This cannot wait for a write in flight: it is
   * called under Spring's lock, which that write needs, and Spring then refuses the write itself.
   */
  void close() {
    closed = true;
  }

  /** Lets this thread write after the stop, as a timeout callback may. */
  void letThrough(Step<IOException> answer) throws IOException {
    awaitWrites();
    answerer = Thread.currentThread();
    try {
      answer.run();
    } finally {
      answerer = null;
    }
  }

  /**
   * Drops this thread's refused writes without an error. Spring sends an emitter's early events
   * before it registers its callbacks, and would never get that far.
   */
  void dropRefusedWrites(Step<Exception> start) throws Exception {
    dropper = Thread.currentThread();
    try {
      start.run();
    } finally {
      dropper = null;
    }
  }

  private void send(Step<IOException> write) throws IOException {
    RequestScope request = exchange.scope();
    if (request == null || request.won() || answerer == Thread.currentThread()) {
      write.run();
      return;
    }
    try {
      request.scope.cancellable(
          this::unblock,
          this::unblock,
          () -> {
            write.run();
            return true;
          });
    } catch (DeadlineExceededException | CancelledException stop) {
      refuse(stop);
    } catch (AsyncRequestNotUsableException e) {
      exchange.onClientGone();
      throw e;
    }
  }

  /** Only a committed response can be waiting for a slow client. Any other can still be a 503. */
  private void unblock() {
    if (response.isCommitted()) {
      connection.failWrite();
    }
  }

  private void refuse(@Nullable Throwable stop) throws IOException {
    if (dropper != Thread.currentThread()) {
      IOException refusal = new AsyncRequestNotUsableException("The request is over");
      refusal.initCause(stop);
      throw refusal;
    }
  }
}
