package dev.curfew;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What happens between the last of a scope's work and its end: resources are closed, the permit
 * goes back, the listener is told. It runs outside the lock, on the thread that finished last.
 */
final class Ending {
  private Ending() {}

  /** Closes a scope, then each ancestor that was waiting only for it. */
  static void closeUpwards(@Nullable Scope scope) {
    Scope next = scope;
    while (next != null) {
      next = close(next, null);
    }
  }

  /**
   * Releases a task's work and answers it. The end comes first if it is only bookkeeping, so that
   * the caller finds the permit back. Closing a resource can block, so the answer does not wait for
   * that; nor does the closing wait long for the answer's callbacks.
   */
  static void releaseAndAnswer(Scope scope, @Nullable Throwable failure, Runnable answer) {
    Scope next = releaseWork(scope, failure);
    if (next == null) {
      answer.run();
    } else if (next == scope && Objects.requireNonNull(scope.ledger).resourcesClosed) {
      closeUpwards(close(scope, answer));
    } else {
      Steps.run(scope, List.of(answer, () -> closeUpwards(next)));
    }
  }

  /** Releases the work of a call, which is answered by returning. */
  static void releaseCall(Scope scope, @Nullable Throwable failure) {
    closeUpwards(releaseWork(scope, failure));
  }

  /** Notes the answer for the report, and with the same reading of the clock the end, if it can. */
  private static @Nullable Scope releaseWork(Scope scope, @Nullable Throwable failure) {
    if (failure == null && scope.ledger == null) {
      return scope.releaseWithoutClosing(null);
    }
    Throwable cause = failure == null ? null : Failures.unwrap(failure);
    long now = failure != null || isWatched(scope) ? scope.runtime().now() : Ledger.UNKNOWN;
    return scope.<@Nullable Scope>locked(
        () -> {
          Ledger ledger = scope.ledgerLocked();
          ledger.answeredAt = now;
          ledger.failure = cause;
          Scope next = scope.releaseLocked();
          if (next == scope && ledger.resources == null) {
            ledger.onResourcesClosed(now);
          }
          return next;
        });
  }

  /** Whether anyone is waiting for a report. A stale read only leaves it without its times. */
  private static boolean isWatched(Scope scope) {
    Ledger ledger = scope.ledger;
    return ledger != null
        && (ledger.listener != null || ledger.ended != null || ledger.hadTrouble());
  }

  /** Has the scope close a resource when it ends, or closes it now if that is past. */
  static void own(Scope scope, AutoCloseable resource) {
    boolean kept =
        scope.locked(
            () -> {
              Ledger ledger = scope.ledgerLocked();
              if (scope.hasEndedLocked() || ledger.resourcesClosed) {
                return false;
              }
              if (ledger.resources == null) {
                ledger.resources = new ArrayList<>(2);
              }
              return ledger.resources.add(resource);
            });
    if (!kept) {
      Cleanup.run(scope, resource::close);
    }
  }

  static CompletionStage<Report> ended(Scope scope) {
    CompletableFuture<Report> future =
        scope.locked(
            () -> {
              if (scope.hasEndedLocked()) {
                return CompletableFuture.completedFuture(new Report(scope));
              }
              Ledger ledger = scope.ledgerLocked();
              if (ledger.ended == null) {
                ledger.ended = new CompletableFuture<>();
              }
              return ledger.ended;
            });
    return future.minimalCompletionStage();
  }

  /** Returns the ancestor that must be closed next, if any. The answer comes after the end. */
  private static @Nullable Scope close(Scope scope, @Nullable Runnable answer) {
    Ledger ledger = Objects.requireNonNull(scope.ledger);
    while (!ledger.resourcesClosed) {
      closeResources(scope, ledger);
    }
    if (ledger.permit != null) {
      ledger.permit.giveBack();
      ledger.permit = null; // it leads to the task, and so to its value
    }
    announce(scope, ledger);
    Scope next = scope.<@Nullable Scope>locked(scope::endLocked);

    // Now that the scope has ended, nobody else touches these two.
    UnseenFailures unseen = ledger.unseenFailures;
    CompletableFuture<Report> ended = ledger.ended;
    ledger.unseenFailures = null;
    ledger.ended = null;
    if (unseen != null) {
      unseen.log();
    }
    if (ended != null && answer != null) {
      Steps.run(scope, List.of(() -> ended.complete(new Report(scope)), answer));
    } else if (ended != null) {
      ended.complete(new Report(scope));
    } else if (answer != null) {
      answer.run();
    }
    return next;
  }

  /** Closes what the scope owns, in reverse order, or notes the time if nothing is left. */
  private static void closeResources(Scope scope, Ledger ledger) {
    long now = scope.runtime().now();
    List<AutoCloseable> resources =
        scope.locked(
            () -> {
              List<AutoCloseable> taken = ledger.resources;
              if (taken == null) {
                ledger.onResourcesClosed(now);
                return List.of();
              }
              ledger.resources = null;
              ledger.closer = Thread.currentThread();
              return taken;
            });
    for (int i = resources.size() - 1; i >= 0; i--) {
      Cleanup.run(scope, resources.get(i)::close);
    }
  }

  private static void announce(Scope scope, Ledger ledger) {
    if (ledger.loggedAsStraggler) {
      Log.always(Level.INFO, () -> "A straggler has ended: " + new Report(scope));
    }
    CurfewListener listener = ledger.hadTrouble() ? Listeners.forStops(scope) : ledger.listener;
    if (listener != null) {
      if (ledger.stoppedAt != Ledger.UNKNOWN) {
        ledger.announceStop(listener);
      }
      listener.ended(new Report(scope, ledger));
    }
  }
}
