package dev.curfew.internal.thread;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.internal.base.Threads;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeSettings;
import dev.curfew.internal.stack.Activity;
import dev.curfew.internal.stack.ScopeStack;
import dev.curfew.internal.stack.StackRequest;
import dev.curfew.internal.stack.WaitMark;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches the thread of a stopped frame until it leaves, and interrupts it whenever it is seen
 * waiting outside clean-up. A running thread is left alone unless it polls the flag, since the flag
 * would otherwise hit whatever it does next: a file channel, or the unlock in a {@code finally}.
 *
 * <p>The watch sleeps while the thread is behind a barrier or in a stopped frame further in, and
 * {@link Interrupts#leave} wakes it. One look runs at a time, so the fields need no lock.
 */
final class ThreadWatch {
  private static final long SHORTEST_PAUSE = 250_000;
  private static final long USUAL_PAUSE = 25_000_000;

  /** The pause grows by this for each other watched thread, since each look has its cost. */
  private static final long PAUSE_FOR_EACH_OTHER = 2_000_000;

  private static final long SUSPECT_A_HOG_AFTER = 5_000_000;
  private static final long FIRST_GAP = 1_000_000;
  private static final long LONGEST_GAP = 60_000_000_000L;
  private static final int WAITS_REMEMBERED = 64;
  private static final AtomicInteger WATCHED = new AtomicInteger();

  private final Frame frame;
  private final Scope scope;

  /** The waits that have been interrupted. One that comes back is interrupted less and less. */
  private final Set<Integer> interruptedWaits = new HashSet<>();

  private long gap = FIRST_GAP;
  private long lastEvent = System.nanoTime();
  private long lastInterrupt;

  private ThreadWatch(Frame frame) {
    this.frame = frame;
    this.scope = Objects.requireNonNull(frame.scope());
  }

  /** It does not block, and so does not take the stack's monitor, which an interrupt may hold. */
  static void begin(Frame frame) {
    StackRequest request = new StackRequest(frame.thread());
    Runnable firstLook =
        () -> {
          ThreadWatch watch;
          synchronized (frame.stack()) {
            watch = claim(frame);
          }
          if (watch == null) {
            request.cancel();
          } else {
            watch.step(request);
          }
        };
    Objects.requireNonNull(frame.scope()).runtime().run(Lane.INTERRUPT, firstLook);
  }

  /** Under the stack's monitor. Returns what to run after it, unless the watch is awake. */
  static @Nullable Runnable resume(Frame frame) {
    ThreadWatch watch = claim(frame);
    return watch == null ? null : () -> watch.lookAgainIn(SHORTEST_PAUSE);
  }

  private static @Nullable ThreadWatch claim(Frame frame) {
    StopProgress progress = frame.progress();
    if (progress.watching) {
      return null;
    }
    progress.watching = true;
    WATCHED.incrementAndGet();
    ThreadWatch watch = progress.watch != null ? progress.watch : new ThreadWatch(frame);
    progress.watch = watch;
    watch.lastEvent = System.nanoTime();
    return watch;
  }

  private void step(StackRequest request) {
    Thread thread = frame.thread();
    Frame top;
    boolean mayInterrupt;
    synchronized (frame.stack()) {
      top = frame.stack().getAcquire();
      Frame inReach = Interrupts.innermostStopped(top);
      mayInterrupt = inReach == frame;
      if (top == null || !thread.isAlive() || (!mayInterrupt && canSleep(top, inReach))) {
        frame.progress().watching = false;
        WATCHED.decrementAndGet();
        request.cancel();
        return;
      }
    }
    long atLatest = NEVER;
    try {
      if (mayInterrupt) {
        atLatest = look(top, request.take());
      }
      if (Threads.isVirtual(thread) && System.nanoTime() - lastEvent > SUSPECT_A_HOG_AFTER) {
        scope.runtime().workThreads().checkCarriers();
      }
    } finally {
      request.cancel();
      lookAgainIn(Math.max(SHORTEST_PAUSE, Math.min(atLatest, pause())));
    }
  }

  /**
   * A stopped frame further in that has no watch was not told of the stop, and so may not wake this
   * one when it leaves. A virtual thread behind a barrier may still be keeping its carrier.
   */
  private boolean canSleep(Frame top, @Nullable Frame inReach) {
    return !frame.isUnder(top)
        || (inReach == null ? !Threads.isVirtual(frame.thread()) : inReach.progress().watching);
  }

  /** Returns the longest time until the next look. */
  private long look(Frame top, WaitMark mark) {
    Thread thread = frame.thread();
    Activity activity = mark.activity();
    StackView view = StackView.of(top, frame, mark.stack(), activity);
    if (view == null || frame.stack().getAcquire() != top) {
      return NEVER; // it is just entering or leaving a frame
    }
    long spared = view.sparedFor();
    if (spared > 0 || thread.isInterrupted()) {
      return spared > 0 ? spared : NEVER;
    }
    boolean atOnce = scope.settings().interruption() == ScopeSettings.Interruption.AT_ONCE;
    ScopeStack.Remedy remedy = atOnce ? ScopeStack.Remedy.INTERRUPT : view.remedy();
    if (remedy == ScopeStack.Remedy.NONE) {
      return NEVER;
    }
    boolean running = activity == Activity.RUNNING;
    int wait = running ? 1 : view.fingerprint();
    boolean again = interruptedWaits.contains(wait) || interruptedWaits.size() == WAITS_REMEMBERED;
    long early = again ? lastInterrupt + gap - System.nanoTime() : 0;
    if (early > 0) {
      return early;
    }
    // A frame above may have passed its point of no return since the look began.
    BooleanSupplier stillThere =
        () -> Interrupts.innermostStopped(top) == frame && (running || mark.stillHolds());
    if (remedy == ScopeStack.Remedy.UNPARK) {
      LockSupport.unpark(thread);
    } else if (!Interrupts.send(frame, top, stillThere)) {
      return 0;
    }
    Objects.requireNonNull(scope.stop()).onReachedWork();
    lastInterrupt = System.nanoTime();
    if (again) {
      gap = Math.min(LONGEST_GAP, 2 * gap);
    } else {
      interruptedWaits.add(wait);
      lastEvent = lastInterrupt;
    }
    return NEVER;
  }

  /**
   * A quarter of the time since something happened, up to 25 ms, or a hundredth for an old
   * straggler. If many threads are watched it can be all of that time.
   */
  private long pause() {
    long age = System.nanoTime() - lastEvent;
    long crowded = (WATCHED.get() - 1) * PAUSE_FOR_EACH_OTHER;
    return Math.max(Math.min(age / 4, Math.max(USUAL_PAUSE, age / 100)), Math.min(age, crowded));
  }

  private void lookAgainIn(long pause) {
    scope.runtime().afterRealTime(pause, this::requestLook);
  }

  private void requestLook() {
    StackRequest request = new StackRequest(frame.thread());
    scope.runtime().run(Lane.INTERRUPT, () -> step(request));
  }
}
