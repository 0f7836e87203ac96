package dev.curfew.okhttp;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import okhttp3.Call;
import okhttp3.EventListener;
import okhttp3.Interceptor;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * The outermost interceptor. It runs the others in the scope that executed or enqueued the call.
 *
 * <p>The dispatcher's thread may be in a scope already, if its executor carries scopes. That one
 * can be another call's, since a queued call is submitted by whichever call has just finished.
 */
final class RunInCallersScope implements Interceptor {
  private record Caller(CurfewScope scope, Thread thread) {}

  /**
   * Calls from their start until this interceptor returns. A call has no tags before OkHttp 5.3.
   */
  private static final Map<Call, Caller> CALLERS = Collections.synchronizedMap(new WeakHashMap<>());

  private static final boolean LISTENERS_COMBINE =
      Arrays.stream(EventListener.class.getMethods()).anyMatch(m -> m.getName().equals("plus"));

  /** The one hook on the caller's thread that a client derived with {@code newBuilder} keeps. */
  private static final EventListener RECORDER =
      new EventListener() {
        @Override
        public void callStart(Call call) {
          record(call, Curfew.current());
        }
      };

  private record Recording(EventListener.Factory others) implements EventListener.Factory {
    @Override
    public EventListener create(Call call) {
      EventListener own = others.create(call);
      if (own == EventListener.NONE) {
        return RECORDER;
      }
      return LISTENERS_COMBINE ? own.plus(RECORDER) : own;
    }
  }

  static EventListener.Factory recordingBeside(EventListener.Factory others) {
    return others instanceof Recording ? others : new Recording(others);
  }

  /** The first scope that is recorded for a call stays. */
  static void record(Call call, CurfewScope scope) {
    CALLERS.putIfAbsent(call, new Caller(scope, Thread.currentThread()));
  }

  static boolean isUnderWay(Call call) {
    return CALLERS.containsKey(call);
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    try {
      return proceed(chain, CALLERS.get(chain.call()));
    } finally {
      CALLERS.remove(chain.call());
    }
  }

  private static Response proceed(Chain chain, @Nullable Caller caller) throws IOException {
    CurfewScope current = Curfew.current();
    if (caller == null
        || (caller.scope == current
            && (current.isOutside() || caller.thread == Thread.currentThread()))) {
      return chain.proceed(chain.request());
    }
    try {
      return AdapterScope.of(caller.scope).uninterrupted(() -> chain.proceed(chain.request()));
    } catch (DeadlineExceededException | CancelledException stop) {
      throw Operation.asIoError(stop); // anything else would kill the dispatcher's thread
    }
  }
}
