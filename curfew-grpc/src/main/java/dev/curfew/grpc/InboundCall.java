package dev.curfew.grpc;

import dev.curfew.CurfewScope;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A server's call as its handler sees it. Either the handler closes it, or the scope's answer. */
final class InboundCall<Q, R> extends SimpleForwardingServerCall<Q, R> {
  /** The scope's work. A stop cannot cancel it, so the scope ends only when the handling has. */
  final CompletableFuture<@Nullable Void> work =
      new CompletableFuture<>() {
        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
          return false;
        }
      };

  /** Completes once the handler has finished, which past the point of no return may be later. */
  final CompletableFuture<@Nullable Void> answered = new CompletableFuture<>();

  private final LastWord lastWord = new LastWord();

  /** Set before the handler can see this call. */
  private volatile @Nullable CurfewScope scope;

  /** The handler closed the call, or threw, before any stop. */
  private volatile boolean finished;

  private volatile boolean closed;

  /** The scope's answer closed the call. */
  private volatile boolean cutShort;

  InboundCall(ServerCall<Q, R> call) {
    super(call);
  }

  void belongTo(CurfewScope scope) {
    this.scope = scope;
  }

  boolean isFinished() {
    return finished;
  }

  boolean wasCutShort() {
    return cutShort;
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
      unlessStopped(
          () -> {
            finished = true;
            closed = true;
            super.close(sent, trailers);
          });
    } finally {
      answered.complete(null);
      if (sent.isOk()) {
        work.complete(null);
      } else {
        work.completeExceptionally(sent.getCause() == null ? sent.asException() : sent.getCause());
      }
    }
  }

  @Override
  public boolean isReady() {
    return !isStopped() && super.isReady();
  }

  @Override
  public boolean isCancelled() {
    return (isStopped() && !finished) || super.isCancelled();
  }

  /**
   * Takes what the handler threw. Returns false if it is the application's own error, which the
   * caller must throw on: gRPC, or an outer interceptor, then closes the call as it always did.
   */
  boolean absorb(Throwable error) {
    if (finished) {
      return false;
    }
    Status known = Statuses.of(error);
    if (known != null && !isStopped()) {
      close(known, new Metadata());
      return true;
    }
    unlessStopped(() -> finished = true);
    answered.complete(null);
    work.completeExceptionally(error); // after a stop, it is a late error in the report
    return !finished;
  }

  /** Closes the call from any thread, unless the handler has finished. */
  void cutShort(Status status) {
    lastWord.say(
        () -> {
          if (!finished) {
            cutShort = true;
            super.close(status, new Metadata());
          }
        });
  }

  /** Closes the call after an error that {@link #absorb} left, where gRPC is not there to. */
  void closeIfOpen(Status status) {
    lastWord.say(
        () -> {
          if (!closed) {
            super.close(status, new Metadata());
          }
        });
  }

  private void unlessStopped(Runnable operation) {
    if (!isStopped()) {
      lastWord.unlessSaid(operation);
    }
  }

  private boolean isStopped() {
    CurfewScope own = scope;
    return own != null && own.isStopped();
  }
}
