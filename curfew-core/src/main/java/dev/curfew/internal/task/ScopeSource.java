package dev.curfew.internal.task;

import dev.curfew.internal.bulkhead.PermitQueue;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.ScopeSettings;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Opener;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a curfew knows of how to open a scope.
 *
 * @param runtime the curfew's own, if it names one
 * @param global gives the runtime for a scope that neither names one nor has a parent
 */
public record ScopeSource(
    ScopeSettings settings,
    @Nullable PermitQueue queue,
    @Nullable ScopeRuntime runtime,
    Supplier<ScopeRuntime> global) {

  public Scope newScope(@Nullable Scope enclosing, Style style) {
    ScopeRuntime chosen = runtimeUnder(enclosing);
    return CleanUp.newScope(settings, enclosing, style, chosen, chosen.now());
  }

  /**
   * For an adapter's asynchronous work. A stop from above waits while this thread is in clean-up.
   *
   * @param waited how much of the budget has gone already
   */
  public Scope newScopeWithoutThread(@Nullable Scope enclosing, long waited) {
    ScopeRuntime chosen = runtimeUnder(enclosing);
    long began = Math.max(0, chosen.now() - waited);
    Scope scope = CleanUp.newScope(settings, enclosing, Style.TASK, chosen, began);
    Scope parent = scope.parent();
    // Under a parent that had stopped, the thread has just been judged.
    if (parent != null && !scope.isIndependent()) {
      Stop earlier = parent.stop();
      if (earlier == null || CleanUp.sparedFor(parent) > 0) {
        Opener opener = Opener.thisThread();
        scope.gateStopsWith(stop -> opener.afterCleanUp(stop, chosen, () -> scope.stop(stop)));
      }
    }
    return scope;
  }

  ScopeRuntime runtimeUnder(@Nullable Scope enclosing) {
    if (runtime != null) {
      return runtime;
    }
    return enclosing != null ? enclosing.runtime() : global.get();
  }
}
