package dev.curfew.tests.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.InputStream;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/**
 * One way of using one client. An asynchronous one waits for its answer in a way that no interrupt
 * ends, so that only the adapter can free it.
 */
interface Client extends AutoCloseable {
  /** Begins a GET, or a POST if there is an upload. A blocking client waits to be called. */
  Callable<InputStream> begin(URI uri, byte[] upload) throws Exception;

  /** The future that an asynchronous client's own callback completes. */
  default CompletableFuture<InputStream> beginAsync(URI uri, byte[] upload) {
    throw new UnsupportedOperationException("a blocking client");
  }

  /** Returns once the headers are in. */
  default InputStream open(URI uri) throws Exception {
    return begin(uri, null).call();
  }

  /** Returns the whole body. */
  default String get(URI uri) throws Exception {
    try (InputStream body = open(uri)) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }

  /** Connections and slots in use, by the client's own count. */
  int leased();

  /** Calls that wait for a connection or a slot. */
  int queued();

  /** The most connections that the client may be keeping for later, after this many at once. */
  int idle(int callers);

  /** Lets only one call run at a time, if the client has such a limit. */
  default void allowOneCall() {}
}
