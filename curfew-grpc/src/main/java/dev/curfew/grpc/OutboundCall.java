package dev.curfew.grpc;

import dev.curfew.Curfew;
import dev.curfew.Registration;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A client's call as the work of a scope. It holds the scope from its start until it is closed or
 * cancelled. It does not wait for {@code onClose} after a cancel, because a blocking stub delivers
 * that only while somebody reads.
 */
final class OutboundCall<Q, R> extends ForwardingClientCall<Q, R> {
  /** What a blocking stub waits in. A version that lacks it is interrupted as any other wait is. */
  private static final String STUBS_EXECUTOR = "io.grpc.stub.ClientCalls$ThreadlessExecutor";

  private final ClientCall<Q, R> call;
  private final @Nullable NestedCallContext nested;
  private final AdapterScope scope;
  private final Executor executor;

  /**
   * Whether the thread that sends the request then waits, and runs the callbacks, until the close.
   */
  private final boolean blocking;

  /** Null until the start. */
  private volatile @Nullable Operation operation;

  /** The scope had stopped before the start, so the real call was never started. */
  private volatile boolean unsent;

  private final Thread creator = Thread.currentThread();

  /** Only the creator touches it. An interceptor may use the call from other threads too. */
  private @Nullable Registration interruptsHeld;

  OutboundCall(
      AdapterScope scope, MethodDescriptor<Q, R> method, CallOptions options, Channel channel) {
    nested = NestedCallContext.of(scope.scope());
    CallOptions limited = Deadlines.shorten(options, scope);
    if (nested == null) {
      call = channel.newCall(method, limited);
    } else {
      Context previous = nested.context.attach();
      try {
        call = channel.newCall(method, Deadlines.shorten(limited, nested.deadline()));
      } finally {
        nested.context.detach(previous);
      }
    }
    this.scope = scope;
    this.executor = Objects.requireNonNullElse(options.getExecutor(), Runnable::run);
    this.blocking =
        method.getType() == MethodType.UNARY
            && executor.getClass().getName().equals(STUBS_EXECUTOR);
  }

  @Override
  protected ClientCall<Q, R> delegate() {
    return call;
  }

  @Override
  public void start(Listener<R> listener, Metadata headers) {
    Objects.requireNonNull(listener, "listener");
    if (operation != null || unsent) {
      throw new IllegalStateException("the call has already been started");
    }
    Callbacks callbacks = new Callbacks(listener);
    Status refusal = Statuses.of(scope.refusal());
    if (refusal != null) {
      refuse(callbacks, refusal);
      return;
    }
    Operation started = Operation.join(scope.scope());
    operation = started;
    try {
      if (nested == null) {
        call.start(callbacks, headers);
      } else {
        nested.listen();
        // Some channels make the real call only now, in whichever context is current.
        nested.context.run(() -> call.start(callbacks, headers));
      }
    } catch (Throwable e) {
      letGo();
      throw e;
    }
    // Not on the cancel thread: gRPC may run the listener and other interceptors inside a cancel.
    started.onStop(stop -> {}, stop -> cancelAndLetGo("its scope was stopped", null));
  }

  @Override
  public void request(int count) {
    if (!unsent) {
      super.request(count); // any thread may, and the close follows the messages already received
    }
  }

  @Override
  public void sendMessage(Q message) {
    unlessStopped(() -> super.sendMessage(message));
  }

  @Override
  public void setMessageCompression(boolean enabled) {
    unlessStopped(() -> super.setMessageCompression(enabled));
  }

  @Override
  public void halfClose() {
    unlessStopped(super::halfClose);
    if (blocking && Thread.currentThread() == creator) {
      // The stub would set the flag again after an interrupt, and so fail the caller's clean-up.
      interruptsHeld = AdapterScope.holdInterrupts();
    }
  }

  @Override
  public boolean isReady() {
    Operation started = operation;
    return !unsent && (started == null || started.stop() == null) && super.isReady();
  }

  @Override
  public void cancel(@Nullable String message, @Nullable Throwable cause) {
    releaseInterrupts();
    unlessStopped(() -> cancelAndLetGo(message, cause));
  }

  private void refuse(Callbacks callbacks, Status refusal) {
    unsent = true;
    call.cancel("its scope was stopped", null);
    executor.execute(() -> callbacks.onClose(refusal, new Metadata()));
  }

  /**
   * A call is not thread-safe, so the stop's cancel waits for a step, and later ones are dropped.
   */
  private void unlessStopped(Runnable step) {
    Operation started = operation;
    if (started == null ? !unsent : !started.signal(step) && started.stop() == null) {
      step.run(); // before the start or after the close, gRPC's own checks apply
    }
  }

  private void cancelAndLetGo(@Nullable String message, @Nullable Throwable cause) {
    try {
      super.cancel(message, cause);
    } finally {
      letGo();
    }
  }

  private void letGo() {
    if (nested != null) {
      nested.stopListening();
    }
    Operation started = operation;
    if (started != null) {
      started.succeed();
    }
  }

  private void releaseInterrupts() {
    if (Thread.currentThread() == creator && interruptsHeld != null) {
      interruptsHeld.close();
      interruptsHeld = null;
    }
  }

  /** Runs the listener with the scope current, so that a call made there keeps the deadline. */
  private final class Callbacks extends Listener<R> {
    private final Listener<R> listener;

    Callbacks(Listener<R> listener) {
      this.listener = listener;
    }

    @Override
    public void onHeaders(Metadata headers) {
      inScope(() -> listener.onHeaders(headers));
    }

    @Override
    public void onMessage(R message) {
      inScope(() -> listener.onMessage(message));
    }

    @Override
    public void onReady() {
      inScope(listener::onReady);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      releaseInterrupts();
      inScope(
          () -> {
            letGo();
            listener.onClose(explain(status), trailers);
          });
    }

    /**
     * Four things race to end a call at the deadline: the stop, its interrupt, gRPC's timer and the
     * server. Asking the scope gives one status whichever won, and stops it if its timer is late.
     */
    private Status explain(Status status) {
      boolean cutShort =
          status.getCode() == Status.Code.CANCELLED
              || status.getCode() == Status.Code.DEADLINE_EXCEEDED;
      return cutShort ? Objects.requireNonNullElse(Statuses.of(scope.stop()), status) : status;
    }

    private void inScope(Runnable callback) {
      try (Registration attached = nested == null ? null : nested.forCallback()) {
        if (Curfew.current() == scope.scope()) {
          callback.run(); // a blocking stub, on the work's own thread
        } else {
          scope.uninterrupted(
              () -> {
                callback.run();
                return true;
              });
        }
      }
    }
  }
}
