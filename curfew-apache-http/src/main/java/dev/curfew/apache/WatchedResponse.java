package dev.curfew.apache;

import dev.curfew.Registration;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * A blocking client's response, whose body stays under the deadline and is not drained by a close.
 *
 * <p>Dropping every connection that is closed early would cost most of them, since a parser stops
 * at its last token, just short of the end. So a close reads on briefly, for a few bytes.
 */
@SuppressWarnings("serial") // like Apache's own responses, it holds a connection
final class WatchedResponse extends BasicClassicHttpResponse {
  private static final int MOST_TO_DRAIN = 64 * 1024;
  private static final long DRAIN_MILLIS = 100;

  private final ClassicHttpResponse original;
  private final InputStream body;

  private WatchedResponse(ClassicHttpResponse original, InputStream body) {
    super(original.getCode(), original.getReasonPhrase());
    this.original = original;
    this.body = body;
    setVersion(original.getVersion());
    setHeaders(original.getHeaders());
    setEntity(new Entity(original.getEntity(), body));
  }

  static ClassicHttpResponse of(
      ClassicHttpResponse response, Operation operation, Cancellable connection) {
    HttpEntity entity = response.getEntity();
    if (entity == null || !entity.isStreaming()) {
      operation.succeed();
      return response;
    }
    WatchedResponse watched =
        new WatchedResponse(response, operation.guard(new Content(entity, operation, connection)));
    response.setEntity(watched.getEntity()); // the call's context still has the original
    return watched;
  }

  @Override
  public void close() throws IOException {
    try (original;
        body) {
      super.close();
    }
  }

  private static final class Entity extends HttpEntityWrapper {
    private final InputStream body;

    Entity(HttpEntity entity, InputStream body) {
      super(entity);
      this.body = body;
    }

    @Override
    public InputStream getContent() {
      return body;
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      try (body) {
        body.transferTo(out);
      }
    }

    @Override
    public void close() throws IOException {
      body.close();
    }
  }

  /** For one reader at a time, but any thread may close it. */
  private static final class Content extends InputStream {
    private final HttpEntity entity;
    private final Operation operation;
    private final Cancellable connection;
    private final byte[] oneByte = new byte[1];
    private @Nullable InputStream source;
    private long unread;
    private boolean whole;

    // Each is set before the other is read, so a read and a close cannot both use the source.
    private volatile boolean reading;
    private volatile boolean closed;

    Content(HttpEntity entity, Operation operation, Cancellable connection) {
      this.entity = entity;
      this.operation = operation;
      this.connection = connection;
      this.unread = entity.getContentLength();
    }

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
        if (closed) {
          throw new IOException("the body was closed before its end");
        }
        int read = source().read(bytes, offset, length);
        if (read >= 0) {
          unread -= read;
        } else {
          source().close(); // a decoder may be done before the connection is
          whole = true;
        }
        return read;
      } catch (IOException e) {
        // Apache has dropped the connection, and would report the next read as a normal end.
        closed = true;
        connection.cancel();
        if (e instanceof SocketTimeoutException) {
          operation.fail(e); // the guard would keep it open for another read
        }
        throw e;
      } catch (IllegalStateException e) {
        // How the pool says that a stop took the connection away just as the body ended.
        throw new IOException(e);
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
      if (closed) {
        return;
      }
      closed = true;
      boolean alone = !reading;
      if (!(alone && (whole || drain()))) {
        connection.cancel();
      }
      if (alone) {
        Closer.closeQuietly(source);
      }
    }

    /** Returns whether it came to the end of the body. */
    private boolean drain() {
      if (unread == 0 || unread > MOST_TO_DRAIN) {
        return unread == 0;
      }
      try {
        // What has arrived cannot block, and a pause of this thread must not cost the connection.
        if (unread > 0 && source().available() >= unread) {
          return readToEnd();
        }
        if (operation.scope().isStopped()) {
          return false;
        }
        try (Registration limit = Delays.after(DRAIN_MILLIS, connection::cancel)) {
          return readToEnd();
        }
      } catch (IOException | IllegalStateException e) {
        return false;
      }
    }

    private boolean readToEnd() throws IOException {
      InputStream rest = source();
      if (rest.read() >= 0 && rest.readNBytes(MOST_TO_DRAIN).length == MOST_TO_DRAIN) {
        return false;
      }
      rest.close();
      return true;
    }

    private InputStream source() throws IOException {
      if (source == null) {
        source = entity.getContent();
      }
      return source;
    }
  }
}
