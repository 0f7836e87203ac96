package dev.curfew.internal.thread;

import dev.curfew.Work;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.stack.WaitMark;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A blocking call whose only cancel is an interrupt of its wait, such as that for a pool. The same
 * call may also be inside a driver, where an interrupt would close a healthy socket or a file. So
 * the thread is interrupted only while it waits off any socket, or as the last resort on one.
 */
public final class InterruptibleCall {
  private final BooleanSupplier mayInterrupt;
  private volatile @Nullable Frame frame;

  private InterruptibleCall(BooleanSupplier mayInterrupt) {
    this.mayInterrupt = mayInterrupt;
  }

  public static <T extends @Nullable Object, X extends Exception> T run(
      Scope scope, BooleanSupplier mayInterrupt, Work<T, X> work) throws X {
    InterruptibleCall call = new InterruptibleCall(mayInterrupt);
    long grace = scope.runtime().settings().gracePeriod();
    return new CancellableSection(
            scope, CancellableSection.Kind.CALL, call::cancel, call::abort, grace)
        .<T, X>run(() -> call.perform(scope, work));
  }

  /** In a frame of its own, whose popping takes the interrupt back. */
  private <T extends @Nullable Object, X extends Exception> T perform(Scope scope, Work<T, X> work)
      throws X, InterruptedException {
    Frame own = Frame.push(scope, Frame.Kind.UNINTERRUPTED, null);
    frame = own;
    try {
      return work.run();
    } finally {
      own.pop();
    }
  }

  private void cancel() {
    if (mayInterrupt.getAsBoolean()) {
      interruptIfWaiting(false);
    }
  }

  private void abort() {
    interruptIfWaiting(true);
  }

  private void interruptIfWaiting(boolean lastResort) {
    Frame own = frame;
    Frame top = own == null ? null : own.stack().getAcquire();
    if (own == null || top != own) {
      return;
    }
    WaitMark mark = new WaitMark(own.thread());
    boolean waits =
        switch (mark.activity()) {
          case SLEEPING, WAITING, PARKED -> true;
          case ON_SOCKET, WRITING, SELECTING -> lastResort;
          case RUNNING, UNINTERRUPTIBLE -> false;
        };
    if (waits) {
      Interrupts.send(
          own, top, () -> (lastResort || mayInterrupt.getAsBoolean()) && mark.stillHolds());
    }
  }
}
