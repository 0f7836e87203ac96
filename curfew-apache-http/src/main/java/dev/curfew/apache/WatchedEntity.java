package dev.curfew.apache;

import dev.curfew.Registration;
import dev.curfew.http.internal.InFlight;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hc.client5.http.impl.classic.CloseableHttpResponse;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a blocking client's body under its scope's deadline, and does not let a close drain it.
 *
 * <p>Dropping every connection that is closed early would cost most of them, since a parser stops
 * at its last token, just short of the end. So a close reads on for a moment and a few bytes.
 */
final class WatchedEntity extends HttpEntityWrapper {
  private static final int MOST_TO_DRAIN = 64 * 1024;

  private final HttpEntity entity;
  private final InFlight flight;
  private final Cancellable connection;
  private final Content content;

  private WatchedEntity(HttpEntity entity, InFlight flight, Cancellable connection) {
    super(entity);
    this.entity = entity;
    this.flight = flight;
    this.connection = connection;
    this.content = new Content();
  }

  static ClassicHttpResponse watch(
      ClassicHttpResponse response, InFlight flight, Cancellable connection) {
    HttpEntity entity = response.getEntity();
    if (entity == null || !entity.isStreaming()) {
      flight.land();
      return response;
    }
    WatchedEntity watched = new WatchedEntity(entity, flight, connection);
    response.setEntity(watched);
    return CloseableHttpResponse.create(
        response,
        (original, mode) -> {
          watched.content.close(mode == CloseMode.GRACEFUL);
          original.close();
        });
  }

  @Override
  public InputStream getContent() {
    return content;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    try (content) {
      content.transferTo(out);
    }
  }

  @Override
  public void close() {
    content.close();
  }

  /** For one reader at a time, but any thread may close it. */
  private final class Content extends InputStream {
    private final byte[] oneByte = new byte[1];
    private @Nullable InputStream source;
    private long unread = entity.getContentLength();
    private boolean whole;

    // Each is set before the other is read, so a read and a close cannot both use the source.
    private volatile boolean reading;
    private volatile boolean closed;

    @Override
    public int read() throws IOException {
      return read(oneByte, 0, 1) < 0 ? -1 : oneByte[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      if (whole) {
        return -1;
      }
      reading = true;
      try {
        requireOpen();
        int read = source().read(bytes, offset, length);
        if (read >= 0) {
          unread -= read;
          return read;
        }
        requireOpen(); // a body with no stated length also ends when a stop closes its socket
        source().close(); // a decoder may be done before the connection is
        whole = true;
        flight.land();
        return -1;
      } catch (IOException e) {
        // Apache has dropped the connection, and would report the next read as a normal end.
        closed = true;
        connection.cancel();
        flight.land();
        throw flight.explain(e);
      } catch (IllegalStateException e) {
        // How the pool says that a stop took the connection away just as the body ended.
        throw flight.explain(new IOException(e));
      } finally {
        reading = false;
      }
    }

    @Override
    public int available() throws IOException {
      return whole || closed || source == null ? 0 : source.available();
    }

    @Override
    public void close() {
      close(true);
    }

    void close(boolean saveConnection) {
      if (closed) {
        return;
      }
      closed = true;
      boolean alone = !reading;
      try {
        if (!(alone && (whole || (saveConnection && drain())))) {
          connection.cancel();
        }
        if (alone) {
          Closer.closeQuietly(source);
        }
      } finally {
        flight.land();
      }
    }

    /** Returns whether it came to the end of the body. */
    private boolean drain() {
      if (unread == 0 || unread > MOST_TO_DRAIN) {
        return unread == 0;
      }
      try (Registration patience = hasArrived() ? null : Moment.later(connection::cancel)) {
        InputStream rest = source();
        if (rest.read() >= 0 && rest.readNBytes(MOST_TO_DRAIN).length == MOST_TO_DRAIN) {
          return false;
        }
        rest.close();
        return true;
      } catch (IOException | IllegalStateException e) {
        return false;
      }
    }

    /** Then draining cannot block, and a pause of this thread must not cost the connection. */
    private boolean hasArrived() throws IOException {
      return unread > 0 && source().available() >= unread;
    }

    private void requireOpen() throws IOException {
      if (closed || flight.scope().isStopped()) {
        throw new IOException("the body was closed before its end");
      }
    }

    private InputStream source() throws IOException {
      if (source == null) {
        source = entity.getContent();
      }
      return source;
    }
  }
}
