package dev.curfew.grpc;

import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import io.grpc.Context;
import io.grpc.Context.CancellationListener;
import io.grpc.Deadline;
import org.jspecify.annotations.Nullable;

/**
 * The gRPC context of a call that a handler makes to another service.
 *
 * <p>gRPC cancels such a call with the handler's context, even in a {@code finally} block, past the
 * point of no return or under {@code detached()}. So the call gets a context of its own, and its
 * scope decides when it stops. Two cancels are still passed on, since no scope knows of them:
 *
 * <ul>
 *   <li>the handler made a context itself, as with {@code withCancellation()}, and cancels it;
 *   <li>the handler has answered, and a call that it made in its scope is still open.
 * </ul>
 */
final class NestedCallContext {
  private static final ThreadLocal<@Nullable HandlerRunner<?, ?>> HANDLER = new ThreadLocal<>();

  private final HandlerRunner<?, ?> handler;
  private final CurfewScope scope;
  private final Context original = Context.current();
  final Context.CancellableContext context = original.fork().withCancellation();
  private final CancellationListener relay = cancelled -> passOn();
  private final CancellationListener probe = cancelled -> noteIfForked();

  /** The original context has outlived the handler's, so it is a fork of it. */
  private volatile boolean forked;

  private NestedCallContext(HandlerRunner<?, ?> handler, CurfewScope scope) {
    this.handler = handler;
    this.scope = scope;
  }

  /** Attaches a context, and makes this thread a handler's until the result is closed. */
  static Registration workFor(HandlerRunner<?, ?> handler, Context context) {
    HandlerRunner<?, ?> outer = HANDLER.get();
    Context previous = context.attach();
    HANDLER.set(handler);
    return () -> {
      HANDLER.set(outer);
      context.detach(previous);
    };
  }

  /**
   * Null unless this thread is running a handler. On another thread, the scope may be unrelated to
   * the handler's, and gRPC's context is then the only thing that ends the call with it.
   */
  static @Nullable NestedCallContext of(CurfewScope scope) {
    HandlerRunner<?, ?> handler = HANDLER.get();
    return handler == null || scope.runtime().isObserveOnly()
        ? null
        : new NestedCallContext(handler, scope);
  }

  /** The deadline of a context that the handler made itself, if that is earlier than its own. */
  @Nullable Deadline deadline() {
    Deadline deadline = original.getDeadline();
    return deadline == handler.context.getDeadline() ? null : deadline;
  }

  /**
   * The call's callbacks get the context that gRPC would give them, and calls made in them count as
   * the handler's too.
   */
  Registration forCallback() {
    return workFor(handler, original);
  }

  void listen() {
    handler.context.addListener(probe, Runnable::run);
    original.addListener(relay, Runnable::run);
  }

  void stopListening() {
    handler.context.removeListener(probe);
    original.removeListener(relay);
  }

  private void noteIfForked() {
    forked = !original.isCancelled();
  }

  private void passOn() {
    Runnable cancel = () -> context.cancel(original.cancellationCause());
    if (forked || !handler.context.isCancelled()) {
      cancel.run();
    } else {
      handler.whenFinishedAround(scope, cancel);
    }
  }
}
