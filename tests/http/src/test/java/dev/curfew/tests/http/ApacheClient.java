package dev.curfew.tests.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.apache.CurfewApache;
import dev.curfew.http.Propagation;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.CapacityChannel;
import org.apache.hc.core5.http.nio.support.AsyncRequestBuilder;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.ConnPoolControl;
import org.apache.hc.core5.reactor.IOReactorConfig;

abstract class ApacheClient implements Client {
  /** Null for the HTTP/2 client, which leases nothing. */
  private final ConnPoolControl<HttpRoute> pool;

  private ApacheClient(ConnPoolControl<HttpRoute> pool) {
    this.pool = pool;
  }

  static Client blocking(Propagation propagation) {
    var pool =
        PoolingHttpClientConnectionManagerBuilder.create().setTlsSocketStrategy(tls()).build();
    var builder = CurfewApache.install(HttpClients.custom(), propagation);
    return new Blocking(builder.setConnectionManager(pool).build(), pool);
  }

  static Client async(Propagation propagation) {
    var pool = PoolingAsyncClientConnectionManagerBuilder.create().setTlsStrategy(tls()).build();
    var builder = CurfewApache.install(HttpAsyncClients.custom(), propagation);
    return new Async(builder.setConnectionManager(pool).setIOReactorConfig(io()).build(), pool);
  }

  static Client http2(Propagation propagation) {
    var builder = CurfewApache.install(HttpAsyncClients.customHttp2(), propagation);
    return new Async(builder.setTlsStrategy(tls()).setIOReactorConfig(io()).build(), null);
  }

  private static DefaultClientTlsStrategy tls() {
    return new DefaultClientTlsStrategy(Tls.CERTIFICATES.sslContext());
  }

  private static IOReactorConfig io() {
    return IOReactorConfig.custom().setIoThreadCount(2).build();
  }

  @Override
  public int leased() {
    return pool == null ? 0 : pool.getTotalStats().getLeased();
  }

  @Override
  public int queued() {
    return pool == null ? 0 : pool.getTotalStats().getPending();
  }

  @Override
  public int idle(int callers) {
    return pool == null ? 1 : pool.getTotalStats().getAvailable();
  }

  @Override
  public void allowOneCall() {
    pool.setDefaultMaxPerRoute(1);
  }

  private static final class Blocking extends ApacheClient {
    private final CloseableHttpClient client;

    Blocking(CloseableHttpClient client, ConnPoolControl<HttpRoute> pool) {
      super(pool);
      this.client = client;
    }

    @Override
    public Callable<InputStream> begin(URI uri, byte[] upload) {
      ClassicRequestBuilder request =
          upload == null
              ? ClassicRequestBuilder.get(uri)
              : ClassicRequestBuilder.post(uri).setEntity(upload, ContentType.DEFAULT_BINARY);
      return () -> client.executeOpen(null, request.build(), null).getEntity().getContent();
    }

    @Override
    public String get(URI uri) throws IOException {
      return client.execute(
          ClassicRequestBuilder.get(uri).build(),
          response -> EntityUtils.toString(response.getEntity(), UTF_8));
    }

    @Override
    public void close() {
      client.close(CloseMode.IMMEDIATE);
    }
  }

  private static final class Async extends ApacheClient {
    private final CloseableHttpAsyncClient client;

    Async(CloseableHttpAsyncClient client, ConnPoolControl<HttpRoute> pool) {
      super(pool);
      this.client = client;
      client.start();
    }

    @Override
    public Callable<InputStream> begin(URI uri, byte[] upload) {
      return beginAsync(uri, upload).orTimeout(30, TimeUnit.SECONDS)::join;
    }

    @Override
    public CompletableFuture<InputStream> beginAsync(URI uri, byte[] upload) {
      AsyncRequestBuilder request =
          upload == null
              ? AsyncRequestBuilder.get(uri)
              : AsyncRequestBuilder.post(uri).setEntity(upload, ContentType.DEFAULT_BINARY);
      Piped body = new Piped();
      body.call = client.execute(request.build(), body, null);
      return body.opened;
    }

    @Override
    public void close() {
      client.close(CloseMode.IMMEDIATE);
    }
  }

  /** A consumer that is read as a stream. It keeps the first byte of a large piece. */
  private static final class Piped extends InputStream implements AsyncResponseConsumer<Void> {
    final CompletableFuture<InputStream> opened = new CompletableFuture<>();
    volatile Future<Void> call;

    private final BlockingQueue<Object> signals = new LinkedBlockingQueue<>();
    private FutureCallback<Void> result;
    private Object last = 0;

    @Override
    public void consumeResponse(
        HttpResponse head, EntityDetails entity, HttpContext context, FutureCallback<Void> result) {
      this.result = result;
      opened.complete(this);
      if (entity == null) {
        streamEnd(null);
      }
    }

    @Override
    public void informationResponse(HttpResponse response, HttpContext context) {}

    @Override
    public void updateCapacity(CapacityChannel channel) throws IOException {
      channel.update(Integer.MAX_VALUE);
    }

    @Override
    public void consume(ByteBuffer bytes) {
      for (int count = bytes.remaining() > 100 ? 1 : bytes.remaining(); count > 0; count--) {
        signals.add(bytes.get() & 0xff);
      }
    }

    @Override
    public void streamEnd(List<? extends Header> trailers) {
      result.completed(null);
      signals.add(-1);
    }

    @Override
    public void failed(Exception cause) {
      opened.completeExceptionally(cause);
      signals.add(cause);
    }

    @Override
    public void releaseResources() {}

    @Override
    public int read() throws IOException {
      while (last instanceof Integer previous && previous >= 0) {
        try {
          last = signals.take();
          break;
        } catch (InterruptedException e) {
          // Only the adapter may end this wait.
        }
      }
      if (last instanceof Exception error) {
        throw new IOException(error);
      }
      return (Integer) last;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int next = length == 0 ? 0 : read();
      if (length == 0 || next < 0) {
        return next;
      }
      bytes[offset] = (byte) next;
      return 1;
    }

    @Override
    public void close() {
      call.cancel(true);
    }
  }
}
