package dev.curfew.internal.stack;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a thread's stack that lies in one scope, innermost frame first. It tells whether the
 * thread is in clean-up, and what an interrupt would do to it.
 */
public final class ScopeStack {
  public enum Place {
    ORDINARY_WORK,
    CLEAN_UP,
    /** A class whose initialiser fails stays broken, so this is spared without a bound. */
    CLASS_INITIALISER,
    /** Waiting for the very work that was stopped, which is never clean-up. */
    AWAITING_WORK
  }

  /** How to get a stopped thread out of what it is doing. */
  public enum Remedy {
    NONE,
    INTERRUPT,
    /** For a bare park, which an unpark ends just as well and with no flag left behind. */
    UNPARK
  }

  private static final String CORE = "dev.curfew.";

  /** The methods of monitors, latches, conditions and semaphores that stand in for a sleep. */
  private static final Set<String> PAUSES = Set.of("wait", "await", "awaitNanos", "tryAcquire");

  private final List<StackTraceElement> frames;
  private final @Nullable StackTraceElement above;
  private final Activity activity;
  private final ClassFiles classes;

  /**
   * The frames of a stack from one index up to, but without, another.
   *
   * @param activity what the top of the stack is doing, if that is part of the question
   */
  public ScopeStack(
      List<StackTraceElement> stack, int from, int to, Activity activity, ClassFiles classes) {
    this.frames = stack.subList(from, to);
    this.above = from == 0 ? null : stack.get(from - 1);
    this.activity = activity;
    this.classes = classes;
  }

  /**
   * For a scope that was entered with {@code enter()}, which leaves no frame behind: the part above
   * the method that made the call, if that is still on the stack.
   */
  public ScopeStack sinceEnter() {
    for (int i = 0; i < frames.size(); i++) {
      if (site(i).entersScope()) {
        List<StackTraceElement> stack = new ArrayList<>(frames.subList(0, i + 1));
        if (above != null) {
          stack.add(0, above);
        }
        return new ScopeStack(stack, above == null ? 0 : 1, stack.size(), activity, classes);
      }
    }
    return this;
  }

  public Place place(SparedLibraries libraries) {
    List<StackTraceElement> foreign = new ArrayList<>(frames.size());
    boolean awaitsWork = false;
    for (StackTraceElement frame : frames) {
      if (frame.getMethodName().equals("<clinit>")) {
        return Place.CLASS_INITIALISER;
      } else if (!isCurfews(frame)) {
        foreign.add(frame);
        awaitsWork |= awaitsWork(frame);
      }
    }
    if (awaitsWork) {
      return Place.AWAITING_WORK;
    } else if (activity == Activity.WRITING || libraries.anyIn(foreign)) {
      return Place.CLEAN_UP;
    }
    for (int i = 0; i < frames.size(); i++) {
      CallSite site = site(i);
      boolean backsOff = site.retries() && pauses(i);
      if (site.cleansUp() && !backsOff && !SparedLibraries.worksInHandlers(frames.get(i))) {
        return Place.CLEAN_UP;
      }
    }
    return Place.ORDINARY_WORK;
  }

  /** For a thread that is not spared. */
  public Remedy remedy() {
    boolean interrupts =
        switch (activity) {
          case UNINTERRUPTIBLE -> false;
          case RUNNING, PARKED -> pollsFlag();
          case SELECTING -> pollsFlag() || !spinsOnceFlagged(firstOutsideJdk());
          case SLEEPING, WAITING -> !waitsAgainFlagged();
          case ON_SOCKET, WRITING -> true;
        };
    if (interrupts) {
      return Remedy.INTERRUPT;
    }
    return activity == Activity.PARKED ? Remedy.UNPARK : Remedy.NONE;
  }

  /** The index of the frame that called into Curfew. */
  public static int firstOutsideCurfew(List<StackTraceElement> stack) {
    int index = 0;
    while (index < stack.size() && isCurfews(stack.get(index))) {
      index++;
    }
    return index;
  }

  /** Tells one wait from another. */
  public int fingerprint() {
    return frames.hashCode();
  }

  /** Whether a frame is only letting time pass. A timed wait further in may be for a reply. */
  private boolean pauses(int index) {
    return activity == Activity.SLEEPING
        || activity == Activity.PARKED
        || (activity == Activity.WAITING
            && index > 0
            && index == firstOutsideJdk()
            && PAUSES.contains(frames.get(index - 1).getMethodName()));
  }

  private boolean pollsFlag() {
    return IntStream.range(0, frames.size()).anyMatch(i -> site(i).pollsAhead());
  }

  /** Follows an {@link InterruptedException} down the stack, to the handler that ends it. */
  private boolean waitsAgainFlagged() {
    for (int i = 0; i < frames.size(); i++) {
      CallSite site = site(i);
      if (site.onInterrupt() == CallSite.OnInterrupt.RETURNS_FLAGGED) {
        return site.returnsNothing() && (spinsOnceFlagged(i + 1) || spinsBehindHelper(i + 1));
      } else if (site.onInterrupt() != CallSite.OnInterrupt.THROWS) {
        return site.onInterrupt() == CallSite.OnInterrupt.WAITS_AGAIN_FLAGGED;
      }
    }
    return false;
  }

  private boolean spinsOnceFlagged(int caller) {
    return caller < frames.size() && site(caller).loopsBlindly();
  }

  /** Only one helper deep: a loop further down is more often a framework's, over its listeners. */
  private boolean spinsBehindHelper(int helper) {
    return helper < frames.size()
        && site(helper).returnsNothing()
        && !site(helper).pollsAhead()
        && spinsOnceFlagged(helper + 1);
  }

  private int firstOutsideJdk() {
    int index = 0;
    while (index < frames.size() && Activity.isJdk(frames.get(index))) {
      index++;
    }
    return index;
  }

  /** The JDK's handlers and Curfew's own are plumbing, and not the work's clean-up. */
  private CallSite site(int index) {
    StackTraceElement frame = frames.get(index);
    return Activity.isJdk(frame) || isCurfews(frame)
        ? CallSite.ORDINARY
        : CallSites.at(frame, index == 0 ? above : frames.get(index - 1), classes);
  }

  private static boolean isCurfews(StackTraceElement frame) {
    String type = frame.getClassName();
    return type.startsWith(CORE)
        && (type.startsWith("internal.", CORE.length())
            || type.startsWith("spi.", CORE.length())
            || type.indexOf('.', CORE.length()) < 0);
  }

  private static boolean awaitsWork(StackTraceElement frame) {
    String type = frame.getClassName();
    String method = frame.getMethodName();
    return type.startsWith("java.util.concurrent.")
        && (method.equals("awaitTermination") || method.equals("close"));
  }
}
