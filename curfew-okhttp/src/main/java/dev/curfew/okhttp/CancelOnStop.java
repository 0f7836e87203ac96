package dev.curfew.okhttp;

import dev.curfew.spi.AdapterScope;
import java.io.IOException;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.Response;

/**
 * Covers a call from its lookup to its last redirect, and hands the body to {@link WatchedBody}.
 *
 * <p>The thread is not interrupted meanwhile. An interrupt that met a write would break the socket,
 * and with it every other stream on an HTTP/2 connection.
 */
final class CancelOnStop implements Interceptor {
  @Override
  public Response intercept(Chain chain) throws IOException {
    Call call = chain.call();
    AdapterScope scope = AdapterScope.current();
    if (scope.isOutside()) {
      return chain.proceed(chain.request());
    }
    Response response =
        scope.call(call::cancel, call::cancel, () -> chain.proceed(chain.request()));
    RuntimeException stop = call.isCanceled() ? scope.stop() : null;
    if (stop != null) {
      response.close(); // OkHttp would drop it too, but with an error that hides the stop
      throw stop;
    }
    return WatchedBody.watch(response, call, scope);
  }
}
