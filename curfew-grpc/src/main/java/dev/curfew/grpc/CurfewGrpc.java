package dev.curfew.grpc;

import dev.curfew.Curfew;
import dev.curfew.http.DeadlineHeader;
import dev.curfew.http.internal.Support;
import dev.curfew.spi.AdapterScope;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/** Interceptors that join gRPC's deadlines and cancellation to Curfew's scopes. */
public final class CurfewGrpc {
  private static final ClientInterceptor CLIENT =
      new ClientInterceptor() {
        @Override
        public <Q, R> ClientCall<Q, R> interceptCall(
            MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
          AdapterScope scope = AdapterScope.current();
          return scope.isOutside()
              ? next.newCall(method, options)
              : new OutboundCall<>(scope, method, options, next);
        }
      };

  /** Not Envoy's, which tells of its route's timeout even when no caller has set a deadline. */
  private static final Set<DeadlineHeader> READ_BY_DEFAULT =
      Set.of(DeadlineHeader.EXPECT_WITHIN, DeadlineHeader.CONNECT, DeadlineHeader.TRIPLE);

  static {
    Support.checkVersion(
        "gRPC", Channel.class.getPackage().getImplementationVersion(), "1.63", "2");
  }

  private CurfewGrpc() {}

  /**
   * Makes each call the work of the scope that is current when it is created. It gets the earlier
   * of its own deadline and the scope's, and a stop cancels it. It then closes with {@code
   * DEADLINE_EXCEEDED} or {@code CANCELLED}, caused by Curfew's exception. A call in a scope that
   * has stopped is not sent, unless clean-up makes it. One outside any curfew is left alone.
   *
   * <p>Its callbacks run with that scope current, and are not interrupted.
   */
  public static ClientInterceptor clientInterceptor() {
    return CLIENT;
  }

  /**
   * Runs each call in a scope, named after its method, that has the caller's deadline and is
   * cancelled when the caller gives up. A call whose time is spent never reaches its handler.
   *
   * <p>A stop closes the call at once and interrupts the handler. What the handler sends afterwards
   * is dropped, so a stream that was cut short never ends as {@code OK}. Its cancel and close
   * callbacks still run, outside the scope.
   */
  public static ServerInterceptor serverInterceptor() {
    return serverInterceptor(method -> Curfew.inherit(method.getFullMethodName()));
  }

  /**
   * Like {@link #serverInterceptor()}, under a curfew whose budget the caller can only shorten. A
   * call that its bulkhead refuses is closed with {@code RESOURCE_EXHAUSTED}.
   */
  public static ServerInterceptor serverInterceptor(Curfew curfew) {
    Objects.requireNonNull(curfew, "curfew");
    return serverInterceptor(method -> curfew);
  }

  /** Like {@link #serverInterceptor(Curfew)}, with a curfew chosen for each call. */
  public static ServerInterceptor serverInterceptor(
      Function<MethodDescriptor<?, ?>, Curfew> curfews) {
    return serverInterceptor(curfews, READ_BY_DEFAULT);
  }

  /**
   * Like {@link #serverInterceptor(Function)}, taking the caller's time from {@code grpc-timeout}
   * and exactly these headers. The other forms read every {@link DeadlineHeader} but Envoy's.
   */
  public static ServerInterceptor serverInterceptor(
      Function<MethodDescriptor<?, ?>, Curfew> curfews, Set<DeadlineHeader> deadlineHeaders) {
    Objects.requireNonNull(curfews, "curfews");
    Map<String, Metadata.Key<String>> keys = Deadlines.keysOf(deadlineHeaders);
    return new ServerInterceptor() {
      @Override
      public <Q, R> ServerCall.Listener<Q> interceptCall(
          ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        MethodDescriptor<Q, R> method = call.getMethodDescriptor();
        Curfew local =
            Objects.requireNonNull(
                curfews.apply(method),
                () -> "no curfew for " + method.getFullMethodName() + "; return Curfew.inherit");
        return new HandlerRunner<>(call, headers, next)
            .open(Deadlines.shorten(local, headers, keys));
      }
    };
  }
}
