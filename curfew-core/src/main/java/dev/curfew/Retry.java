package dev.curfew;

import dev.curfew.internal.base.ExtraLoadLimit;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.failure.Failures;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.PointOfNoReturn;
import dev.curfew.internal.thread.Wait;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tries work again inside the current scope's budget. Retry only what is safe to do twice: an
 * attempt that timed out may have taken effect.
 *
 * <p>Keep one instance for each dependency, since the cap on extra load counts its calls. It is
 * safe for any number of threads, and the {@code with…} methods return copies with a fresh count.
 */
public final class Retry {
  private static final int FAILURES_KEPT = 16;

  private final int maxAttempts;
  private final long firstPause;
  private final long longestPause;
  private final double jitter;
  private final Predicate<? super Exception> retryable;
  private final ExtraLoadLimit extraLoad;

  private Retry(
      int maxAttempts,
      long firstPause,
      long longestPause,
      double jitter,
      Predicate<? super Exception> retryable,
      double extraLoad) {
    this.maxAttempts = maxAttempts;
    this.firstPause = firstPause;
    this.longestPause = longestPause;
    this.jitter = jitter;
    this.retryable = retryable;
    this.extraLoad = new ExtraLoadLimit(extraLoad);
  }

  /**
   * At most this many attempts, the first included. By default the pause doubles from 50 ms to 1 s
   * with a jitter of one half, every exception but a rejection is retried, and retries add at most
   * a fifth to the load.
   */
  public static Retry of(int maxAttempts) {
    return new Retry(
        Require.atLeast(1, maxAttempts, "maxAttempts"),
        Duration.ofMillis(50).toNanos(),
        Duration.ofSeconds(1).toNanos(),
        0.5,
        error -> !(error instanceof RejectedExecutionException),
        0.2);
  }

  /** A copy whose pause starts at {@code first} and doubles up to {@code longest}. */
  public Retry withBackoff(Duration first, Duration longest) {
    long from = Require.length(first, "first");
    long to = Require.length(longest, "longest");
    Require.that(from <= to, "first is longer than longest; pass the shorter pause first");
    return new Retry(maxAttempts, from, to, jitter, retryable, extraLoad.fraction());
  }

  /** A copy that shortens each pause at random, by up to this fraction. */
  public Retry withJitter(double jitter) {
    Require.fraction(jitter, "jitter");
    return new Retry(
        maxAttempts, firstPause, longestPause, jitter, retryable, extraLoad.fraction());
  }

  /** A copy that retries only the exceptions that pass this test. */
  public Retry when(Predicate<? super Exception> retryable) {
    Require.present(retryable, "retryable");
    return new Retry(
        maxAttempts, firstPause, longestPause, jitter, retryable, extraLoad.fraction());
  }

  /** A copy whose retries, beyond a burst of ten, are at most this fraction of its calls. */
  public Retry withExtraLoad(double extraLoad) {
    return new Retry(maxAttempts, firstPause, longestPause, jitter, retryable, extraLoad);
  }

  /**
   * Runs work on this thread until it succeeds. For a limit on each attempt, call a curfew inside
   * the work. Never retried are a stop of the current scope, an interrupt, an {@link Error}, and
   * anything once the scope, or a call inside the work, is past its point of no return.
   *
   * <p>The last failure is thrown, with up to 16 before it as suppressed exceptions.
   *
   * @throws DeadlineExceededException at once if the next pause would reach the deadline, with the
   *     last failure as its cause
   */
  public <T extends @Nullable Object, X extends Exception> T call(Work<T, X> work) throws X {
    Require.present(work, "work");
    Scope scope = Frame.currentScope();
    long passes = PointOfNoReturn.passesOnThisThread();
    extraLoad.earn();
    ArrayDeque<Exception> earlier = null;
    try {
      long pause = firstPause;
      for (int attempt = 1; ; attempt++) {
        if (scope != null && scope.poll() != null) {
          CleanUp.throwIfRefused(scope);
        }
        try {
          return work.run();
        } catch (Exception failure) {
          boolean last = attempt == maxAttempts || PointOfNoReturn.passesOnThisThread() != passes;
          long retryAt = timeOfRetry(scope, failure, last, pause);
          earlier = earlier == null ? new ArrayDeque<>() : earlier;
          if (earlier.size() == FAILURES_KEPT) {
            earlier.removeFirst();
          }
          earlier.add(failure);
          if (pause > 0) {
            Wait.until(scope, () -> false, runtimeOf(scope), retryAt);
          }
          pause = Math.min(longestPause, Nanos.plus(pause, pause));
        }
      }
    } catch (Throwable error) {
      Throwable thrown = Errors.keepInterrupt(scope, error);
      if (earlier != null) {
        if (thrown instanceof DeadlineExceededException timeout) {
          thrown = Failures.escaped(timeout);
        }
        if (Failures.hasRoom(thrown)) {
          for (Exception failure : earlier) {
            Failures.attach(thrown, failure);
          }
        }
      }
      throw Failures.<X>asDeclared(thrown);
    }
  }

  /** Throws what the caller should get if there is to be no retry. */
  private long timeOfRetry(@Nullable Scope scope, Exception failure, boolean last, long pause)
      throws Exception {
    Stop stop = scope == null ? null : scope.poll();
    if (scope != null && stop != null && CleanUp.sparedFor(scope) == 0) {
      throw Errors.stopped(scope, stop, failure);
    }
    if (last
        || failure instanceof InterruptedException
        || Thread.currentThread().isInterrupted()
        || (scope != null && scope.isPastPointOfNoReturn())
        || !retryable.test(failure)) {
      throw failure;
    }
    long now = runtimeOf(scope).now();
    long shortening = (long) (pause * jitter * ThreadLocalRandom.current().nextDouble());
    long time = Nanos.plus(now, pause - shortening);
    if (scope != null && stop == null && time >= scope.deadline()) {
      throw Stop.gaveUp(scope).toTimeout(scope, true, failure);
    }
    if (!extraLoad.spend()) {
      throw failure;
    }
    return time;
  }

  private static ScopeRuntime runtimeOf(@Nullable Scope scope) {
    return scope == null ? CurfewRuntime.globalScopes() : scope.runtime();
  }
}
