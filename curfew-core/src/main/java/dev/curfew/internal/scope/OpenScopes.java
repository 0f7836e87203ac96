package dev.curfew.internal.scope;

import dev.curfew.internal.timer.Alarm;
import dev.curfew.internal.timer.Wheel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Finds a runtime's open scopes. Each is in a wheel, or has an ancestor that is. */
public final class OpenScopes {
  private OpenScopes() {}

  public static List<Scope> stragglers(ScopeRuntime runtime) {
    return inWheels(runtime, true).stream()
        .filter(scope -> scope.readDetails(ScopeDetails::straggler))
        .toList();
  }

  /** The scopes that wait for more than their children. */
  public static List<Scope> working(ScopeRuntime runtime) {
    List<Scope> working = new ArrayList<>();
    ArrayDeque<Scope> toVisit = new ArrayDeque<>(roots(runtime));
    for (Scope scope = toVisit.poll(); scope != null; scope = toVisit.poll()) {
      if (scope.runtime() == runtime) {
        scope.survey(working, toVisit);
      }
    }
    return working;
  }

  /** The open scopes with no parent in this runtime. */
  static List<Scope> roots(ScopeRuntime runtime) {
    List<Scope> roots = inWheels(runtime, false);
    roots.removeIf(scope -> scope.parent() != null && scope.parent().runtime() == runtime);
    return roots;
  }

  private static List<Scope> inWheels(ScopeRuntime runtime, boolean shelfOnly) {
    List<Scope> found = new ArrayList<>();
    Consumer<Alarm> collect =
        alarm -> {
          if (alarm instanceof Scope scope) {
            found.add(scope);
          }
        };
    for (Wheel wheel : runtime.timer().wheels()) {
      wheel.stripe().update(() -> wheel.forEach(shelfOnly, collect));
    }
    return found;
  }
}
