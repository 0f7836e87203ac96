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
 * and the answer waits for a write in flight, so the two never mix. A write is never interrupted: a
 * stop ends one that is blocked through the container, and never waits for it.
 */
final class WriteGate implements ResponseGate {
  /** The most that one character takes in UTF-8. */
  private static final long BYTES_PER_CHAR = 3;

  private final Exchange exchange;
  private final HttpServletResponse response;
  private final ClientConnection connection;
  private final ReentrantLock writing = new ReentrantLock();

  private volatile boolean closed;

  /** May write whatever has happened: it is giving the request's answer. */
  private volatile @Nullable Thread answerer;

  /** Its refused writes throw nothing: see {@link #dropRefusedWrites}. */
  private volatile @Nullable Thread dropper;

  private final AtomicLong bytes = new AtomicLong();
  private volatile boolean ended;
  private volatile boolean refused;

  WriteGate(Exchange exchange, HttpServletResponse response, ClientConnection connection) {
    this.exchange = exchange;
    this.response = response;
    this.connection = connection;
  }

  @Override
  public void write(long length, Step<IOException> write) throws IOException {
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

  @Override
  public void print(int length, Step<IOException> print) throws IOException {
    write(length * BYTES_PER_CHAR, print);
  }

  @Override
  public void flush(Step<IOException> flush) throws IOException {
    write(0, flush);
  }

  @Override
  public void end(Step<IOException> last) throws IOException {
    write(
        0,
        () -> {
          ended = true;
          last.run();
        });
  }

  @Override
  public void change(Runnable change) {
    writing.lock();
    try {
      if (isRefused()) {
        refused = true;
      } else {
        change.run();
      }
    } finally {
      writing.unlock();
    }
  }

  @Override
  public boolean isRefused() {
    if (answerer == Thread.currentThread()) {
      return false;
    }
    RequestScope request = exchange.scope();
    return closed || (request != null && request.lost());
  }

  /** Whether anything that the work did to its response has been left out. */
  boolean hasRefused() {
    return refused;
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
  @SuppressWarnings("LockNotBeforeTry") // nothing is done under it
  void awaitWrites() {
    writing.lock();
    writing.unlock();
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
      request
          .adapter()
          .call(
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

  /**
   * Only a committed response can be waiting for a slow client. Any other can still tell of the
   * timeout.
   */
  private void unblock() {
    if (response.isCommitted()) {
      connection.failWrite();
    }
  }

  private void refuse(@Nullable Throwable stop) throws IOException {
    refused = true;
    if (dropper != Thread.currentThread()) {
      IOException refusal = new AsyncRequestNotUsableException("The request is over");
      refusal.initCause(stop);
      throw refusal;
    }
  }
}
