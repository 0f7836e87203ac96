package dev.curfew.grpc;

import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import io.grpc.Context;
import io.grpc.Context.CancellationListener;
import io.grpc.Deadline;
import org.jspecify.annotations.Nullable;

/**
 * The gRPC context of a call that a handler makes. gRPC would end that call with the handler's own,
 * even past the point of no return or when it is detached. So the call gets a context of its own,
 * and its scope decides. A cancel that no scope stands for is passed on: that of a context which
 * the handler made itself, and the end of a handler that has answered.
 */
final class Tether {
  private static final ThreadLocal<@Nullable Handling<?, ?>> HANDLER = new ThreadLocal<>();

  private final Handling<?, ?> handler;
  private final CurfewScope scope;
  private final Context original = Context.current();
  final Context.CancellableContext context = original.fork().withCancellation();
  private final CancellationListener relay = cancelled -> passOn();
  private final CancellationListener probe = cancelled -> noteIfForked();

  /** The original context has outlived the handler's, so it is a fork of it. */
  private volatile boolean forked;

  private Tether(Handling<?, ?> handler, CurfewScope scope) {
    this.handler = handler;
    this.scope = scope;
  }

  /** Attaches a context, and makes this thread a handler's until the result is closed. */
  static Registration workFor(Handling<?, ?> handler, Context context) {
    Handling<?, ?> outer = HANDLER.get();
    Context previous = context.attach();
    HANDLER.set(handler);
    return () -> {
      HANDLER.set(outer);
      context.detach(previous);
    };
  }

  /**
   * Null off a handler's thread. There a scope with no parent may be one that gRPC's context alone
   * ties to the handler.
   */
  static @Nullable Tether of(CurfewScope scope) {
    Handling<?, ?> handler = HANDLER.get();
    return handler == null || scope.runtime().isObserveOnly() ? null : new Tether(handler, scope);
  }

  /** The deadline of a context that the handler made itself, if that is earlier than its own. */
  @Nullable Deadline deadline() {
    Deadline deadline = original.getDeadline();
    return deadline == handler.context.getDeadline() ? null : deadline;
  }

  /** The call's callbacks get the context that gRPC would give them, and their calls a tether. */
  Registration forCallback() {
    return workFor(handler, original);
  }

  void tie() {
    handler.context.addListener(probe, Runnable::run);
    original.addListener(relay, Runnable::run);
  }

  void untie() {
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
      handler.afterAnswerAround(scope, cancel);
    }
  }
}
