package dev.curfew.grpc;

import dev.curfew.CurfewScope;
import io.grpc.Context;
import io.grpc.Deadline;
import org.jspecify.annotations.Nullable;

/**
 * The gRPC context of a call that a handler makes. gRPC would end that call with the handler's own,
 * even past the point of no return or when it is detached. So the call gets a context of its own,
 * and its scope decides. A cancel that no scope stands for is passed on: that of a context which
 * the handler made itself, and the end of a handler that has answered.
 */
final class Tether implements Context.CancellationListener {
  private final Handling<?, ?> handler;
  private final CurfewScope scope;
  private final Context original = Context.current();
  final Context.CancellableContext context = original.fork().withCancellation();

  private Tether(Handling<?, ?> handler, CurfewScope scope) {
    this.handler = handler;
    this.scope = scope;
  }

  /**
   * Null off a handler's thread. There a scope with no parent may be one that gRPC's context alone
   * ties to the handler.
   */
  static @Nullable Tether of(CurfewScope scope) {
    Handling<?, ?> handler = Handling.onThisThread();
    return handler == null || scope.runtime().isObserveOnly() ? null : new Tether(handler, scope);
  }

  /** The deadline of a context that the handler made itself, if that is earlier than its own. */
  @Nullable Deadline deadline() {
    Deadline deadline = original.getDeadline();
    return deadline == handler.context.getDeadline() ? null : deadline;
  }

  void tie() {
    original.addListener(this, Runnable::run);
  }

  void untie() {
    original.removeListener(this);
  }

  @Override
  public void cancelled(Context ignored) {
    if (!handler.context.isCancelled() || handler.hasAnsweredAround(scope)) {
      context.cancel(original.cancellationCause());
    }
  }
}
