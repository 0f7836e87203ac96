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
  /** The operation is that of a derived client's enqueued call, which has no {@link CallProxy}. */
  private record Caller(CurfewScope scope, Thread thread, @Nullable Operation operation) {}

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
          if (!CALLERS.containsKey(call)) {
            recordDerived(call);
          }
        }

        @Override
        public void callFailed(Call call, IOException error) {
          forget(call); // the dispatcher's executor may have refused it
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

  static void record(Call call, CurfewScope scope) {
    CALLERS.putIfAbsent(call, new Caller(scope, Thread.currentThread(), null));
  }

  /**
   * An enqueued call needs a scope of its own, whose stop waits while the caller is in clean-up.
   */
  private static void recordDerived(Call call) {
    if (Curfew.current().isOutside() || !isInsideEnqueue()) {
      record(call, Curfew.current());
      return;
    }
    Operation operation = Operation.open(CallProxy.ASYNC_CALL);
    operation.onStop(stop -> {}); // the interceptors refuse or cancel the call
    CALLERS.put(call, new Caller(operation.scope(), Thread.currentThread(), operation));
  }

  private static void forget(Call call) {
    Caller caller = CALLERS.remove(call);
    if (caller != null && caller.operation != null) {
      caller.operation.succeed();
    }
  }

  /** OkHttp does not tell a listener how the call was started. */
  private static boolean isInsideEnqueue() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getMethodName)
                    .filter(name -> name.equals("enqueue") || name.equals("execute"))
                    .findFirst()
                    .filter("enqueue"::equals)
                    .isPresent());
  }

  static boolean isUnderWay(Call call) {
    return CALLERS.containsKey(call);
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    try {
      return proceed(chain, CALLERS.get(chain.call()));
    } finally {
      forget(chain.call());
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
