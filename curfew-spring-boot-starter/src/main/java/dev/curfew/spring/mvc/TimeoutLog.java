package dev.curfew.spring.mvc;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.curfew.spring.RequestStoppedException;
import dev.curfew.spring.internal.Causes;
import dev.curfew.spring.internal.Log;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerMapping;

/** Logs requests that ran out of time: at most one line in ten seconds for a route and status. */
final class TimeoutLog {
  private static final long QUIET_NANOS = SECONDS.toNanos(10);

  private record Kind(Routes.Name route, int status) {}

  private record Limit(AtomicLong nextLineAt, AtomicLong skipped) {}

  private final Map<Kind, Limit> limits = new ConcurrentHashMap<>();

  /** Asks what the request waited for only if a line is due. */
  void add(
      HttpServletRequest request,
      RequestStoppedException answer,
      Supplier<@Nullable String> waitedFor) {
    long now = System.nanoTime();
    Kind kind = new Kind(Routes.Name.of(request), answer.getStatusCode().value());
    Limit limit =
        limits.computeIfAbsent(kind, first -> new Limit(new AtomicLong(now), new AtomicLong()));
    long due = limit.nextLineAt.get();
    if (now - due < 0 || !limit.nextLineAt.compareAndSet(due, now + QUIET_NANOS)) {
      limit.skipped.incrementAndGet();
      return;
    }
    Throwable stop = answer.getCause();
    String awaited = waitedFor.get();
    long skipped = limit.skipped.getAndSet(0);
    String line =
        kind.route
            + " was stopped ("
            + kind.status
            + "): "
            + (stop == null ? answer : stop).getMessage()
            + "."
            + (awaited == null ? "" : " It waited for " + awaited + ".")
            + (skipped == 0 ? "" : " So were " + skipped + " more since the last such line.");
    Log.LOGGER.log(Level.WARNING, line.replaceAll("\\p{Cntrl}", " "));
  }

  /** The call that the controller was making, read from the stack of what its work threw. */
  static @Nullable String failedCall(HttpServletRequest request, @Nullable Throwable error) {
    if (!(request.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE)
        instanceof HandlerMethod handler)) {
      return null;
    }
    String controller = handler.getMethod().getDeclaringClass().getName();
    Throwable thrown = Causes.find(error, cause -> callIn(cause, controller) != null);
    return thrown == null ? null : callIn(thrown, controller);
  }

  /** Null if the controller is not on the stack, or itself made this error to wrap another. */
  private static @Nullable String callIn(Throwable error, String controller) {
    StackTraceElement[] stack = error.getStackTrace();
    for (int i = 0; i < stack.length; i++) {
      if (stack[i].getClassName().equals(controller)) {
        return i == 0
            ? null
            : stack[i - 1].getClassName() + "." + stack[i - 1].getMethodName() + " at " + stack[i];
      }
    }
    return null;
  }
}
