package dev.curfew.okhttp;

import dev.curfew.Curfew;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * A call whose callback comes once, by the deadline, and runs in the call's scope. OkHttp itself
 * would leave a cancelled call in the dispatcher's queue, unanswered, until a slot came free.
 *
 * <p>It is a proxy because {@link Call} gains methods from one version to the next.
 */
final class CallProxy implements InvocationHandler {
  /** Never interrupts, since the dispatcher's threads write to shared sockets. */
  static final Curfew ASYNC_CALL = Curfew.inherit("http").withoutInterrupt();

  private final Call call;

  private CallProxy(Call call) {
    this.call = call;
  }

  static Call around(Call call) {
    return (Call)
        Proxy.newProxyInstance(
            Call.class.getClassLoader(), new Class<?>[] {Call.class}, new CallProxy(call));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    try {
      return switch (method.getName()) {
        case "enqueue" -> {
          enqueue((Call) proxy, Objects.requireNonNull((Callback) arguments[0], "callback"));
          yield null;
        }
        case "execute" -> execute();
        case "clone" -> around(call.clone());
        case "equals" -> proxy == arguments[0];
        default -> method.invoke(call, arguments);
      };
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private Response execute() throws IOException {
    RunInCallersScope.record(call, Curfew.current());
    try {
      return call.execute();
    } catch (IOException e) {
      // A cancel that comes after the last interceptor has returned.
      RuntimeException stop = call.isCanceled() ? AdapterScope.current().stop() : null;
      if (stop == null) {
        throw e;
      }
      stop.addSuppressed(e);
      throw stop;
    }
  }

  private void enqueue(Call proxy, Callback callback) {
    Operation operation =
        Curfew.current().isOutside() || call.isExecuted()
            ? Operation.join(AdapterScope.outside().scope())
            : Operation.open(ASYNC_CALL);
    RunInCallersScope.record(call, operation.scope());
    operation.onStop(
        stop -> call.cancel(), stop -> callback.onFailure(proxy, Operation.asIoError(stop)));
    try {
      call.enqueue(new Answer(proxy, callback, operation));
    } catch (RuntimeException | Error e) {
      operation.fail(e);
      throw e;
    }
  }

  /**
   * Passes OkHttp's answer on, unless the stop was first. A failure too counts as the operation's
   * success, so that its scope stays usable for a retry from the callback.
   */
  private record Answer(Call proxy, Callback callback, Operation operation) implements Callback {
    @Override
    public void onResponse(Call ignored, Response response) throws IOException {
      AdapterScope.of(operation.scope())
          .uninterrupted(
              () -> {
                if (operation.succeed()) {
                  callback.onResponse(proxy, response);
                } else {
                  response.close();
                }
                return true;
              });
    }

    @Override
    public void onFailure(Call ignored, IOException error) {
      AdapterScope.of(operation.scope())
          .uninterrupted(
              () -> {
                if (operation.succeed()) {
                  callback.onFailure(proxy, error);
                }
                return true;
              });
    }
  }
}
