package dev.curfew.okhttp;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.http.Propagation;
import java.io.IOException;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.Response;

/** Runs once the connection is there, for each redirect and retry, so no deadline is stale. */
final class WriteDeadline implements Interceptor {
  private final Propagation propagation;

  WriteDeadline(Propagation propagation) {
    this.propagation = propagation;
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    Request request = chain.request();
    CurfewScope scope = Curfew.current();
    if (scope.isOutside()) {
      return chain.proceed(request);
    }
    Request.Builder copy = request.newBuilder();
    propagation.write(scope, request.url().host(), request::header, copy::header);
    Response response = chain.proceed(copy.build());
    // If a cancel meets the opening of an HTTP/2 stream and the response comes all the same, OkHttp
    // waits for the end of the request for ever, and so keeps the connection. An error ends it.
    if (chain.call().isCanceled()) {
      response.close();
      throw new IOException("Canceled");
    }
    return response;
  }
}
