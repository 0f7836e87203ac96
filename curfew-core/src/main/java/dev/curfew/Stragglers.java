package dev.curfew;

import static java.util.Comparator.comparingLong;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Notices and describes work that is still running one grace period after its stop. */
final class Stragglers {
  private Stragglers() {}

  static void onGraceOverLocked(Scope scope) {
    if (markLocked(scope)) {
      scope.deliverBeforeEndLocked(() -> announce(scope));
    }
  }

  /** Resources that are closed after the grace period, behind a straggler, get one of their own. */
  static void onClosingLocked(Scope scope) {
    Ledger ledger = scope.ledgerLocked();
    if (scope.stop != null
        && scope.due == Nanos.NEVER
        && ledger.resources != null
        && !ledger.straggler) {
      scope.wheel.arm(scope, Nanos.plus(scope.runtime().now(), scope.runtime().grace));
    }
  }

  /** Reports work that is left at shutdown, unless it has been reported already. */
  static void onShutdown(Scope scope) {
    boolean first =
        scope.locked(
            () -> {
              boolean marked = markLocked(scope);
              if (marked) {
                scope.retainLocked();
              }
              return marked;
            });
    if (first) {
      announce(scope);
      scope.release();
    }
  }

  /** Work that never started is not listed, nor a scope that only waits for its children. */
  private static boolean markLocked(Scope scope) {
    Ledger ledger = scope.ledgerLocked();
    if (ledger.straggler
        || !scope.started()
        || scope.curfew.join
        || (ledger.resourcesClosed && !scope.isBusyLocked())) {
      return false;
    }
    ledger.straggler = scope.hasOwnWorkLocked();
    return ledger.straggler;
  }

  private static void announce(Scope scope) {
    CurfewListener listener = Listeners.forStops(scope);
    Supplier<String> message = () -> describe(scope).toString();
    // For work that began after the end, the listener has heard its last of this scope.
    if (listener != null
        && !scope.locked(() -> scope.hasEndedLocked() || scope.ledgerLocked().resourcesClosed)) {
      Straggler straggler = describe(scope);
      listener.straggling(straggler);
      message = straggler::toString;
    }
    boolean logged = scope.runtime().log.write(Level.WARNING, message, null);
    scope.update(() -> scope.ledgerLocked().loggedAsStraggler = logged);
  }

  /** Oldest first, so that in a deep tree each finds its tags one step up. */
  static List<Straggler> describe(List<Scope> scopes) {
    Map<Scope, Map<String, String>> known = new HashMap<>();
    List<Straggler> stragglers = new ArrayList<>(scopes.size());
    for (Scope scope : scopes.stream().sorted(comparingLong(next -> next.openedAt)).toList()) {
      if (scope.parent != null) {
        known.put(scope.parent, Lineage.tags(scope.parent, known));
      }
      stragglers.add(describe(scope, Lineage.tags(scope, known)));
    }
    return Collections.unmodifiableList(stragglers);
  }

  private static Straggler describe(Scope scope) {
    return describe(scope, Lineage.tags(scope));
  }

  private static Straggler describe(Scope scope, Map<String, String> tags) {
    Report report = new Report(scope);
    Thread thread = scope.locked(() -> threadLocked(scope));
    List<StackTraceElement> stack = thread == null ? List.of() : List.of(thread.getStackTrace());
    Stop stop = scope.stop;
    Duration overrun =
        stop == null || report.stoppedAfter().isPresent()
            ? report.overrun()
            : Duration.ofNanos(scope.runtime().now() - stop.timeIn(scope.runtime()));
    return new Straggler(report.name(), report.path(), tags, overrun, stack);
  }

  /** The thread that has worked for the scope longest, else one that is tidying up after it. */
  private static @Nullable Thread threadLocked(Scope scope) {
    Thread worker = null;
    Thread helper = scope.ledger == null ? null : scope.ledger.closer;
    for (Member member = scope.firstMember; member != null; member = member.nextMember) {
      if (member instanceof Frame frame) {
        worker = frame.thread;
      } else if (member instanceof StopAction action && action.runner != null) {
        helper = action.runner;
      }
    }
    return worker != null ? worker : helper;
  }
}
