package dev.curfew.http.internal;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A future that only its work completes. Cancelling it asks the work to stop, so the scope that
 * waits for it sees the real end.
 */
public final class Ongoing<T extends @Nullable Object> extends CompletableFuture<T> {
  private final Runnable stopWork;

  public Ongoing(Runnable stopWork) {
    this.stopWork = stopWork;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    stopWork.run();
    return false;
  }
}
