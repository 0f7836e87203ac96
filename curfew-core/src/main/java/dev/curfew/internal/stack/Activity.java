package dev.curfew.internal.stack;

import dev.curfew.internal.base.SpinLock;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** What a thread is doing at the top of its stack, as far as an interrupt is concerned. */
public enum Activity {
  RUNNING,
  /** A wait that ignores an interrupt and leaves the flag set, such as {@code Lock.lock}. */
  UNINTERRUPTIBLE,
  SLEEPING,
  /** Any other wait that throws {@link InterruptedException}. */
  WAITING,
  /** In {@code LockSupport.park}, called by code outside the JDK. It returns with the flag set. */
  PARKED,
  /** In {@code Selector.select}, which also returns with the flag set. */
  SELECTING,
  /** A read, connect or accept that an interrupt ends by closing the socket. */
  ON_SOCKET,
  /** The same for a write. Callers write to sockets that they share, so this one is spared. */
  WRITING;

  private static final Set<String> SOCKETS =
      Set.of(
          "sun.nio.ch.SocketChannelImpl",
          "sun.nio.ch.ServerSocketChannelImpl",
          "sun.nio.ch.DatagramChannelImpl",
          "sun.nio.ch.SourceChannelImpl",
          "sun.nio.ch.SinkChannelImpl");

  private static final Set<String> BLOCKING_SYSTEM_CALLS =
      Set.of(
          "read0",
          "readv0",
          "write0",
          "writev0",
          "poll",
          "pollConnect",
          "accept",
          "connect0",
          "receive0",
          "send0",
          "wait");

  /** Methods that wait through an interrupt and then set the flag again. */
  private static final Set<String> PATIENT =
      Set.of(
          "join",
          "quietlyJoin",
          "invoke",
          "quietlyInvoke",
          "awaitAdvance",
          "arriveAndAwaitAdvance",
          "readLock",
          "writeLock");

  /** The only callers for which the JDK's locks give up on an interrupt. */
  private static final Set<String> INTERRUPTIBLE_ACQUIRES =
      Set.of(
          "acquireInterruptibly",
          "acquireSharedInterruptibly",
          "tryAcquireNanos",
          "tryAcquireSharedNanos");

  /** Judges by the JDK's frames at the top of a stack. */
  public static Activity of(Thread.State state, List<StackTraceElement> stack) {
    boolean parked = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    if (stack.isEmpty() || !(parked || (state == Thread.State.RUNNABLE && inSystemCall(stack)))) {
      return RUNNING;
    }
    Activity activity = parked ? WAITING : RUNNING;
    int top = 0;
    for (; top < stack.size() && isJdk(stack.get(top)); top++) {
      String type = stack.get(top).getClassName();
      String method = stack.get(top).getMethodName();
      if (isPatient(stack, top)) {
        return UNINTERRUPTIBLE;
      } else if (type.equals("java.lang.Thread") && method.startsWith("sleep")) {
        activity = SLEEPING;
      } else if (type.equals("sun.nio.ch.SelectorImpl")) {
        activity = SELECTING;
      } else if (SOCKETS.contains(type) || (parked && type.equals("sun.nio.ch.NioSocketImpl"))) {
        boolean writes = method.contains("rite") || method.contains("send");
        activity = writes || activity == WRITING ? WRITING : ON_SOCKET;
      }
    }
    return top == 0 || top == stack.size() ? activity : refine(activity, stack, top);
  }

  static boolean isJdk(StackTraceElement frame) {
    String type = frame.getClassName();
    return type.startsWith("java.") || type.startsWith("jdk.") || type.startsWith("sun.");
  }

  /** {@code caller} is the first frame outside the JDK. */
  private static Activity refine(Activity activity, List<StackTraceElement> stack, int caller) {
    if (activity == RUNNING || stack.get(caller).getClassName().equals(SpinLock.class.getName())) {
      return RUNNING;
    }
    for (StackTraceElement frame : stack.subList(caller, Math.min(stack.size(), caller + 3))) {
      if (frame.getMethodName().endsWith("Uninterruptibly")) {
        return UNINTERRUPTIBLE;
      }
    }
    return stack.get(caller - 1).getClassName().equals(LockSupport.class.getName())
        ? PARKED
        : activity;
  }

  private static boolean inSystemCall(List<StackTraceElement> stack) {
    StackTraceElement top = stack.get(0);
    return top.isNativeMethod()
        && top.getClassName().startsWith("sun.nio.ch.")
        && (BLOCKING_SYSTEM_CALLS.contains(top.getMethodName())
            || top.getMethodName().startsWith("poll"));
  }

  private static boolean isPatient(List<StackTraceElement> stack, int index) {
    String type = stack.get(index).getClassName();
    String method = stack.get(index).getMethodName();
    if (!type.startsWith("java.util.concurrent.")) {
      return false;
    } else if (type.startsWith("java.util.concurrent.locks.AbstractQueued")
        && method.equals("acquire")) {
      return index + 1 < stack.size()
          && !INTERRUPTIBLE_ACQUIRES.contains(stack.get(index + 1).getMethodName());
    }
    boolean joinsTaskScope = type.startsWith("java.util.concurrent.StructuredTaskScope");
    return (PATIENT.contains(method) && !joinsTaskScope) || method.endsWith("Uninterruptibly");
  }
}
