package dev.curfew;

import dev.curfew.internal.base.Require;

/**
 * Carries thread-local context, such as the MDC or the signed-in user, to wherever a scope's work
 * goes: forks, wrapped executors, the functions of a task's stages, and stop actions.
 *
 * <p>What a carrier throws is logged, and the work runs without that context.
 */
@FunctionalInterface
public interface ContextCarrier {
  /** Copies the calling thread's context. */
  Snapshot capture();

  /** A carrier for one thread-local, whose value must be safe to share between threads. */
  static <T> ContextCarrier of(ThreadLocal<T> local) {
    Require.present(local, "local");
    return () -> {
      T captured = local.get();
      return () -> {
        T previous = local.get();
        local.set(captured);
        return previous == null ? local::remove : () -> local.set(previous);
      };
    };
  }

  /** Captured context. It may be restored many times, on several threads at once. */
  @FunctionalInterface
  interface Snapshot {
    /** Sets the context on this thread. Closing the result puts back what was there before. */
    Registration restore();
  }
}
