package dev.curfew.internal.thread;

import static dev.curfew.internal.base.Nanos.NEVER;
import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeDetails;
import dev.curfew.internal.stack.Activity;
import dev.curfew.internal.stack.ClassFiles;
import dev.curfew.internal.stack.Judgement;
import dev.curfew.internal.stack.ScopeStack;
import dev.curfew.internal.stack.SparedLibraries;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A thread's stack trace beside its frames, as one stop sees them: from the point in question down
 * to where the thread entered the stopped scope.
 */
final class StackView {
  /** The JVM cuts a trace off here, by default. Frames cannot be counted from its bottom then. */
  private static final int LONGEST_TRACE = 1024;

  private final Frame entry;
  private final @Nullable Frame cleanUp;
  private final Judgement judgement;

  private StackView(Frame entry, @Nullable Frame cleanUp, Judgement judgement) {
    this.entry = entry;
    this.cleanUp = cleanUp;
    this.judgement = judgement;
  }

  /** The whole stack above a stopped frame's entry. Null if the trace does not show that frame. */
  static @Nullable StackView of(
      Frame top, Frame stopped, List<StackTraceElement> trace, Activity activity) {
    return from(0, top, entryOf(stopped), trace, activity);
  }

  /** What led to a marked frame, leaving out the work inside it. */
  static @Nullable StackView callersOf(Frame marked, List<StackTraceElement> trace) {
    int start = trace.size() < LONGEST_TRACE ? markerOf(marked, trace) : 0;
    return start < 0 ? null : from(start, marked, entryOf(marked), trace, Activity.RUNNING);
  }

  /** The view from an index of the trace down to a given entry. */
  static @Nullable StackView from(
      int start, Frame top, Frame entry, List<StackTraceElement> trace, Activity activity) {
    int end = trace.size() < LONGEST_TRACE ? markerOf(entry, trace) : trace.size();
    if (end < 0) {
      return null;
    }
    Frame cleanUp = null;
    Object work = null;
    for (Frame frame = top; frame != null && frame != entry.below(); frame = frame.below()) {
      cleanUp = frame.kind() == Frame.Kind.CLEAN_UP ? outranking(cleanUp, frame) : cleanUp;
      work = frame.isWork() && frame.work() != null ? frame.work() : work;
    }
    ClassFiles classes = new ClassFiles(top.thread(), work);
    SparedLibraries libraries =
        Objects.requireNonNull(entry.scope()).runtime().settings().sparedLibraries();
    boolean entered = entry.work() == null;
    return new StackView(
        entry,
        cleanUp,
        Judgement.of(trace, Math.min(start, end), end, entered, activity, classes, libraries));
  }

  /**
   * The outermost frame that the same stop reached, since a curfew opened in a {@code finally} just
   * before the stop is part of that clean-up. Its own budget is not: once that is spent, its stop
   * applies wherever it was opened.
   */
  static Frame entryOf(Frame stopped) {
    Frame entry = stopped;
    for (Frame next = stopped.below();
        next != null && next.stop() == stopped.stop() && !hasSpentItsBudget(entry);
        next = next.below()) {
      entry = next;
    }
    return entry;
  }

  /** Notes where the thread is. Returns how much longer the stop must wait; 0 if it need not. */
  long sparedFor() {
    Scope scope = Objects.requireNonNull(entry.scope());
    ScopeStack.Place place = place();
    if (place == ScopeStack.Place.CLASS_INITIALISER) {
      return NEVER;
    }
    long now = scope.runtime().now();
    long left;
    long own;
    synchronized (entry.stack()) {
      own = cleanUp == null ? UNKNOWN : cleanUp.progress().ownBound;
      boolean inCleanUp = place == ScopeStack.Place.CLEAN_UP;
      left =
          own != UNKNOWN && cleanUp != null
              ? cleanUp.progress().observe(inCleanUp, now, own)
              : entry.progress().observe(inCleanUp, now, scope.runtime().settings().cleanUpTime());
    }
    if (entry.kind() == Frame.Kind.CALLBACK && left > 0 && own == UNKNOWN) {
      // A scope's callbacks share one bound, or each could begin the next for ever.
      long since = scope.withDetails(details -> details.callbacksSparedSince(now));
      left =
          Math.min(
              left, Math.max(0, Nanos.plus(since, scope.runtime().settings().cleanUpTime()) - now));
    }
    if (left == 0 && place == ScopeStack.Place.CLEAN_UP) {
      scope.changeDetails(ScopeDetails::onCleanUpCut);
    }
    return left;
  }

  ScopeStack.Place place() {
    ScopeStack.Place place = judgement.place();
    return place == ScopeStack.Place.ORDINARY_WORK && cleanUp != null
        ? ScopeStack.Place.CLEAN_UP
        : place;
  }

  ScopeStack.Remedy remedy() {
    return judgement.remedy();
  }

  int fingerprint() {
    return judgement.fingerprint();
  }

  boolean wasSeenAtOrdinaryWork() {
    synchronized (entry.stack()) {
      return entry.progress().wasSeenAtOrdinaryWork();
    }
  }

  private static Frame outranking(@Nullable Frame inner, Frame outer) {
    synchronized (outer.stack()) {
      return inner == null || outer.progress().ownBound > inner.progress().ownBound ? outer : inner;
    }
  }

  private static boolean hasSpentItsBudget(Frame frame) {
    Scope scope = frame.scope();
    Frame below = frame.below();
    return scope != null
        && below != null
        && below.scope() != scope
        && scope.runtime().now() >= Nanos.plus(scope.openedAt(), scope.settings().budget());
  }

  /**
   * The index in the trace of the nearest marked frame at or below this one, the trace's size if
   * there is none, or -1 if it is missing. It counts from the bottom, which does not change while
   * the trace is being taken.
   */
  private static int markerOf(Frame frame, List<StackTraceElement> trace) {
    int markers = 0;
    for (Frame next = frame; next != null; next = next.below()) {
      markers += next.work() == null ? 0 : 1;
    }
    int index = trace.size();
    while (markers > 0 && --index >= 0) {
      StackTraceElement line = trace.get(index);
      if (line.getMethodName().equals("run") && line.getClassName().equals(Frame.class.getName())) {
        markers--;
      }
    }
    return index;
  }
}
