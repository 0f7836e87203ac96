package dev.curfew.internal.thread;

import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.ScopeSettings;
import dev.curfew.internal.scope.Scopes;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.stack.Activity;
import dev.curfew.internal.stack.ScopeStack;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Answers the one question that everything asks after a stop: is this thread's clean-up spared? */
public final class CleanUp {
  private CleanUp() {}

  /** How much longer a scope's stop spares this thread, which is 0 outside clean-up. */
  public static long sparedFor(Scope scope) {
    return sparedFor(scope, false);
  }

  /** What to throw in place of doing something for a scope, or null to go ahead. */
  public static @Nullable RuntimeException refusal(@Nullable Scope scope) {
    return scope == null ? null : refusal(scope, scope.stop(), false);
  }

  public static void throwIfRefused(@Nullable Scope scope) {
    RuntimeException refusal = refusal(scope);
    if (refusal != null) {
      throw refusal;
    }
  }

  /**
   * A checkpoint written directly in a {@code catch} or {@code finally} throws, since it is there
   * to ask about the stop. One in a method that is called from there does not.
   */
  public static void checkpoint(Scope scope) {
    RuntimeException refusal = refusal(scope, scope.poll(), true);
    if (refusal != null) {
      throw refusal;
    }
  }

  /** Makes a scope under the current one, with only its own budget if this is clean-up. */
  public static Scope newScope(
      ScopeSettings settings,
      @Nullable Scope enclosing,
      Style style,
      ScopeRuntime runtime,
      long now) {
    long spared = sparedAt(enclosing, settings, runtime, now);
    return Scopes.create(settings, enclosing, style, runtime, now, spared);
  }

  /** {@link #sparedFor} a scope that is about to get a child. It is quick while that has time. */
  public static long sparedAt(
      @Nullable Scope enclosing, ScopeSettings settings, ScopeRuntime runtime, long now) {
    boolean mayHaveStopped =
        enclosing != null
            && !settings.detached()
            && (enclosing.stop() != null
                || now >= enclosing.deadline()
                || enclosing.runtime() != runtime
                || enclosing.hasEnded());
    return enclosing != null && mayHaveStopped && enclosing.poll() != null
        ? sparedFor(enclosing)
        : 0;
  }

  /** Whether the stop has given up waiting for this thread's clean-up. */
  public static boolean wasCut(Scope scope) {
    Frame stopped = reachedBy(scope.stop(), Frame.top());
    if (stopped == null) {
      return false;
    }
    Frame entry = StackView.entryOf(stopped);
    synchronized (entry.stack()) {
      return entry.progress().wasCut();
    }
  }

  /** Keeps this thread's stack, to tell later whether it is in clean-up here. */
  public static BooleanSupplier mark() {
    Frame top = Frame.top();
    Throwable here = new Throwable();
    return () -> {
      Frame entry = top != null && top.hasStopped() ? StackView.entryOf(top) : top;
      while (entry != null
          && !entry.hasStopped()
          && entry.below() != null
          && isInside(entry, entry.below())) {
        entry = entry.below();
      }
      if (top == null || entry == null || entry.scope() == null) {
        return false;
      }
      List<StackTraceElement> trace = Arrays.asList(here.getStackTrace());
      StackView view = StackView.from(0, top, entry, trace, Activity.RUNNING);
      return view != null
          && (view.place() == ScopeStack.Place.CLEAN_UP
              || view.place() == ScopeStack.Place.CLASS_INITIALISER);
    };
  }

  private static @Nullable RuntimeException refusal(
      Scope scope, @Nullable Stop stop, boolean skipCaller) {
    if (stop == null || sparedFor(scope, skipCaller) > 0) {
      return null;
    }
    stop.onReachedWork();
    return stop.toException(scope, scope.started(), null);
  }

  private static long sparedFor(Scope scope, boolean skipCaller) {
    Frame top = Frame.top();
    Frame stopped = reachedBy(scope.stop(), top);
    if (top == null || stopped == null) {
      return 0;
    }
    List<StackTraceElement> trace = Arrays.asList(new Throwable().getStackTrace());
    int start = skipCaller ? ScopeStack.firstOutsideCurfew(trace) + 1 : 0;
    Frame entry = StackView.entryOf(stopped);
    StackView view = StackView.from(start, top, entry, trace, Activity.RUNNING);
    return view == null ? 0 : view.sparedFor();
  }

  static @Nullable Frame reachedBy(@Nullable Stop stop, @Nullable Frame top) {
    Frame frame = stop == null ? null : top;
    while (frame != null && frame.stop() != stop) {
      frame = frame.below();
    }
    return frame;
  }

  /** Whether one stop could reach both frames. */
  private static boolean isInside(Frame upper, Frame lower) {
    Scope inner = upper.scope();
    Scope outer = lower.scope();
    return inner != null && outer != null && (inner == outer || inner.parent() == outer);
  }
}
