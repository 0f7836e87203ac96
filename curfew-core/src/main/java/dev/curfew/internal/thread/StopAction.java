package dev.curfew.internal.thread;

import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.Registration;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Ending;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.StopTarget;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An action registered with {@code onStop}. */
public final class StopAction extends StopTarget implements Registration {
  private final Scope scope;
  private final Runnable action;
  private final @Nullable Snapshot context;

  /** Set under the scope's lock by the stop. From then on the action is certain to run. */
  private volatile @Nullable CompletableFuture<@Nullable Void> finished;

  private volatile @Nullable Thread runner;

  private StopAction(Scope scope, Runnable action) {
    this.scope = scope;
    this.action = action;
    this.context = scope.runtime().captureContext();
  }

  public static Registration register(Scope scope, Runnable action) {
    StopAction registration = new StopAction(scope, action);
    if (!scope.watch(registration)) {
      scope.releaseAfter(registration::perform);
    }
    return registration;
  }

  @Override
  protected void onStop(Handover handover) {
    CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    finished = done;
    handover.retain();
    handover.run(Lane.CALLBACK, () -> run(done));
  }

  @Override
  protected @Nullable Thread thread() {
    return runner;
  }

  private void run(CompletableFuture<@Nullable Void> done) {
    runner = Thread.currentThread();
    try (Registration ignored = Carriers.restore(context)) {
      perform();
    } finally {
      runner = null;
      // Let go first, so that whoever waits in close() can be the one that ends the scope.
      Scope toClose = scope.releaseWithoutClosing(this);
      done.complete(null);
      Ending.closeUpwards(toClose);
    }
  }

  private void perform() {
    Disposal.run(scope, action::run);
  }

  @Override
  public void close() {
    CompletableFuture<@Nullable Void> done = scope.unwatch(this) ? null : finished;
    if (done != null && runner != Thread.currentThread()) {
      ScopeEntry.<@Nullable Void, RuntimeException>uninterrupted(Frame.currentScope(), done::join);
    }
  }
}
