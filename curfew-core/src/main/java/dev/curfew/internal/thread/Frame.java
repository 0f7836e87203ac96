package dev.curfew.internal.thread;

import dev.curfew.Work;
import dev.curfew.internal.base.StackRoom;
import dev.curfew.internal.base.Threads;
import dev.curfew.internal.scope.Ending;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeSettings;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.scope.StopTarget;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One entry in a thread's stack of scopes. The top frame says which scope is current. Only its own
 * thread changes a stack; others read it to learn what a stop may do to that thread.
 *
 * <p>A frame whose work goes through {@link #run} is <i>marked</i>: that method's place in a stack
 * trace shows where the frame begins.
 */
public final class Frame extends StopTarget {
  enum Kind {
    /** The thread works for the scope, and its stop interrupts the thread. */
    WORK,
    /** The same, for a job that the scope gave to another thread. */
    JOB,
    /** The same, for a callback. The stops of the frames below, whose thread it borrows, wait. */
    CALLBACK,
    /** Nothing interrupts the thread. */
    UNINTERRUPTED,
    /** The same, while it closes a body that was left unread, which is never spared. */
    CLOSING_UNREAD,
    /** The thread is in clean-up, whatever its stack looks like. */
    CLEAN_UP,
    /** Only changes which scope is current. */
    VIEW
  }

  /** A JDK type, and empty outside any scope, so that a pooled thread pins no class loader. */
  private static final ThreadLocal<AtomicReference<@Nullable Frame>> STACK =
      ThreadLocal.withInitial(AtomicReference::new);

  /** Holds the top frame, and is the monitor of the handshake in {@link Interrupts}. */
  private final AtomicReference<@Nullable Frame> stack;

  private final Thread thread = Thread.currentThread();
  private final @Nullable Frame below;
  private final @Nullable Scope scope;
  private final Kind kind;

  /** How many frames are below, counted no further than a runaway recursion. */
  private final byte depth;

  /** What a marked frame runs. Its class leads to the loader of the work's classes. */
  private final @Nullable Object work;

  /** Made, and guarded, under the stack's monitor, once the scope has stopped. */
  private @Nullable StopProgress progress;

  private Frame(
      AtomicReference<@Nullable Frame> stack,
      @Nullable Scope scope,
      Kind kind,
      @Nullable Object work) {
    this.stack = stack;
    this.below = stack.getPlain();
    this.depth = below == null ? 0 : (byte) Math.min(below.depth + 1, StackRoom.RUNAWAY_DEPTH);
    this.scope = scope;
    this.kind = kind;
    this.work = work;
  }

  /** This thread's stack. Asking once and passing it on saves a look-up in every call. */
  public static AtomicReference<@Nullable Frame> stackOfThisThread() {
    return STACK.get();
  }

  public static @Nullable Frame top() {
    return stackOfThisThread().getPlain();
  }

  public static @Nullable Scope currentScope() {
    return currentScope(stackOfThisThread());
  }

  public static @Nullable Scope currentScope(AtomicReference<@Nullable Frame> stack) {
    Frame top = stack.getPlain();
    return top == null ? null : top.scope;
  }

  /** Pushes a marked frame. Add it to its scope afterwards, or a stop might not find it. */
  public static Frame pushWork(AtomicReference<@Nullable Frame> stack, Scope scope, Object work) {
    return new Frame(stack, scope, Kind.WORK, work).push();
  }

  /** With {@code work}, the frame is marked, and {@link #run} must follow. */
  static Frame push(@Nullable Scope scope, Kind kind, @Nullable Object work) {
    return new Frame(stackOfThisThread(), scope, kind, work).push();
  }

  /** Runs the frame's work. {@link StackView} looks for this method by name. */
  public <T extends @Nullable Object, X extends Exception> T run(Work<T, X> body)
      throws X, InterruptedException {
    return body.run();
  }

  /** Leaves the frame. It must have left its scope first, if it had joined it. */
  public void pop() {
    // Only an enter() that was never closed can be above.
    for (Frame top = stack.getPlain(); top != this && top != null; top = stack.getPlain()) {
      top.exit();
    }
    // A stop that found this frame in its scope is visible by now.
    if (hasStopped() || (below != null && isBarrier())) {
      Interrupts.leave(this);
    } else {
      stack.setRelease(below);
    }
  }

  /** Leaves both the frame and its scope. */
  void exit() {
    Scope toClose = scope == null || !isWork() ? null : scope.releaseWithoutClosing(this);
    pop();
    Ending.closeUpwards(toClose);
  }

  @Override
  protected void onStop(Handover handover) {
    if (isInterruptible() || Threads.isVirtual(thread)) {
      handover.afterUnlock(() -> ThreadWatch.begin(this));
    }
  }

  @Override
  protected Thread thread() {
    return thread;
  }

  @Override
  protected boolean stopsOnFailure() {
    return kind == Kind.JOB && thread != Thread.currentThread();
  }

  /** Whether this frame is still on a stack that has this top. */
  boolean isUnder(@Nullable Frame top) {
    Frame frame = top;
    while (frame != null && frame != this) {
      frame = frame.below;
    }
    return frame != null;
  }

  /** The nearest frame, at or below {@code from}, in which this thread works for a scope. */
  static @Nullable Frame workingFor(@Nullable Scope scope, @Nullable Frame from) {
    Frame frame = scope == null ? null : from;
    while (frame != null && !(frame.isWork() && frame.scope == scope)) {
      frame = frame.below;
    }
    return frame;
  }

  /** Whether this frame holds back the interrupts of the frames below it. */
  boolean isBarrier() {
    if (scope == null || !isWork() || kind == Kind.CALLBACK) {
      return kind == Kind.UNINTERRUPTED || kind == Kind.CLOSING_UNREAD || kind == Kind.CALLBACK;
    }
    return scope.settings().detached()
        || scope.isIndependent()
        || scope.isPastPointOfNoReturn()
        || !isInterruptible();
  }

  boolean isInterruptible() {
    return scope != null
        && isWork()
        && scope.settings().interruption() != ScopeSettings.Interruption.NOT_AT_ALL;
  }

  boolean isWork() {
    return kind == Kind.WORK || kind == Kind.JOB || kind == Kind.CALLBACK;
  }

  boolean hasStopped() {
    return stop() != null;
  }

  @Nullable Stop stop() {
    return scope == null ? null : scope.stop();
  }

  AtomicReference<@Nullable Frame> stack() {
    return stack;
  }

  @Nullable Frame below() {
    return below;
  }

  @Nullable Scope scope() {
    return scope;
  }

  Kind kind() {
    return kind;
  }

  @Nullable Object work() {
    return work;
  }

  /** The caller holds the stack's monitor. */
  StopProgress progress() {
    if (progress == null) {
      progress = new StopProgress();
    }
    return progress;
  }

  /** Whether Curfew has interrupted the thread for this frame. The caller holds the monitor. */
  boolean wasInterrupted() {
    return progress != null && progress.interrupted;
  }

  private Frame push() {
    if (depth == StackRoom.RUNAWAY_DEPTH && isWork()) {
      StackRoom.require();
    }
    if (below != null && (isBarrier() || kind == Kind.CLEAN_UP)) {
      Interrupts.pushShelter(this);
    } else {
      stack.setRelease(this);
    }
    return this;
  }
}
