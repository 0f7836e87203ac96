package dev.curfew;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the tail of a dependency's latency: if the work has not answered after a delay, starts it a
 * second time, takes the first success and stops the other. Hedge only what is safe to do twice.
 *
 * <p>Keep one instance for each dependency, since the cap on extra load counts its calls. It is
 * safe for any number of threads.
 */
public final class Hedge {
  private final long delay;
  private final Allowance allowance;

  private Hedge(long delay, double extraLoad) {
    this.delay = delay;
    this.allowance = new Allowance(extraLoad);
  }

  /**
   * Hedges after this delay, for which the dependency's p95 is a good choice. By default second
   * attempts add at most a tenth to the load.
   */
  public static Hedge after(Duration delay) {
    return new Hedge(Require.length(delay, "delay"), 0.1);
  }

  /**
   * A copy whose second attempts, beyond a burst of ten, are at most this fraction of its calls.
   */
  public Hedge withExtraLoad(double extraLoad) {
    return new Hedge(delay, extraLoad);
  }

  /**
   * Like {@link Curfew#fork}. Both attempts share the curfew's budget, and each takes a permit from
   * its bulkhead. A failure before the delay is the outcome: a hedge is not a retry.
   */
  public <T extends @Nullable Object> Task<T> fork(Curfew curfew, Callable<? extends T> work) {
    Require.present(curfew, "curfew");
    Require.present(work, "work");
    allowance.earn();
    return curfew.callAsync(() -> new Attempts<T>(curfew, work).start());
  }

  /** The answer of whichever attempts there turn out to be. */
  final class Attempts<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Curfew curfew;
    private final Callable<? extends T> work;

    /** Set by whichever comes first, the first attempt's answer or the delay. */
    private final AtomicBoolean chosen = new AtomicBoolean();

    Attempts(Curfew curfew, Callable<? extends T> work) {
      this.curfew = curfew;
      this.work = work;
    }

    Attempts<T> start() {
      Scope scope = Objects.requireNonNull(Frame.currentScope());
      long due = Nanos.plus(scope.runtime().now(), delay);
      Task<T> first = curfew.forAttempt(false).fork(work); // on the enclosing scope's permit
      Runnable hedge = new Attachment(first).runnable(() -> hedge(scope, first));
      Alarm alarm = Alarm.at(scope.wheel, due, hedge);
      Stages.<T>listen(
          first,
          (value, error) -> {
            alarm.unset();
            return chosen.compareAndSet(false, true) && relay(value, error);
          });
      return this;
    }

    private void hedge(Scope scope, Task<T> first) {
      if (chosen.compareAndSet(false, true)) {
        boolean second = scope.stop == null && !first.scope.committed && allowance.spend();
        if (second) {
          Task<T> either = Tasks.<T>any(List.of(first, curfew.forAttempt(true).<T>fork(work)));
          Stages.<T>listen(either, (value, error) -> relayUnlessRefused(value, error, first));
        } else {
          Stages.<T>listen(first, this::relay);
        }
      }
    }

    /** That there was no room for the second attempt says nothing of why the first failed. */
    private boolean relayUnlessRefused(T value, @Nullable Throwable error, Task<T> first) {
      if (error != null && Failures.unwrap(error) instanceof Refusal) {
        Stages.<T>listen(first, this::relay);
        return true;
      }
      return relay(value, error);
    }

    private boolean relay(T value, @Nullable Throwable error) {
      return error == null ? complete(value) : completeExceptionally(error);
    }

    /** A stop reaches the attempts as children. Staying open lets a late value be discarded. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      return false;
    }
  }
}
