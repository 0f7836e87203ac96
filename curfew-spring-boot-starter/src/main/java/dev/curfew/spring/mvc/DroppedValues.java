package dev.curfew.spring.mvc;

import dev.curfew.Discardable;
import dev.curfew.spring.internal.Log;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.ResourceRegion;
import org.springframework.http.HttpEntity;
import org.springframework.util.MultiValueMap;
import org.springframework.web.context.request.async.AsyncRequestNotUsableException;
import org.springframework.web.servlet.function.EntityResponse;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Frees what a handler's value holds, if a stop means that Spring will never write it. */
final class DroppedValues {
  private DroppedValues() {}

  /** Closes what writing the value would have closed. It throws nothing. */
  static void release(@Nullable Object value) {
    try {
      if (value instanceof HttpEntity<?> entity) {
        release(entity.getBody());
      } else if (value instanceof EntityResponse<?> response) {
        release(response.entity());
      } else if (value instanceof MultiValueMap<?, ?> parts) {
        parts.values().stream().flatMap(Collection::stream).forEach(DroppedValues::release);
      } else if (value instanceof ResourceRegion region) {
        release(region.getResource());
      } else if (value instanceof Resource resource && resource.isOpen()) {
        resource.getInputStream().close();
      } else if (value instanceof BaseStream<?, ?> stream) {
        stream.close();
      } else if (value instanceof Discardable discardable) {
        discardable.close();
      } else if (value instanceof StreamingResponseBody body) {
        // Only the body knows what the handler opened for it. It ends at its first write.
        body.writeTo(new ClosedResponse());
      }
    } catch (Exception e) {
      Log.LOGGER.log(Level.DEBUG, "An error while freeing the value of a stopped request", e);
    }
  }

  private static final class ClosedResponse extends OutputStream {
    @Override
    public void write(int b) throws IOException {
      flush();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      flush();
    }

    @Override
    public void flush() throws IOException {
      throw new AsyncRequestNotUsableException("The request is over");
    }
  }
}
