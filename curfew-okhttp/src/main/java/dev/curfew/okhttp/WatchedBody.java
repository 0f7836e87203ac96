package dev.curfew.okhttp;

import dev.curfew.CurfewScope;
import dev.curfew.http.internal.InFlight;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import okhttp3.Call;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;
import org.jspecify.annotations.Nullable;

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
  private final InFlight flight;
  private final ReentrantLock reading = new ReentrantLock();
  private volatile @Nullable RuntimeException stop;

  /** Negative if the length is not known. Guarded by the lock. */
  private long unread;

  private WatchedBody(ResponseBody body, Call call, InFlight flight) {
    super(body.source());
    this.call = call;
    this.flight = flight;
    this.unread = body.contentLength();
  }

  static Response watch(Response response, Call call, CurfewScope scope) {
    ResponseBody body = response.body();
    if (response.code() == SWITCHING_PROTOCOLS || body.contentLength() == 0) {
      return response;
    }
    WatchedBody watched = new WatchedBody(body, call, InFlight.in(scope));
    watched.flight.onStop(watched::cut);
    return response
        .newBuilder()
        .body(ResponseBody.create(Okio.buffer(watched), body.contentType(), body.contentLength()))
        .build();
  }

  @Override
  public long read(Buffer sink, long count) throws IOException {
    long read;
    boolean whole;
    reading.lock();
    try {
      read = stop == null ? super.read(sink, count) : -1;
      unread -= Math.max(0, read);
      whole = read < 0 || unread == 0;
    } catch (IOException e) {
      throw flight.explain(e);
    } finally {
      reading.unlock();
    }
    if (whole) {
      flight.land();
      RuntimeException cutBy = stop;
      if (cutBy != null) {
        throw InFlight.asIoError(cutBy);
      }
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
      // Closing an HTTP/2 stream writes its reset on this thread, to a socket that others share.
      flight
          .scope()
          .shielded(
              () -> {
                super.close();
                return true;
              });
    } finally {
      reading.unlock();
      flight.land();
    }
  }

  private void cut(RuntimeException reason) {
    stop = reason;
    call.cancel();
    try {
      close();
    } catch (IOException e) {
      // The socket is closed already, and the reader is told of the stop.
    }
  }
}
