package dev.curfew.spring.container;

import dev.curfew.spring.internal.Internals;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.apache.coyote.CloseNowException;
import org.apache.coyote.http2.Http2Protocol;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Cuts short one of Tomcat's HTTP/2 streams, whose classes are all private to their package. */
final class TomcatStream {
  private static final Class<?> PROCESSOR = type("StreamProcessor");
  private static final Class<?> ERROR = type("Http2Error");
  private static final Field STREAM = Internals.field(PROCESSOR, "stream");
  private static final Field INTERNAL_ERROR = Internals.field(ERROR, "INTERNAL_ERROR");
  private static final Method CANCEL =
      Internals.method(STREAM.getType(), "doStreamCancel", String.class, ERROR);
  private static final Method WAKE = Internals.method(STREAM.getType(), "cancelAllocationRequests");

  private TomcatStream() {}

  static void check() {}

  static boolean isOne(Object processor) {
    return PROCESSOR.isInstance(processor);
  }

  /** Without this Tomcat would end the stream in good order first, and reset it only then. */
  static void cancel(Object processor) {
    try {
      Object code = ReflectionUtils.getField(INTERNAL_ERROR, null);
      CANCEL.invoke(Internals.read(STREAM, processor), "The request was stopped", code);
    } catch (ReflectiveOperationException e) {
      if (!(e.getCause() instanceof CloseNowException)) { // which is how it reports success
        throw new IllegalStateException("Curfew could not reset a stream", e);
      }
    }
  }

  /** A writer that is woken with no flow-control window gives up, and has its stream reset. */
  static void wakeWriter(Object processor) {
    ReflectionUtils.invokeMethod(WAKE, Internals.read(STREAM, processor));
  }

  private static Class<?> type(String name) {
    Class<?> neighbour = Http2Protocol.class;
    return ClassUtils.resolveClassName(
        neighbour.getPackageName() + "." + name, neighbour.getClassLoader());
  }
}
