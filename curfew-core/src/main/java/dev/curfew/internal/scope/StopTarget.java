package dev.curfew.internal.scope;

import dev.curfew.internal.base.ListNode;
import org.jspecify.annotations.Nullable;

/** Something that a scope tells of its stop: a working thread, a resource, a waiter, an action. */
public abstract class StopTarget extends ListNode<StopTarget> {
  /** Where a target leaves its work, since it is told with the scope's lock held. */
  public interface Handover {
    /** Runs an effect that never blocks, such as an unpark, as soon as the lock is released. */
    void afterUnlock(Runnable effect);

    void run(Lane lane, Runnable job);

    /** Keeps the scope from ending until the target calls {@link Scope#release}. */
    void retain();
  }

  /** Called at most once. It only changes state and hands work over. */
  protected abstract void onStop(Handover handover);

  /** The thread whose stack shows why the scope has not ended, if this target has one. */
  protected @Nullable Thread thread() {
    return null;
  }

  /** Whether this stands for work that is on its way to a thread, and so can be refused. */
  protected boolean isWaiting() {
    return false;
  }

  /**
   * Whether this is work on another thread that the scope's failure must stop, as it would a fork.
   */
  protected boolean stopsOnFailure() {
    return false;
  }
}
