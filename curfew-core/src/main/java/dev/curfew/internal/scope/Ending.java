package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Log;
import dev.curfew.internal.failure.Failures;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What happens between the last of a scope's work and its end: resources are closed, the permit
 * goes back, the observer is told. It runs outside the lock, on the thread that finished last.
 */
public final class Ending {
  private static final long POLL_NANOS = 20_000;

  private Ending() {}

  /** Closes a scope, then each ancestor that was waiting only for it. */
  public static void closeUpwards(@Nullable Scope scope) {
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
  public static void releaseAndAnswer(Scope scope, @Nullable Throwable failure, Runnable answer) {
    Scope next = releaseWork(scope, failure);
    if (next == null) {
      answer.run();
    } else if (next == scope && detailsOf(scope).resourcesClosed()) {
      closeUpwards(close(scope, answer));
    } else {
      OrderedSteps.run(scope.runtime(), List.of(answer, () -> closeUpwards(next)));
    }
  }

  /** Releases the work of a call, which is answered by returning. */
  public static void releaseCall(Scope scope, @Nullable Throwable failure) {
    closeUpwards(releaseWork(scope, failure));
  }

  /** Completes when the scope has ended. */
  public static CompletionStage<@Nullable Void> ended(Scope scope) {
    return scope.withDetails(ScopeDetails::end);
  }

  /** What follows a stop that came before the end. It does not block. */
  static void onStop(Scope scope) {
    ScopeDetails.Claim claim = detailsOf(scope).claim();
    if (claim != null && !scope.started()) {
      claim.leaveQueue();
    }
    ScopeObserver observer = scope.observerOfTrouble();
    if (observer != null) {
      scope.runtime().run(Lane.CALLBACK, () -> announceStop(scope, observer));
    }
  }

  private static @Nullable Scope releaseWork(Scope scope, @Nullable Throwable failure) {
    ScopeDetails details = scope.detailsWithoutLock();
    if (failure != null) {
      return scope.releaseAnswered(Failures.unwrap(failure), scope.runtime().now());
    }
    // A stale read only leaves a report without its times.
    return details == null
        ? scope.releaseWithoutClosing(null)
        : scope.releaseAnswered(null, details.isWatched() ? scope.runtime().now() : UNKNOWN);
  }

  /** Returns the ancestor that must be closed next, if any. The answer comes after the end. */
  private static @Nullable Scope close(Scope scope, @Nullable Runnable answer) {
    ScopeDetails details = detailsOf(scope);
    while (!details.resourcesClosed()) {
      long now = scope.runtime().now();
      List<Runnable> resources = scope.withDetails(same -> same.takeResources(now));
      for (int i = resources.size() - 1; i >= 0; i--) {
        resources.get(i).run();
      }
    }
    ScopeDetails.Claim claim = details.claim();
    if (claim != null) {
      claim.giveBack();
      details.forgetClaim();
    }
    ScopeObserver observer = details.hadTrouble() ? scope.observerOfTrouble() : scope.observer();
    if (observer != null && details.stoppedAt() != UNKNOWN && !announceStop(scope, observer)) {
      // Another thread may be in the observer still. It is usually done at once, but to wait for
      // long could be a deadlock: it may want a lock that this thread's caller holds.
      awaitAnnouncerBriefly(scope);
      Runnable rest = () -> closeUpwards(end(scope, observer, null));
      if (scope.withDetails(same -> same.leaveToAnnouncer(rest))) {
        runIfPresent(answer);
        return null;
      }
    }
    return end(scope, observer, answer);
  }

  /**
   * Tells the observer of the stop, unless another thread is first. Both a callback thread and the
   * thread that ends the scope call this, so that the end need not wait for a thread to be free.
   */
  private static boolean announceStop(Scope scope, ScopeObserver observer) {
    if (!scope.withDetails(ScopeDetails::claimStopAnnouncement)) {
      return false;
    }
    observer.stopped(scope);
    runIfPresent(scope.<@Nullable Runnable>withDetails(ScopeDetails::onStopAnnounced));
    return true;
  }

  private static void awaitAnnouncerBriefly(Scope scope) {
    long start = System.nanoTime();
    long patience = OrderedSteps.patience(scope.runtime());
    while (!scope.readDetails(ScopeDetails::stopAnnounced)
        && System.nanoTime() - start < patience) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private static @Nullable Scope end(
      Scope scope, @Nullable ScopeObserver observer, @Nullable Runnable answer) {
    ScopeDetails details = detailsOf(scope);
    if (details.loggedAsStraggler()) {
      Log.always(Level.INFO, () -> "A straggler has ended: " + Lineage.summary(scope));
    }
    if (observer != null) {
      observer.ended(scope, details);
    }
    Scope next = scope.end();
    runIfPresent(details.takeUnseenFailures());
    CompletableFuture<@Nullable Void> end = details.takeEnd();
    if (end != null && answer != null) {
      OrderedSteps.run(scope.runtime(), List.of(() -> end.complete(null), answer));
    } else if (end != null) {
      end.complete(null);
    } else {
      runIfPresent(answer);
    }
    return next;
  }

  private static ScopeDetails detailsOf(Scope scope) {
    return Objects.requireNonNull(scope.detailsWithoutLock());
  }

  private static void runIfPresent(@Nullable Runnable step) {
    if (step != null) {
      step.run();
    }
  }
}
