package dev.curfew.internal.timer;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.internal.base.ListNode;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Something that happens at a time, and its own node in a {@link Wheel}. It is a {@link ListNode}
 * as well so that a scope, which is an alarm, can be in its parent's list of children.
 */
public abstract class Alarm extends ListNode<Alarm> {
  static final short UNARMED = -1;

  private final Wheel wheel;

  // The wheel's, and guarded by its stripe.
  long due;
  short slot = UNARMED;
  @Nullable Alarm previousAlarm;
  @Nullable Alarm nextAlarm;

  protected Alarm(Wheel wheel) {
    this.wheel = wheel;
  }

  /** An alarm that gives a job to an executor, which must not block. */
  public static Alarm at(Wheel wheel, long time, Executor executor, Runnable job) {
    Alarm alarm =
        new Alarm(wheel) {
          @Override
          protected void onDue(long now) {
            wheel.stripe().afterUnlock(() -> executor.execute(job));
          }
        };
    wheel.stripe().update(() -> wheel.arm(alarm, time));
    return alarm;
  }

  /** Disarms this alarm, for a caller that does not hold the stripe. */
  public final void unset() {
    wheel.stripe().update(this::disarm);
  }

  // The rest need the stripe held.

  /** Called by the timer, once the alarm has left the wheel. */
  protected abstract void onDue(long now);

  /** With {@code NEVER}, the alarm stays in the wheel and never fires. */
  protected final void arm(long time) {
    wheel.arm(this, time);
  }

  protected final void disarm() {
    wheel.disarm(this);
  }

  protected final boolean isInWheel() {
    return slot != UNARMED;
  }

  protected final boolean willFire() {
    return isInWheel() && due != NEVER;
  }
}
