package dev.curfew.grpc;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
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
  private final ClientCall<Q, R> call;
  private final @Nullable Tether tether;
  private final CurfewScope scope;
  private final Executor executor;
  private final LastWord lastWord = new LastWord();

  // Set by start() before the call can close or be stopped.
  private volatile @Nullable Registration hold;
  private volatile @Nullable Registration onStop;

  /** The scope had stopped before the start, so the real call was never started. */
  private volatile boolean unsent;

  OutboundCall(
      CurfewScope scope, MethodDescriptor<Q, R> method, CallOptions options, Channel channel) {
    tether = Tether.of(scope);
    CallOptions limited = Deadlines.shorten(options, scope);
    if (tether == null) {
      call = channel.newCall(method, limited);
    } else {
      Context previous = tether.context.attach();
      try {
        call = channel.newCall(method, Deadlines.shorten(limited, tether.deadline()));
      } finally {
        tether.context.detach(previous);
      }
    }
    this.scope = scope;
    this.executor = Objects.requireNonNullElse(options.getExecutor(), Runnable::run);
  }

  @Override
  protected ClientCall<Q, R> delegate() {
    return call;
  }

  @Override
  public void start(Listener<R> listener, Metadata headers) {
    Objects.requireNonNull(listener, "listener");
    if (hold != null) {
      throw new IllegalStateException("the call has already been started");
    }
    hold = scope.hold();
    Status stop = Statuses.ofStop(scope);
    if (stop != null) {
      unsent = true;
      lastWord.say(this::cancelForStop);
      executor.execute(() -> new Callbacks(listener).onClose(stop, new Metadata()));
      return;
    }
    lastWord.unlessSaid(
        () -> {
          try {
            onStop = scope.onStop(() -> lastWord.say(this::cancelForStop));
            if (tether == null) {
              call.start(new Callbacks(listener), headers);
            } else {
              tether.tie();
              // Some channels make the real call only now, in whichever context is current.
              tether.context.run(() -> call.start(new Callbacks(listener), headers));
            }
          } catch (Throwable e) {
            letGo();
            throw e;
          }
        });
  }

  @Override
  public void request(int count) {
    if (!unsent) {
      super.request(count); // any thread may, and the close follows the messages already received
    }
  }

  @Override
  public void sendMessage(Q message) {
    lastWord.unlessSaid(() -> super.sendMessage(message));
  }

  @Override
  public void setMessageCompression(boolean enabled) {
    lastWord.unlessSaid(() -> super.setMessageCompression(enabled));
  }

  @Override
  public void halfClose() {
    lastWord.unlessSaid(super::halfClose);
  }

  @Override
  public boolean isReady() {
    return !scope.isStopped() && super.isReady();
  }

  @Override
  public void cancel(@Nullable String message, @Nullable Throwable cause) {
    lastWord.unlessSaid(() -> cancelAndLetGo(message, cause));
  }

  private void cancelForStop() {
    cancelAndLetGo("its scope was stopped", null);
  }

  private void cancelAndLetGo(@Nullable String message, @Nullable Throwable cause) {
    try {
      super.cancel(message, cause);
    } finally {
      letGo();
    }
  }

  private void letGo() {
    if (tether != null) {
      tether.untie();
    }
    Registration action = onStop;
    // After a stop there is nothing to withdraw, and a transport thread should not wait for it.
    if (action != null && !scope.isStopped()) {
      action.close();
    }
    Registration held = hold;
    if (held != null) {
      held.close();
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
      return cutShort ? Objects.requireNonNullElse(Statuses.ofStop(scope), status) : status;
    }

    private void inScope(Runnable callback) {
      try (Registration attached = tether == null ? null : tether.forCallback()) {
        if (Curfew.current() == scope) {
          callback.run(); // a blocking stub, on the work's own thread
          return;
        }
        try (Registration entered = scope.enter()) {
          Shield.run(callback);
        }
      }
    }
  }
}
