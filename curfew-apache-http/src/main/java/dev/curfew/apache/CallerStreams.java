package dev.curfew.apache;

import dev.curfew.spi.Operation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.ProtocolException;
import org.apache.hc.core5.http.nio.AsyncDataConsumer;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.CapacityChannel;
import org.apache.hc.core5.http.nio.DataStreamChannel;
import org.apache.hc.core5.http.nio.entity.AsyncEntityProducerWrapper;
import org.jspecify.annotations.Nullable;

/**
 * Passes the I/O thread's calls to the caller's producer and consumer, in the call's scope, until
 * the stop. They then hear nothing more from that thread, so another can fail and release them.
 * Otherwise the closing of a connection could pass for the end of a body, and the error of a
 * released producer would bring down a shared connection.
 */
final class CallerStreams {
  /** A call to the caller's code. What it throws reaches Apache as it is. */
  interface Step {
    void run() throws IOException, HttpException;
  }

  private final Operation operation;

  CallerStreams(Operation operation) {
    this.operation = operation;
  }

  /** Returns false, having done nothing, after the stop. */
  boolean pass(Step step) {
    Runnable unchecked =
        () -> {
          try {
            step.run();
          } catch (IOException | HttpException e) {
            throwUndeclared(e);
          }
        };
    if (operation.signal(unchecked)) {
      return true;
    }
    if (operation.stop() != null) {
      return false;
    }
    unchecked.run(); // the call is over, but an upload may outlast an early response
    return true;
  }

  AsyncEntityProducer around(AsyncEntityProducer upload) {
    return new AsyncEntityProducerWrapper(upload) {
      @Override
      public int available() {
        AtomicInteger count = new AtomicInteger();
        pass(() -> count.set(upload.available()));
        return count.get();
      }

      // An HTTP/2 stream whose upload just fell silent would hold its slot for ever, since each
      // side would wait for the other. This is the one exception for which Apache resets the stream
      // and keeps the connection. Ending the stream would pass a part off as the whole.
      @Override
      public void produce(DataStreamChannel channel) {
        if (!pass(() -> upload.produce(channel))) {
          throwUndeclared(new ProtocolException("the upload was stopped"));
        }
      }
    };
  }

  AsyncDataConsumer around(AsyncDataConsumer download) {
    return new AsyncDataConsumer() {
      @Override
      public void updateCapacity(CapacityChannel channel) {
        pass(() -> download.updateCapacity(channel));
      }

      @Override
      public void consume(ByteBuffer bytes) {
        pass(() -> download.consume(bytes));
      }

      @Override
      public void streamEnd(@Nullable List<? extends Header> trailers) {
        pass(() -> download.streamEnd(trailers));
      }

      // After a stop the consumer is released by whoever fails it, and in that order.
      @Override
      public void releaseResources() {
        pass(download::releaseResources);
      }
    };
  }

  @SuppressWarnings("unchecked")
  private static <X extends Exception> void throwUndeclared(Exception error) throws X {
    throw (X) error;
  }
}
