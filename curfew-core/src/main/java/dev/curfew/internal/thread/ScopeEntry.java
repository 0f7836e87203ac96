package dev.curfew.internal.thread;

import dev.curfew.Registration;
import dev.curfew.Work;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeObserver;
import dev.curfew.internal.scope.StopTarget;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The ways for a thread to work for a scope that it did not open. A null scope is no scope. A
 * parameter named {@code code} is any object of the application's, by which its classes are found.
 */
public final class ScopeEntry implements Registration {
  private final Frame frame;
  private final Registration observed;

  private ScopeEntry(Frame frame, Registration observed) {
    this.frame = frame;
    this.observed = observed;
  }

  public static Registration enter(@Nullable Scope scope) {
    return new ScopeEntry(join(scope, Frame.Kind.WORK, null), observe(scope));
  }

  /** Makes this thread's work clean-up until the result is closed, with a bound of its own. */
  public static Registration spare(long bound) {
    Frame frame = Frame.push(Frame.currentScope(), Frame.Kind.CLEAN_UP, null);
    synchronized (frame.stack()) {
      frame.progress().ownBound = bound;
    }
    return new ScopeEntry(frame, Carriers.NOTHING);
  }

  public static Registration holdInterrupts() {
    return new ScopeEntry(
        Frame.push(Frame.currentScope(), Frame.Kind.UNINTERRUPTED, null), Carriers.NOTHING);
  }

  /** Runs work for a scope. Closing what the work is given leaves the scope before it returns. */
  public static <T extends @Nullable Object, X extends Exception> T work(
      @Nullable Scope scope, Object code, Function<Registration, Work<T, X>> work) throws X {
    return work(scope, Frame.Kind.WORK, code, work);
  }

  /** Whether this thread is doing the work of this scope, or with null of none. */
  public static boolean isWorkingFor(@Nullable Scope scope) {
    Frame top = Frame.top();
    return top == null ? scope == null : top.scope() == scope && top.isWork();
  }

  /** Runs a callback for a scope, on a thread that may be working for another. */
  public static <T extends @Nullable Object, X extends Exception> T callback(
      @Nullable Scope scope, Object code, Work<T, X> work) throws X {
    Frame frame = Frame.push(scope, Frame.Kind.CALLBACK, code);
    if (scope != null) {
      scope.retain(frame);
    }
    try {
      return frame.run(work);
    } catch (InterruptedException e) {
      throw unchecked(frame, e);
    } finally {
      frame.exit();
    }
  }

  /** Makes a scope current, and holds back every interrupt. It does not keep the scope open. */
  public static <T extends @Nullable Object, X extends Exception> T uninterrupted(
      @Nullable Scope scope, Work<T, X> work) throws X {
    Frame frame = Frame.push(scope, Frame.Kind.UNINTERRUPTED, work);
    try {
      return frame.run(work);
    } catch (InterruptedException e) {
      throw unchecked(frame, e);
    } finally {
      frame.pop();
    }
  }

  public static <T extends @Nullable Object, X extends Exception> T asCleanUp(Work<T, X> work)
      throws X {
    return as(Frame.Kind.CLEAN_UP, work);
  }

  /** Runs a close that is not interrupted, and whose resource a stop cancels without waiting. */
  public static <T extends @Nullable Object, X extends Exception> T closingUnread(Work<T, X> close)
      throws X {
    return as(Frame.Kind.CLOSING_UNREAD, close);
  }

  private static <T extends @Nullable Object, X extends Exception> T as(
      Frame.Kind kind, Work<T, X> work) throws X {
    Frame frame = Frame.push(Frame.currentScope(), kind, null);
    try {
      return work.run();
    } catch (InterruptedException e) {
      throw unchecked(frame, e);
    } finally {
      frame.pop();
    }
  }

  /** Tells the scope's observer that this thread works for it, until the result is closed. */
  public static Registration observe(@Nullable Scope scope) {
    ScopeObserver observer = scope == null ? null : scope.observer();
    return observer == null || scope == null ? Carriers.NOTHING : observer.entered(scope);
  }

  public static <T extends @Nullable Object, X extends Exception> Work<T, X> observed(
      Scope scope, Work<T, X> work) {
    return () -> {
      try (Registration ignored = observe(scope)) {
        return work.run();
      }
    };
  }

  public static Registration hold(@Nullable Scope scope) {
    return hold(scope, null);
  }

  /** How many of the things that a scope waits for are this thread's own frames. */
  public static int framesOf(Scope scope) {
    int count = 0;
    for (Frame frame = Frame.top(); frame != null; frame = frame.below()) {
      count += frame.isWork() && frame.scope() == scope ? 1 : 0;
    }
    return count;
  }

  @Override
  public void close() {
    if (frame.thread() != Thread.currentThread()) {
      throw new IllegalStateException("close enter() on the thread that called it");
    }
    Frame top = frame.stack().getPlain();
    if (top == frame) {
      observed.close();
      frame.exit();
      return;
    }
    for (; top != null; top = top.below()) {
      if (top == frame) {
        throw new IllegalStateException("close enter() after whatever was opened inside it");
      }
    }
  }

  static <T extends @Nullable Object, X extends Exception> T work(
      @Nullable Scope scope, Frame.Kind kind, Object code, Function<Registration, Work<T, X>> work)
      throws X {
    Frame frame = join(scope, kind, code);
    ScopeEntry entry = new ScopeEntry(frame, observe(scope));
    Frame[] top = {frame};
    Registration leave =
        () -> {
          if (top[0] == frame) {
            entry.close();
            // The marker stays on the thread's stack until the work returns, so a frame must too.
            top[0] = Frame.push(Frame.currentScope(), Frame.Kind.VIEW, work);
          }
        };
    try {
      return frame.run(work.apply(leave));
    } catch (InterruptedException e) {
      throw unchecked(frame, e);
    } finally {
      if (top[0] == frame) {
        entry.observed.close();
      }
      top[0].exit();
    }
  }

  /** An interrupt is the stop's doing, or else came from elsewhere and is kept. */
  private static RuntimeException unchecked(Frame frame, InterruptedException error) {
    Scope scope = frame.scope();
    return scope != null && frame.hasStopped() && (frame.isWork() || !frame.isBarrier())
        ? Errors.stopped(scope, error)
        : (RuntimeException) Errors.keepInterrupt(scope, error);
  }

  private static Frame join(@Nullable Scope scope, Frame.Kind kind, @Nullable Object work) {
    Frame frame = Frame.push(scope, scope == null ? Frame.Kind.VIEW : kind, work);
    if (scope != null) {
      scope.retain(frame);
    }
    return frame;
  }

  static Registration hold(@Nullable Scope scope, @Nullable StopTarget target) {
    if (scope == null) {
      return Carriers.NOTHING;
    }
    scope.retain(target);
    AtomicBoolean held = new AtomicBoolean(true);
    return () -> {
      if (held.getAndSet(false)) {
        scope.release(target);
      }
    };
  }
}
