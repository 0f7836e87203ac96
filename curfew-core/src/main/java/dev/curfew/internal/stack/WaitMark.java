package dev.curfew.internal.stack;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Threads;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a thread is still in the very wait in which it was seen. Judging a stack takes long
 * enough for that wait to end and the next, in a {@code finally}, to begin.
 */
public final class WaitMark {
  private static final @Nullable ThreadMXBean THREADS = threads();

  private final Thread thread;
  private final Thread.State state;
  private final long waits;
  private final List<StackTraceElement> stack;

  /** Looks at a thread now. */
  public WaitMark(Thread thread) {
    this.thread = thread;
    this.state = thread.getState();
    this.waits = state == Thread.State.RUNNABLE ? UNKNOWN : countWaits();
    this.stack = Arrays.asList(thread.getStackTrace());
  }

  public List<StackTraceElement> stack() {
    return stack;
  }

  /** Whether it is a virtual thread that may be keeping others from its carrier. */
  public boolean holdsCarrier() {
    return Threads.isVirtual(thread)
        && (state == Thread.State.RUNNABLE
            || stack.stream().anyMatch(line -> line.getMethodName().equals("parkOnCarrierThread")));
  }

  public Activity activity() {
    return Activity.of(state, stack);
  }

  /** The JVM counts a platform thread's waits. For any other case the stack is taken again. */
  public boolean stillHolds() {
    boolean same =
        waits == UNKNOWN
            ? stack.equals(Arrays.asList(thread.getStackTrace()))
            : waits == countWaits();
    return same && thread.getState() == state;
  }

  @SuppressWarnings("deprecation") // threadId() needs Java 19
  private long countWaits() {
    ThreadInfo info =
        THREADS == null || Threads.isVirtual(thread) ? null : THREADS.getThreadInfo(thread.getId());
    return info == null ? UNKNOWN : info.getWaitedCount();
  }

  private static @Nullable ThreadMXBean threads() {
    // A runtime image that was cut down with jlink may not have it.
    return ModuleLayer.boot().findModule("java.management").isPresent()
        ? ManagementFactory.getThreadMXBean()
        : null;
  }
}
