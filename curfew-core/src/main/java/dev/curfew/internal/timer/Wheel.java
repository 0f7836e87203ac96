package dev.curfew.internal.timer;

import static dev.curfew.internal.base.Nanos.NEVER;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One stripe's alarms in one runtime: a hierarchical timing wheel, exact to the nanosecond.
 *
 * <p>Read a time as digits in base 64. An alarm lies at the level of the highest digit in which its
 * time differs from the cursor, in the slot for that digit. Arming and disarming are therefore a
 * few stores, however many alarms there are. When the clock reaches a slot, the cursor moves to its
 * start and its alarms drop to lower levels; those at level 0 are due. So alarms fire in order, and
 * never early.
 *
 * <p>Every method needs the stripe held, except where it says otherwise.
 */
public final class Wheel {
  private static final int BITS = 6;
  private static final int DIGITS = 1 << BITS;
  private static final int LEVELS = 11;

  /** The slot for {@code NEVER}: it keeps scopes that have no time left to wait for. */
  private static final int SHELF = LEVELS * DIGITS;

  private static final int STEPS_PER_LOCK = 256;

  private final Stripe stripe;
  private final Runnable wakeTimer;

  /** For each level, a bit for each slot in use. The shelf has the last to itself. */
  private final long[] occupied = new long[LEVELS + 1];

  private final @Nullable Alarm[] slots = new Alarm[SHELF + 1];
  private long cursor;
  private int arms;
  private int armsAtIdleCheck;

  /**
   * The timer will come by no later than this. It is kept when the alarm that asked for it is
   * disarmed, so a stream of calls that finish in time wakes the timer once a budget, not once a
   * call.
   */
  private volatile long visitBy = NEVER;

  Wheel(Stripe stripe, Runnable wakeTimer) {
    this.stripe = stripe;
    this.wakeTimer = wakeTimer;
  }

  public Stripe stripe() {
    return stripe;
  }

  void arm(Alarm alarm, long due) {
    disarm(alarm);
    alarm.due = due;
    arms++;
    insert(alarm);
    if (due < visitBy) {
      visitBy = due;
      stripe.afterUnlock(wakeTimer);
    }
  }

  void disarm(Alarm alarm) {
    int slot = alarm.slot;
    if (slot == Alarm.UNARMED) {
      return;
    }
    Alarm previous = alarm.previousAlarm;
    Alarm next = alarm.nextAlarm;
    if (next != null) {
      next.previousAlarm = previous;
      alarm.nextAlarm = null;
    }
    if (previous != null) {
      previous.nextAlarm = next;
      alarm.previousAlarm = null;
    } else if (next != null) {
      slots[slot] = next;
    } else {
      slots[slot] = null;
      occupied[slot >> BITS] &= ~(1L << slot);
    }
    alarm.slot = Alarm.UNARMED;
  }

  /**
   * Fires what is due, and returns when to call again. Takes the stripe itself, in short turns, so
   * that a crowded slot does not shut out the scopes that share it.
   */
  long fireDue(long now) {
    while (visitBy <= now) {
      stripe.update(
          () -> {
            int steps = 0;
            while (steps < STEPS_PER_LOCK && step(now)) {
              steps++;
            }
          });
    }
    return visitBy;
  }

  /**
   * Whether the timer can leave: nothing is armed, nor has been since the last call. Takes the
   * stripe itself.
   */
  boolean releaseTimerIfIdle() {
    return stripe.locked(
        () -> {
          boolean idle = arms == armsAtIdleCheck && earliestSlot() < 0;
          armsAtIdleCheck = arms;
          if (idle) {
            visitBy = NEVER;
          }
          return idle;
        });
  }

  /** Visits every alarm, or only those on the shelf. The visitor must not arm or disarm. */
  public void forEach(boolean shelfOnly, Consumer<Alarm> visitor) {
    for (int level = shelfOnly ? LEVELS : 0; level <= LEVELS; level++) {
      for (long rest = occupied[level]; rest != 0; rest &= rest - 1) {
        int slot = level * DIGITS + Long.numberOfTrailingZeros(rest);
        for (Alarm alarm = slots[slot]; alarm != null; alarm = alarm.nextAlarm) {
          visitor.accept(alarm);
        }
      }
    }
  }

  /** Fires or moves down one alarm. Returns false when nothing more is due. */
  private boolean step(long now) {
    int slot = earliestSlot();
    Alarm alarm = slot < 0 ? null : slots[slot];
    long start = slot < 0 ? NEVER : startOf(slot);
    if (alarm == null || start > now) {
      cursor = Math.max(cursor, now);
      visitBy = start;
      return false;
    }
    cursor = start;
    disarm(alarm);
    if (slot < DIGITS) {
      alarm.onDue(now);
    } else {
      insert(alarm);
    }
    return true;
  }

  private void insert(Alarm alarm) {
    int slot = alarm.due == NEVER ? SHELF : slotOf(Math.max(alarm.due, cursor));
    Alarm first = slots[slot];
    if (first == null) {
      occupied[slot >> BITS] |= 1L << slot;
    } else {
      first.previousAlarm = alarm;
      alarm.nextAlarm = first;
    }
    slots[slot] = alarm;
    alarm.slot = (short) slot;
  }

  private int slotOf(long time) {
    int level = (Long.SIZE - 1 - Long.numberOfLeadingZeros((time ^ cursor) | 1)) / BITS;
    return level * DIGITS + ((int) (time >>> (level * BITS)) & (DIGITS - 1));
  }

  private long startOf(int slot) {
    int shift = (slot >> BITS) * BITS;
    return (((cursor >>> shift) & -DIGITS) | (slot & (DIGITS - 1))) << shift;
  }

  /** Not simply the lowest level in use: a higher slot may be part way through dropping. */
  private int earliestSlot() {
    int earliest = -1;
    for (int level = 0; level < LEVELS; level++) {
      if (occupied[level] != 0) {
        int slot = level * DIGITS + Long.numberOfTrailingZeros(occupied[level]);
        if (earliest < 0 || startOf(slot) < startOf(earliest)) {
          earliest = slot;
        }
      }
    }
    return earliest;
  }
}
