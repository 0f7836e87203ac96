package dev.curfew.http.internal;

import dev.curfew.CancelledException;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A call or a body that goes on after the method that began it has returned. It keeps its scope
 * from ending, and so under its deadline, until it lands.
 *
 * <p>It lands exactly once: by {@link #land()}, or by the scope's stop, which runs the adapter's
 * action. {@code land()} never waits for that action to do anything, so a client's I/O thread may
 * call it while it holds a lock that the client's cancel needs.
 */
public final class InFlight {
  /** Never interrupts, since a client's threads serve other calls and write to shared sockets. */
  public static final Curfew ASYNC_CALL = Curfew.inherit("http").withoutInterrupt();

  private final CurfewScope scope;
  private final Registration hold;
  private final AtomicBoolean landed = new AtomicBoolean();
  private volatile @Nullable Registration stopAction;

  private InFlight(CurfewScope scope, Registration hold) {
    this.scope = scope;
    this.hold = hold;
  }

  /** Holds this scope. {@link #onStop} must follow. */
  public static InFlight in(CurfewScope scope) {
    return new InFlight(scope, scope.hold());
  }

  /**
   * Opens a child of the current scope, named {@code http}, for an asynchronous call. So the call
   * is also stopped if the work that began it fails, and a thread that enters {@link #scope()} to
   * run a callback is never interrupted. {@link #onStop} must follow.
   */
  public static InFlight inChildScope() {
    Ongoing<@Nullable Void> call = new Ongoing<>(() -> {});
    return new InFlight(
        ASYNC_CALL.<@Nullable Void>callAsync(() -> call).scope(), () -> call.complete(null));
  }

  /** The scope whose stop applies. */
  public CurfewScope scope() {
    return scope;
  }

  /**
   * Sets what closes the call if the stop comes before {@link #land()}. If it has come already, the
   * action runs now. Call this once, before anything can call {@code land()}.
   *
   * @param action is given the {@link DeadlineExceededException} or {@link CancelledException}
   */
  public void onStop(Consumer<RuntimeException> action) {
    stopAction =
        scope.onStop(
            () -> {
              if (landed.compareAndSet(false, true)) {
                try (hold) {
                  action.accept(Objects.requireNonNull(stopOf(scope)));
                }
              }
            });
  }

  /** Lets go of the scope. Returns false if the stop or an earlier call came first. */
  public boolean land() {
    if (!landed.compareAndSet(false, true)) {
      return false;
    }
    Registration registered = stopAction;
    if (registered != null && !scope.isStopped()) {
      registered.close();
    }
    hold.close();
    return true;
  }

  /**
   * What to throw for an I/O error: if the scope has stopped, the stop {@linkplain #asIoError as an
   * I/O error}, and otherwise the error itself. The clients' own errors do not tell.
   */
  public IOException explain(IOException error) {
    RuntimeException stop = stopOf(scope);
    if (stop == null) {
      return error;
    }
    IOException explained = asIoError(stop);
    explained.addSuppressed(error);
    return explained;
  }

  /** A stop for a stream or callback that can only report I/O errors. The stop is its cause. */
  public static InterruptedIOException asIoError(RuntimeException stop) {
    InterruptedIOException error = new InterruptedIOException(stop.getMessage());
    error.initCause(stop);
    return error;
  }

  /** What {@link CurfewScope#checkpoint()} would throw, or null. */
  public static @Nullable RuntimeException stopOf(CurfewScope scope) {
    try {
      scope.checkpoint();
      return null;
    } catch (DeadlineExceededException | CancelledException stop) {
      return stop;
    }
  }
}
