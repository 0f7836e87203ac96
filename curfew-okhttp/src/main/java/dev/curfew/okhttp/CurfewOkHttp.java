package dev.curfew.okhttp;

import dev.curfew.http.Propagation;
import dev.curfew.http.internal.Support;
import java.util.Objects;
import okhttp3.Call;
import okhttp3.OkHttpClient;
import okhttp3.Request;

/** Puts OkHttp under the deadline of whichever curfew is current. */
public final class CurfewOkHttp {
  private CurfewOkHttp() {}

  /** Like {@link #wrap(OkHttpClient, Propagation)}, writing {@code Expect-Within} to every host. */
  public static OkHttpClient wrap(OkHttpClient client) {
    return wrap(client, Propagation.standard());
  }

  /**
   * A client with the same settings, pool and dispatcher, whose calls are cancelled when the scope
   * that executed or enqueued them stops. Outside a curfew it behaves as the original does.
   * WebSockets are left alone.
   *
   * <p>After a stop, {@code execute} throws that stop. A callback, or the reader of a body, gets an
   * {@link java.io.InterruptedIOException} caused by it. A body keeps the scope from ending until
   * it is closed or read to its end.
   *
   * <p>Wrap a client that is derived with {@code newBuilder()} again, or a call that expires in the
   * dispatcher's queue gets its callback only when its turn comes. Wrapping again replaces the
   * propagation.
   */
  public static OkHttpClient wrap(OkHttpClient client, Propagation propagation) {
    Objects.requireNonNull(propagation, "propagation");
    checkOkHttp();
    OkHttpClient.Builder builder = Objects.requireNonNull(client, "client").newBuilder();
    builder
        .interceptors()
        .removeIf(own -> own instanceof RunInCallersScope || own instanceof CancelOnStop);
    builder.networkInterceptors().removeIf(WriteDeadline.class::isInstance);
    builder.interceptors().add(0, new RunInCallersScope());
    // Last, so that the application's own interceptors, which may sleep, can still be interrupted.
    builder.addInterceptor(new CancelOnStop());
    builder.addNetworkInterceptor(new WriteDeadline(propagation));
    builder.eventListenerFactory(RunInCallersScope.recordingBeside(client.eventListenerFactory()));
    try {
      return new Client(builder);
    } catch (LinkageError noSuchConstructor) {
      Support.warn(
          "This OkHttp cannot be extended, so a call that is stopped in its dispatcher's queue gets"
              + " its callback only when its turn comes.");
      return builder.build();
    }
  }

  private static void checkOkHttp() {
    String version;
    try {
      // By reflection, since the compiler would copy the constant from the version that it sees.
      version = String.valueOf(okhttp3.OkHttp.class.getField("VERSION").get(null));
    } catch (ReflectiveOperationException | NoClassDefFoundError e) {
      version = "4.6 or older";
    }
    Support.checkVersion("OkHttp", version, "4.12", "6");
  }

  /**
   * Only the maker of a call can answer its callback while the dispatcher has it in the queue. The
   * constructor is internal to Kotlin callers, and there is no other that takes settings.
   */
  private static final class Client extends OkHttpClient {
    Client(OkHttpClient.Builder builder) {
      super(builder);
    }

    @Override
    public Call newCall(Request request) {
      return CallProxy.around(super.newCall(request));
    }
  }
}
