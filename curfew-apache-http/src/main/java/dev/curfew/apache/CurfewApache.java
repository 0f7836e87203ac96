package dev.curfew.apache;

import dev.curfew.apache.internal.ConnectionCancel;
import dev.curfew.apache.internal.DeadlineWriter;
import dev.curfew.http.Propagation;
import org.apache.hc.client5.http.impl.ChainElement;
import org.apache.hc.client5.http.impl.async.H2AsyncClientBuilder;
import org.apache.hc.client5.http.impl.async.HttpAsyncClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;

/**
 * Puts Apache HttpClient 5 under the deadline of whichever curfew is current. Each method adds
 * interceptors to a builder and returns it. Outside a curfew they do nothing.
 */
public final class CurfewApache {
  private static final String CALL = "curfew-call";
  private static final String ATTEMPT = "curfew-attempt";
  private static final String SEND = "curfew-send";
  private static final String CONNECT = ChainElement.CONNECT.name();

  private CurfewApache() {}

  /** For the blocking client, writing {@code Expect-Within} to every host. */
  public static HttpClientBuilder install(HttpClientBuilder builder) {
    return install(builder, Propagation.standard());
  }

  /**
   * For the blocking client. After a stop, {@code execute} throws that stop, and the reader of a
   * body gets an {@link java.io.InterruptedIOException} caused by it. A body keeps the scope from
   * ending until it is closed or read to its end. Closing it early drops the connection, unless
   * what is left is small and comes at once.
   */
  public static HttpClientBuilder install(HttpClientBuilder builder, Propagation propagation) {
    ConnectionCancel.checkApache();
    return builder
        .addExecInterceptorFirst(CALL, BlockingCall::call)
        .addExecInterceptorBefore(CONNECT, ATTEMPT, BlockingCall::attempt)
        .addExecInterceptorLast(SEND, BlockingCall.sender(new DeadlineWriter(propagation)));
  }

  /** For the asynchronous client, writing {@code Expect-Within} to every host. */
  public static HttpAsyncClientBuilder install(HttpAsyncClientBuilder builder) {
    return install(builder, Propagation.standard());
  }

  /**
   * For the asynchronous client, which gives each call a connection of its own; a stop closes it.
   * After a timeout the future, the callback and the consumer get a {@link
   * java.util.concurrent.TimeoutException} caused by the stop, and after any other stop the {@link
   * dev.curfew.CancelledException}.
   */
  public static HttpAsyncClientBuilder install(
      HttpAsyncClientBuilder builder, Propagation propagation) {
    Handshakes.warnIfOutOfReach();
    ConnectionCancel.checkApache();
    return builder
        .addExecInterceptorFirst(CALL, AsyncCall::call)
        .addExecInterceptorBefore(CONNECT, ATTEMPT, AsyncAttempt.onOwnConnection())
        .addExecInterceptorLast(SEND, AsyncAttempt.sender(new DeadlineWriter(propagation)));
  }

  /** For the HTTP/2 client, writing {@code Expect-Within} to every host. */
  public static H2AsyncClientBuilder install(H2AsyncClientBuilder builder) {
    return install(builder, Propagation.standard());
  }

  /**
   * For the HTTP/2 client, whose calls share a connection; a stop leaves that open. Callers are
   * told as by the {@linkplain #install(HttpAsyncClientBuilder, Propagation) asynchronous client}.
   * An upload is reset. Once the request is out, Apache resets the stream only when the server next
   * sends on it, so the end is unconfirmed.
   */
  public static H2AsyncClientBuilder install(
      H2AsyncClientBuilder builder, Propagation propagation) {
    ConnectionCancel.checkApache();
    return builder
        .addExecInterceptorFirst(CALL, AsyncCall::call)
        .addExecInterceptorBefore(CONNECT, ATTEMPT, AsyncAttempt.onSharedConnection())
        .addExecInterceptorLast(SEND, AsyncAttempt.sender(new DeadlineWriter(propagation)));
  }
}
