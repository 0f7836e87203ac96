package dev.curfew.okhttp;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import dev.curfew.http.internal.InFlight;
import java.io.IOException;
import okhttp3.Call;
import okhttp3.EventListener;
import okhttp3.Interceptor;
import okhttp3.Response;

/**
 * The outermost interceptor. It runs the others in the scope that started the call.
 *
 * <p>The dispatcher's thread may be in a scope already, if its executor carries scopes. That one
 * can be another call's, since a queued call is submitted by whichever call has just finished.
 */
final class CallScope implements Interceptor {
  /** The one hook on the starting thread that a client derived with {@code newBuilder} keeps. */
  private static final EventListener RECORDER =
      new EventListener() {
        @Override
        public void callStart(Call call) {
          set(call, Curfew.current());
        }
      };

  private record Factory(EventListener.Factory others) implements EventListener.Factory {
    @Override
    public EventListener create(Call call) {
      return others.create(call).plus(RECORDER);
    }
  }

  private record Start(CurfewScope scope, Thread thread) {}

  static EventListener.Factory recordedBeside(EventListener.Factory others) {
    return others instanceof Factory ? others : new Factory(others);
  }

  /** The first scope that is set stays. */
  static void set(Call call, CurfewScope scope) {
    call.tag(Start.class, () -> new Start(scope, Thread.currentThread()));
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    Start start = chain.call().tag(Start.class);
    CurfewScope current = Curfew.current();
    if (start == null
        || (start.scope == current
            && (current.isOutside() || start.thread == Thread.currentThread()))) {
      return chain.proceed(chain.request());
    }
    // Shielded from both scopes, since the dispatcher's thread is not theirs to interrupt.
    try (Registration entered = start.scope.enter()) {
      return start.scope.shielded(() -> chain.proceed(chain.request()));
    } catch (DeadlineExceededException | CancelledException stop) {
      throw InFlight.asIoError(stop); // anything else would kill the dispatcher's thread
    }
  }
}
