package dev.curfew.internal.thread;

import dev.curfew.Action;
import dev.curfew.Discardable;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeObserver;
import dev.curfew.internal.scope.Stop;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the user code that tidies up after a scope, and takes in what arrives too late. */
public final class Disposal {
  private Disposal() {}

  /** Runs an action as clean-up, and clear of any interrupt. What it throws goes to the report. */
  public static void run(Scope scope, Action<?> action) {
    Scope current = Frame.currentScope();
    Frame barrier = Frame.push(current, Frame.Kind.UNINTERRUPTED, null);
    Frame cleanUp = Frame.push(current, Frame.Kind.CLEAN_UP, null);
    try {
      action.run();
    } catch (Throwable e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      lateError(scope, e);
    } finally {
      cleanUp.pop();
      barrier.pop();
    }
  }

  /** Has the scope close a resource when it ends, or closes it now if that is past. */
  public static void own(Scope scope, AutoCloseable resource) {
    Runnable close = () -> run(scope, resource::close);
    if (!scope.withDetails(details -> details.own(close))) {
      close.run();
    }
  }

  /** Disposes of what the work produced after its stop. */
  public static void lateResult(Scope scope, @Nullable Object value, @Nullable Throwable error) {
    Stop stop = scope.stop();
    if (error == null) {
      discard(scope, value);
    } else if (stop == null || !stop.explains(error)) {
      lateError(scope, error);
    } else {
      Throwable behindTheStop = Failures.unwrap(error).getCause();
      if (behindTheStop != null) {
        lateError(scope, behindTheStop);
      }
    }
  }

  public static void lateError(Scope scope, Throwable error) {
    scope.changeDetails(details -> details.addLateError(error));
  }

  public static void discard(Scope scope, @Nullable Object value) {
    if (value == null) {
      return;
    }
    Consumer<Object> action = scope.settings().discard();
    if (action != null) {
      run(scope, () -> action.accept(value));
    } else if (value instanceof Discardable discardable) {
      run(scope, discardable::close);
    }
    ScopeObserver observer = scope.observerOfTrouble();
    if (observer != null) {
      observer.discarded(scope);
    }
  }
}
