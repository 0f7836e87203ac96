package dev.curfew;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One entry in a thread's stack of scopes. The top frame says which scope is current.
 *
 * <p>A <i>work</i> frame is a member of its scope, and a stop interrupts its thread. A <i>view</i>
 * only makes a scope current, for a stage's function. A <i>barrier</i> holds back the interrupts of
 * the frames below it; a work frame can be one too. {@link Interrupts} has the handshake.
 *
 * <p>Only its own thread changes a stack.
 */
final class Frame extends Member {
  /** A JDK type, and empty outside any scope, so that a pooled thread pins no class loader. */
  private static final ThreadLocal<AtomicReference<@Nullable Frame>> STACK =
      ThreadLocal.withInitial(AtomicReference::new);

  /**
   * About one outermost scope in a thousand, picked by its time, gets a new stack. That keeps a
   * busy thread's stack in the young generation, for the reason given in {@link Wheel}.
   */
  private static final long RENEWAL_BITS = 0x3ff << 7;

  /** Nesting this deep may be a runaway recursion. */
  private static final int DEEP = 32;

  private static final int CALLS_OF_HEADROOM = 1000;

  /** Holds the top frame, and is the monitor of the handshake. */
  final AtomicReference<@Nullable Frame> stack;

  final Thread thread = Thread.currentThread();
  final @Nullable Frame below;
  final @Nullable Scope scope;
  private final boolean barrier;
  private final boolean work;

  /** How many frames are below, counted no further than {@link #DEEP}. */
  private final byte depth;

  /** One of the states in {@link Interrupts}. */
  volatile byte interrupt;

  private Frame(
      AtomicReference<@Nullable Frame> stack,
      @Nullable Scope scope,
      boolean work,
      boolean barrier) {
    this.stack = stack;
    this.below = stack.getPlain();
    this.depth = below == null ? 0 : (byte) Math.min(below.depth + 1, DEEP);
    this.scope = scope;
    this.work = work;
    this.barrier = barrier;
  }

  static AtomicReference<@Nullable Frame> stack() {
    return STACK.get();
  }

  static @Nullable Frame top() {
    return stack().getPlain();
  }

  static @Nullable Scope currentScope() {
    return currentScope(stack());
  }

  static @Nullable Scope currentScope(AtomicReference<@Nullable Frame> stack) {
    Frame top = stack.getPlain();
    return top == null ? null : top.scope;
  }

  /** Push the frame first and then add it to its scope, or a stop might not find it. */
  static Frame pushWork(AtomicReference<@Nullable Frame> stack, Scope scope) {
    if ((scope.openedAt & RENEWAL_BITS) == RENEWAL_BITS && stack.getPlain() == null) {
      stack = new AtomicReference<>();
      STACK.set(stack);
    }
    return new Frame(stack, scope, true, scope.curfew.detached || !scope.curfew.interrupts).push();
  }

  static Frame pushView(@Nullable Scope scope) {
    return new Frame(stack(), scope, false, false).push();
  }

  static Frame pushBarrier() {
    AtomicReference<@Nullable Frame> stack = stack();
    return new Frame(stack, currentScope(stack), false, true).push();
  }

  /** The nearest frame, at or below {@code from}, in which this thread works for a scope. */
  static @Nullable Frame workingFor(@Nullable Scope scope, @Nullable Frame from) {
    Frame frame = scope == null ? null : from;
    while (frame != null && !(frame.work && frame.scope == scope)) {
      frame = frame.below;
    }
    return frame;
  }

  boolean isBarrier() {
    return barrier || (work && scope != null && scope.committed);
  }

  boolean interruptible() {
    return work && scope != null && scope.curfew.interrupts;
  }

  @Override
  void onStop(Stop stop) {
    if (scope != null && interruptible()) {
      interrupt = Interrupts.OWED;
      scope.wheel.deliver(() -> Interrupts.sendFor(this));
    }
  }

  /** Leaves the frame. A work frame must have left its scope first. */
  void pop() {
    // Only an enter() that was never closed can be above. Its interrupt must not outlive us.
    for (Frame top = stack.getPlain(); top != this && top != null; top = stack.getPlain()) {
      top.exit();
    }
    if ((below != null && isBarrier()) || interrupt != Interrupts.NONE) {
      Interrupts.leave(this);
    } else {
      stack.setRelease(below);
    }
  }

  /** Leaves a frame that retained its scope. */
  void exit() {
    Scope toClose = scope == null ? null : scope.releaseWithoutClosing(this);
    pop();
    Ending.closeUpwards(toClose);
  }

  /** Overflows now, if at all, and not later while a scope is half way through ending. */
  private static void requireHeadroom(int calls) {
    if (calls > 0) {
      requireHeadroom(calls - 1);
    }
  }

  private Frame push() {
    if (depth == DEEP && work) {
      requireHeadroom(CALLS_OF_HEADROOM);
    }
    if (barrier && below != null) {
      Interrupts.raiseBarrier(this);
    } else {
      stack.setRelease(this);
    }
    return this;
  }
}
