package dev.curfew.okhttp;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import java.io.IOException;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.Response;

/**
 * Covers a call from its lookup to its last redirect, and hands the body to {@link WatchedBody}.
 *
 * <p>Interrupts are held back meanwhile. One that met a write would break the socket, and with it
 * every other stream on an HTTP/2 connection.
 */
final class CancelOnStop implements Interceptor {
  @Override
  public Response intercept(Chain chain) throws IOException {
    Call call = chain.call();
    CurfewScope scope = Curfew.current();
    if (scope.isOutside()) {
      return chain.proceed(chain.request());
    }
    return scope.cancellable(
        call::cancel,
        call::cancel,
        () -> WatchedBody.watch(chain.proceed(chain.request()), call, scope));
  }
}
