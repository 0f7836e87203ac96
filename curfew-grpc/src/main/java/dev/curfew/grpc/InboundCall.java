package dev.curfew.grpc;

import dev.curfew.spi.Operation;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A server's call as its handler sees it. Either the handler closes it, or the stop does. */
final class InboundCall<Q, R> extends SimpleForwardingServerCall<Q, R> {
  /** Completes when the handler has closed the call or thrown, with the error if there was one. */
  final CompletableFuture<@Nullable Throwable> finished = new CompletableFuture<>();

  private final Operation operation;

  /** The handler finished before any stop. */
  private volatile boolean inTime;

  private volatile boolean closed;

  InboundCall(ServerCall<Q, R> call, Operation operation) {
    super(call);
    this.operation = operation;
  }

  boolean finishedInTime() {
    return inTime;
  }

  boolean isStopped() {
    return operation.stop() != null;
  }

  @Override
  public void sendHeaders(Metadata headers) {
    unlessStopped(() -> super.sendHeaders(headers));
  }

  @Override
  public void sendMessage(R message) {
    unlessStopped(() -> super.sendMessage(message));
  }

  @Override
  public void setMessageCompression(boolean enabled) {
    unlessStopped(() -> super.setMessageCompression(enabled));
  }

  @Override
  public void close(Status status, Metadata trailers) {
    // onError(e) makes UNKNOWN of any exception that gRPC does not know.
    Status known = status.getCode() == Status.Code.UNKNOWN ? Statuses.of(status.getCause()) : null;
    Status sent = known == null ? status : known;
    try {
      if (beatTheStop()) {
        closed = true;
        super.close(sent, trailers);
      }
    } finally {
      // A bare refusal would pass for the scope's own, whose handler has run.
      Throwable cause = sent.getCode() == Status.Code.RESOURCE_EXHAUSTED ? null : sent.getCause();
      finished.complete(sent.isOk() ? null : cause == null ? sent.asException() : cause);
    }
  }

  @Override
  public boolean isReady() {
    return !isStopped() && super.isReady();
  }

  @Override
  public boolean isCancelled() {
    return isStopped() || super.isCancelled();
  }

  /**
   * Takes what the handler threw. Returns false if it is the application's own error, which the
   * caller must throw on: gRPC, or an outer interceptor, then closes the call as it always did.
   */
  boolean absorb(Throwable error) {
    if (inTime) {
      return false;
    }
    Status known = Statuses.of(error);
    if (known != null && !isStopped()) {
      close(known, new Metadata());
      return true;
    }
    boolean own = beatTheStop();
    finished.complete(error);
    return !own;
  }

  /** Closes the call after an error that {@link #absorb} left, where gRPC is not there to. */
  void closeIfOpen(Status status) {
    if (!closed) {
      close(status, new Metadata());
    }
  }

  private boolean beatTheStop() {
    if (operation.succeed() || !isStopped()) {
      inTime = true;
    }
    return inTime;
  }

  /**
   * A call is not thread-safe, so the stop's close waits for a step, and later ones are dropped.
   */
  private void unlessStopped(Runnable step) {
    if (!operation.signal(step) && !isStopped()) {
      step.run(); // after the close, gRPC's own checks apply
    }
  }
}
