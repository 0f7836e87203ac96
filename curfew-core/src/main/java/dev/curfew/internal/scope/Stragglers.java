package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.Straggler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Announces and describes work that is still running one grace period after its stop. */
public final class Stragglers {
  private Stragglers() {}

  /** Oldest first, so that in a deep tree each finds its tags one step up. */
  public static List<Straggler> describe(List<Scope> scopes) {
    Map<Scope, Map<String, String>> known = new HashMap<>();
    List<Straggler> stragglers = new ArrayList<>(scopes.size());
    for (Scope scope : scopes.stream().sorted(Comparator.comparingLong(Scope::openedAt)).toList()) {
      Scope parent = scope.parent();
      if (parent != null) {
        known.put(parent, Lineage.inheritable(parent, known));
      }
      stragglers.add(
          describe(scope, Lineage.withLocalTags(scope, Lineage.inheritable(scope, known))));
    }
    return Collections.unmodifiableList(stragglers);
  }

  static void announce(Scope scope) {
    ScopeObserver observer = scope.observerOfTrouble();
    Supplier<String> message = () -> describe(scope, Lineage.tags(scope)).toString();
    // For work that began after the end, the observer has heard its last of this scope.
    if (observer != null && !scope.readDetails(ScopeDetails::isOver)) {
      Straggler straggler = describe(scope, Lineage.tags(scope));
      observer.straggling(straggler);
      message = straggler::toString;
    }
    if (scope.runtime().log().write(Level.WARNING, message, null)) {
      scope.changeDetails(ScopeDetails::onLoggedAsStraggler);
    }
  }

  private static Straggler describe(Scope scope, Map<String, String> tags) {
    Thread thread = scope.oldestThread();
    List<StackTraceElement> stack = thread == null ? List.of() : List.of(thread.getStackTrace());
    Stop stop = scope.stop();
    long noted = scope.readDetails(ScopeDetails::stoppedAt);
    long overrun =
        stop == null
            ? 0
            : scope.runtime().now() - (noted == UNKNOWN ? stop.timeIn(scope.runtime()) : noted);
    return new Straggler(
        scope.settings().name(), Lineage.path(scope), tags, Duration.ofNanos(overrun), stack);
  }
}
