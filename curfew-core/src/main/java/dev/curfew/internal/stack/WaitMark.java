package dev.curfew.internal.stack;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Threads;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a thread is still in the very wait in which it was seen. Judging a stack takes long
 * enough for that wait to end and the next, in a {@code finally}, to begin.
 */
public final class WaitMark {
  private static final @Nullable ThreadMXBean THREADS = threads();

  /** Taking a stack takes about this long, so a second one would be no newer than the first. */
  private static final long FRESH_NANOS = 10_000;

  private final Thread thread;
  private final Thread.State state;
  private final long waits;
  private final List<StackTraceElement> stack;
  private final long takenAt;

  /** Looks at a thread now. */
  public WaitMark(Thread thread) {
    this.thread = thread;
    this.state = thread.getState();
    this.waits = state == Thread.State.RUNNABLE ? UNKNOWN : countWaits();
    this.stack = Arrays.asList(thread.getStackTrace());
    this.takenAt = System.nanoTime();
  }

  private WaitMark(Thread thread, ThreadInfo info) {
    this.thread = thread;
    this.state = info.getThreadState();
    this.waits = state == Thread.State.RUNNABLE ? UNKNOWN : info.getWaitedCount();
    this.stack = Arrays.asList(info.getStackTrace());
    this.takenAt = System.nanoTime() - FRESH_NANOS; // making a whole batch takes long
  }

  /** Looks at several platform threads in one step. */
  @SuppressWarnings("deprecation") // threadId() needs Java 19
  static List<WaitMark> ofAll(List<Thread> threads) {
    long[] ids = threads.stream().mapToLong(Thread::getId).toArray();
    @Nullable ThreadInfo[] infos =
        THREADS == null
            ? new ThreadInfo[ids.length]
            : THREADS.getThreadInfo(ids, Integer.MAX_VALUE);
    List<WaitMark> marks = new ArrayList<>(ids.length);
    for (int i = 0; i < ids.length; i++) {
      ThreadInfo info = infos[i];
      marks.add(info == null ? new WaitMark(threads.get(i)) : new WaitMark(threads.get(i), info));
    }
    return marks;
  }

  public List<StackTraceElement> stack() {
    return stack;
  }

  public Activity activity() {
    return Activity.of(state, stack);
  }

  /** The JVM counts a platform thread's waits. For any other case the stack is taken again. */
  public boolean stillHolds() {
    boolean same =
        waits == UNKNOWN
            ? System.nanoTime() - takenAt < FRESH_NANOS
                || stack.equals(Arrays.asList(thread.getStackTrace()))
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
