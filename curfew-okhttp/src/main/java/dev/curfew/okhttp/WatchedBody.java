package dev.curfew.okhttp;

import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import okhttp3.Call;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;

/**
 * Keeps a body under its scope's deadline.
 *
 * <p>A cancel closes the socket, but the pool gets its connection back only when the body is
 * closed, and a response may have no reader left to do that. So a stop does both. OkHttp forbids a
 * close during a read: the cancel gets the reader out, and the lock shows when it is.
 */
final class WatchedBody extends ForwardingSource {
  private static final int SWITCHING_PROTOCOLS = 101;

  private final Call call;
  private final Operation operation;
  private final ReentrantLock reading = new ReentrantLock();

  /** Negative if the length is not known. Only the reader touches it. */
  private long unread;

  private WatchedBody(ResponseBody body, Call call, Operation operation) {
    super(body.source());
    this.call = call;
    this.operation = operation;
    this.unread = body.contentLength();
  }

  static Response watch(Response response, Call call, AdapterScope scope) {
    ResponseBody body = response.body();
    if (response.code() == SWITCHING_PROTOCOLS || body.contentLength() == 0) {
      return response;
    }
    WatchedBody watched = new WatchedBody(body, call, Operation.join(scope.scope()));
    watched.operation.onStop(stop -> watched.cancel(), stop -> watched.closeQuietly());
    return response
        .newBuilder()
        .body(ResponseBody.create(Okio.buffer(watched), body.contentType(), body.contentLength()))
        .build();
  }

  @Override
  public long read(Buffer sink, long count) throws IOException {
    long read;
    reading.lock();
    try {
      read = operation.read(() -> super.read(sink, count));
    } finally {
      reading.unlock();
    }
    unread -= Math.max(0, read);
    if (read < 0 || unread == 0) {
      operation.succeed();
    }
    return read;
  }

  @Override
  public void close() throws IOException {
    if (!reading.tryLock()) {
      call.cancel();
      reading.lock();
    }
    try {
      operation.closeUnread(super::close);
    } finally {
      reading.unlock();
    }
  }

  /**
   * OkHttp drops the response of a call that is cancelled while its interceptors are returning.
   * That call has succeeded and is the caller's, so its body is only closed, which takes 100 ms at
   * most.
   */
  private void cancel() {
    if (reading.isLocked() || !RunInCallersScope.isUnderWay(call)) {
      call.cancel();
    }
  }

  private void closeQuietly() {
    try {
      close();
    } catch (IOException e) {
      // The socket is closed already, and the reader is told of the stop.
    }
  }
}
