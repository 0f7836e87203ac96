package dev.curfew.okhttp;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.http.internal.InFlight;
import java.io.IOException;
import java.util.Objects;
import kotlin.jvm.functions.Function0;
import kotlin.reflect.KClass;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.EventListener;
import okhttp3.Request;
import okhttp3.Response;
import okio.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * A call whose callback comes once, by the deadline, and runs in the call's scope. OkHttp itself
 * would leave a cancelled call in the dispatcher's queue, unanswered, until a slot came free.
 */
final class CurfewCall implements Call {
  private final Call call;

  CurfewCall(Call call) {
    this.call = call;
  }

  @Override
  public void enqueue(Callback callback) {
    Objects.requireNonNull(callback, "callback");
    if (Curfew.current().isOutside() || call.isExecuted()) {
      call.enqueue(new Relay(callback, null));
      return;
    }
    InFlight flight = InFlight.inChildScope();
    CallScope.set(call, flight.scope());
    flight.onStop(
        stop -> {
          call.cancel();
          try (Registration entered = flight.scope().enter()) {
            callback.onFailure(this, InFlight.asIoError(stop));
          }
        });
    try {
      call.enqueue(new Relay(callback, flight));
    } catch (RuntimeException | Error e) {
      flight.land();
      throw e;
    }
  }

  @Override
  public Response execute() throws IOException {
    return call.execute();
  }

  @Override
  public Request request() {
    return call.request();
  }

  @Override
  public void cancel() {
    call.cancel();
  }

  @Override
  public boolean isExecuted() {
    return call.isExecuted();
  }

  @Override
  public boolean isCanceled() {
    return call.isCanceled();
  }

  @Override
  public Timeout timeout() {
    return call.timeout();
  }

  @Override
  public void addEventListener(EventListener listener) {
    call.addEventListener(listener);
  }

  @Override
  public <T> @Nullable T tag(KClass<T> type) {
    return call.tag(type);
  }

  @Override
  public <T> @Nullable T tag(Class<? extends T> type) {
    return call.tag(type);
  }

  @Override
  public <T> T tag(KClass<T> type, Function0<? extends T> computeIfAbsent) {
    return call.tag(type, computeIfAbsent);
  }

  @Override
  public <T> T tag(Class<T> type, Function0<? extends T> computeIfAbsent) {
    return call.tag(type, computeIfAbsent);
  }

  @Override
  public Call clone() {
    return new CurfewCall(call.clone());
  }

  /**
   * Passes OkHttp's answer on, with the call that the application knows, unless a stop was first.
   */
  private final class Relay implements Callback {
    private final Callback callback;
    private final @Nullable InFlight flight;
    private final CurfewScope scope;

    Relay(Callback callback, @Nullable InFlight flight) {
      this.callback = callback;
      this.flight = flight;
      this.scope = flight == null ? Curfew.current() : flight.scope();
    }

    @Override
    public void onResponse(Call ignored, Response response) throws IOException {
      try (Registration entered = scope.enter()) {
        if (flight == null || flight.land()) {
          callback.onResponse(CurfewCall.this, response);
        } else {
          response.close();
        }
      }
    }

    @Override
    public void onFailure(Call ignored, IOException error) {
      try (Registration entered = scope.enter()) {
        if (flight == null || flight.land()) {
          callback.onFailure(CurfewCall.this, error);
        }
      }
    }
  }
}
