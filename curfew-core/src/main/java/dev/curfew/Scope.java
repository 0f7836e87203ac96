package dev.curfew;

import static dev.curfew.Nanos.NEVER;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state machine behind {@code call}, {@code fork}, {@code callAsync} and the combinators.
 *
 * <p>Three things change, each one way, all under the tree's {@link Stripe}:
 *
 * <pre>
 * verdict   none -> the work's (decide), or the stop's (spread), whichever comes first
 * stop      none -> the first Stop to arrive, unless committed; it may come after the verdict
 * phase     OPEN -> ENDED              when nothing is pending, and there is no Ledger
 *           OPEN -> CLOSING -> ENDED   otherwise: Ending does the rest, outside the lock
 * </pre>
 *
 * <p>{@code pending} counts what the scope waits for: its own work, children, entered threads,
 * holds, waiters and running stop actions. While that is above zero the scope is a member of its
 * parent and its deadline is watched, by its own alarm or an ancestor's. This holds for an ended
 * scope too: work that arrives late links it in again, so it gets the deadline, but the scope does
 * not end a second time.
 *
 * <p>A root is always in its wheel, on the shelf if it has nothing to wait for. That is how a
 * runtime finds its scopes without keeping a second list.
 *
 * <p>Methods named {@code …Locked} need the stripe held. The others take it.
 */
final class Scope extends Alarm {
  /** How the scope relates to the thread that opened it. */
  enum Style {
    CALL,
    /** A call that gives up at its parent's reserve. */
    ATTEMPT,
    /** Answers through a task. */
    TASK
  }

  /** What became of the work's own result. */
  enum Decision {
    /** A stop came first. The caller must dispose of the result, then {@link #release}. */
    LOST,
    /** It is the outcome. The caller must {@link #release}. */
    WON,
    /** It is the outcome, and the scope has ended. */
    ENDED
  }

  private enum Opening {
    OPEN,
    STOPPED,
    REFUSED
  }

  private static final byte OPEN = 0;
  private static final byte CLOSING = 1;
  private static final byte ENDED = 2;

  private static final VarHandle PHASE = Fields.handle(MethodHandles.lookup(), "phase", byte.class);
  private static final VarHandle HANDLE =
      Fields.handle(MethodHandles.lookup(), "handle", CurfewScope.class);

  final Curfew curfew;
  final @Nullable Scope parent;
  final long openedAt;
  final long deadline;

  /** When a waiter further up may give up on this work. See {@link Reserve}. */
  final long horizon;

  /** Runs on its parent's thread, so a point of no return covers the parent too. */
  final boolean inline;

  /** Opened past the parent's point of no return, so the parent's stop does not apply. */
  final boolean sheltered;

  final boolean outlastsShutdown;
  private final boolean sharesParentAlarm;

  volatile @Nullable Stop stop;

  /** Past the point of no return. A stop still passes through to the earlier children. */
  volatile boolean committed;

  private volatile @Nullable CurfewScope handle;

  // Guarded by the stripe.
  @Nullable Verdict verdict;
  @Nullable Ledger ledger;
  @Nullable Member firstMember;
  private @Nullable Task<?> unanswered;
  private int pending = 1;
  private byte phase;
  private boolean started;

  private Scope(Curfew curfew, @Nullable Scope parent, Style style, Wheel wheel, long now) {
    super(wheel);
    this.curfew = curfew;
    this.parent = parent;
    this.openedAt = now;
    this.started = curfew.join; // its inputs have
    this.inline = style != Style.TASK;
    this.sheltered = parent != null && parent.committed;
    this.outlastsShutdown = parent == null ? curfew.detached : sheltered || parent.outlastsShutdown;

    CurfewRuntime runtime = wheel.runtime;
    long own = runtime.observeOnly ? NEVER : Nanos.plus(now, curfew.budget);
    if (parent == null || sheltered || parent.deadline == NEVER) {
      deadline = own;
      horizon = own;
      sharesParentAlarm = false;
    } else {
      boolean sameClock = parent.runtime() == runtime;
      long shift = sameClock ? 0 : now - parent.runtime().now();
      long giveUp = style == Style.CALL ? parent.horizon : Reserve.giveUpAt(parent, now - shift);
      deadline =
          Math.min(own, Nanos.plus(style == Style.ATTEMPT ? giveUp : parent.deadline, shift));
      horizon = Math.min(deadline, Nanos.plus(giveUp, shift));
      sharesParentAlarm = sameClock && deadline == parent.deadline;
    }
  }

  /** Makes a scope that nothing knows of yet. {@link #open} must follow. */
  static Scope create(
      Curfew curfew, @Nullable Scope enclosing, Style style, CurfewRuntime runtime, long now) {
    Scope parent = curfew.detached ? null : enclosing;
    int stripe = parent == null ? Stripe.indexOfThisThread() : parent.wheel.stripe.index;
    Scope scope = new Scope(curfew, parent, style, runtime.timer.wheel(stripe), now);
    if (curfew.detached && enclosing != null) {
      Lineage.tags(enclosing)
          .forEach(
              (key, value) -> scope.ledgerLocked().tag(key, curfew.tags.getOrDefault(key, value)));
    }
    if (runtime.listener != null && runtime.listener.hearsEveryScope && !curfew.join) {
      Ledger ledger = scope.ledgerLocked(); // not shared yet, so the lock is not needed
      ledger.listener = runtime.listener.opened(scope.handle());
    }
    return scope;
  }

  // Starting

  /**
   * Joins the parent and starts the deadline.
   *
   * @param work stands for the work
   * @param starts whether the work starts now; otherwise {@link #start} follows
   * @param task the task that a stop is to answer, if the scope is not stopped already
   * @return false if the scope is stopped, in which case the caller answers
   * @throws Refusal if the runtime is closed
   */
  boolean open(Member work, boolean starts, @Nullable Task<?> task) {
    Opening opening = locked(() -> openLocked(work, starts, task));
    if (opening == Opening.REFUSED) {
      throw new Refusal(this, () -> "its runtime is closed", null);
    }
    return opening == Opening.OPEN;
  }

  private Opening openLocked(Member work, boolean starts, @Nullable Task<?> task) {
    if (parent != null) {
      parent.retainLocked();
    }
    attachLocked();
    noticeLocked(openedAt);
    if (stop != null) {
      return Opening.STOPPED;
    }
    unanswered = task;
    // Read under the lock, so that close() either finds this scope or is seen by it.
    if (runtime().refuses(this)) {
      return Opening.REFUSED;
    }
    started = starts;
    addLocked(work);
    return Opening.OPEN;
  }

  /** Starts work that had to wait. Returns false, and the work must not run, if it is too late. */
  boolean start(Member waiting, Member work, long now) {
    return locked(
        () -> {
          noticeLocked(now);
          if (verdict != null) {
            return false;
          }
          started = true;
          if (ledger != null) {
            ledger.startedAt = now;
          }
          return handOverLocked(waiting, work);
        });
  }

  /** Lets another member stand for the work. Returns false, without adding it, if stopped. */
  boolean handOverLocked(Member from, Member to) {
    removeLocked(from);
    if (stop == null) {
      addLocked(to);
    }
    return stop == null;
  }

  // Answering

  /** Offers the work's result as the outcome. Anything but success cancels the children. */
  Decision decide(Member work, Verdict result) {
    return locked(() -> decideLocked(work, result));
  }

  private Decision decideLocked(Member work, Verdict result) {
    removeLocked(work);
    // An executor can throw and still run the job. Work that has started is past refusing.
    if (verdict != null || (started && work instanceof Launch)) {
      return Decision.LOST;
    }
    verdict = result;
    unanswered = null;
    if (result != Verdict.SUCCESS) {
      cancelChildrenLocked();
    } else if (pending == 1 && ledger == null && (parent == null || parent.pending > 1)) {
      releaseLocked(); // the usual case: nothing can need closing, here or above
      return Decision.ENDED;
    }
    return Decision.WON;
  }

  /**
   * Stops a task's scope if it has no outcome yet. Returns the task if this stop is now its
   * outcome.
   *
   * @param callerAnswers whether the caller, not a stop thread, will then call {@link #answerStop}
   */
  @Nullable Task<?> stopUnanswered(Stop reason, boolean callerAnswers) {
    return this.<@Nullable Task<?>>locked(
        () -> {
          if (verdict != null) {
            return null;
          }
          Task<?> task = committed ? null : unanswered;
          if (callerAnswers && !committed) {
            unanswered = null;
          }
          stopLocked(reason);
          return task;
        });
  }

  /** Answers a stopped scope's task. Work that never started is released on its behalf. */
  void answerStop(Runnable answer) {
    if (started) {
      answer.run();
    } else {
      Ending.releaseAndAnswer(this, null, answer);
    }
  }

  // Stopping

  void stop(Stop reason) {
    update(() -> stopLocked(reason));
  }

  /** The stop, if there is one or ought to be by now. */
  @Nullable Stop poll() {
    // A stale read of the phase is harmless: until it ends, a scope is told of every stop.
    if (stop == null && !committed && (deadline != NEVER || phase == ENDED)) {
      long now = runtime().now();
      if (now >= deadline || phase == ENDED) {
        update(
            () -> {
              retainLocked();
              noticeLocked(now);
            });
        release();
      }
    }
    return stop;
  }

  @Override
  void onDue(long now) {
    wheel.arm(this, NEVER);
    if (stop != null) {
      Stragglers.onGraceOverLocked(this);
    } else if (!runtime().observeOnly) {
      stopLocked(Stop.deadline(this, now));
    } else if (verdict == null && !committed) {
      ledgerLocked().onOverdueLocked();
    }
  }

  /** Stops the scope if its deadline has passed, starting from the ancestor that set it. */
  void noticeLocked(long now) {
    if (now < deadline || stop != null || committed) {
      return;
    }
    Scope owner = this;
    while (owner.sharesParentAlarm && owner.parent != null) {
      owner = owner.parent;
    }
    Stop late = Stop.deadline(owner, now);
    owner.stopLocked(late);
    stopLocked(late); // in case the owner's stop was spent before this scope was linked in
  }

  void stopLocked(Stop reason) {
    ArrayDeque<Scope> scopes = new ArrayDeque<>(4);
    scopes.add(this);
    spreadLocked(scopes, reason);
  }

  private void cancelChildrenLocked() {
    if (firstMember != null) {
      ArrayDeque<Scope> children = new ArrayDeque<>();
      addChildrenLocked(children);
      spreadLocked(children, Stop.cancel(this, "its parent failed"));
    }
  }

  private static void spreadLocked(ArrayDeque<Scope> scopes, Stop reason) {
    for (Scope scope = scopes.poll(); scope != null; scope = scopes.poll()) {
      if (scope.stop == null) {
        if (!scope.committed) {
          scope.markLocked(reason);
        }
        scope.addChildrenLocked(scopes);
      }
    }
  }

  private void addChildrenLocked(ArrayDeque<Scope> scopes) {
    for (Member member = firstMember; member != null; member = member.nextMember) {
      if (member instanceof Scope child && !child.sheltered) {
        scopes.add(child);
      }
    }
  }

  private void markLocked(Stop reason) {
    stop = reason;
    if (verdict == null) {
      verdict = reason.verdict();
    }
    if (pending > 0) {
      // An inherited stop can be older than this scope, or than the work that came after its end.
      long now = phase == ENDED ? runtime().now() : Math.max(openedAt, reason.timeIn(runtime()));
      if (phase != ENDED && !ledgerLocked().resourcesClosed) {
        ledgerLocked().onStopLocked(now);
      }
      wheel.arm(this, Nanos.plus(now, runtime().grace));
    }
    for (Member member = firstMember; member != null; member = member.nextMember) {
      member.onStop(reason);
    }
    Task<?> task = unanswered;
    if (task != null) {
      unanswered = null;
      task.onStopLocked();
      wheel.deliver(() -> answerStop(task::answerWithStop));
    }
  }

  // Ending

  /** Keeps the scope from ending, or makes an ended one watch its deadline again. */
  void retain() {
    update(() -> retainLocked());
  }

  void retainLocked() {
    for (Scope scope = this; scope != null && scope.pending++ == 0; scope = scope.parent) {
      scope.attachLocked();
    }
  }

  /** Runs a job on a stop thread, and keeps the scope from ending until it has. */
  void deliverBeforeEndLocked(Runnable job) {
    retainLocked();
    wheel.deliver(
        () -> {
          try {
            job.run();
          } finally {
            release();
          }
        });
  }

  /** Undoes one {@link #retain}, or accounts for the work. May end scopes on this thread. */
  void release() {
    release(null);
  }

  /** The same, for a member that leaves. */
  void release(@Nullable Member member) {
    Ending.closeUpwards(releaseWithoutClosing(member));
  }

  /** Returns the scope, this one or an ancestor, that the caller must now close. */
  @Nullable Scope releaseWithoutClosing(@Nullable Member member) {
    return this.<@Nullable Scope>locked(
        () -> {
          if (member != null) {
            removeLocked(member);
          }
          return releaseLocked();
        });
  }

  /** Ends a scope that has been closed. Returns the ancestor to close next, if any. */
  @Nullable Scope endLocked() {
    PHASE.setRelease(this, ENDED);
    if (parent != null && ledger != null && ledger.doubt != null) {
      parent.doubtLocked(ledger.doubt);
    }
    return releaseLocked();
  }

  /** Records that the end of some work could not be seen, in the nearest scope still to end. */
  void doubtLocked(String why) {
    Scope open = this;
    while (open != null && open.phase == ENDED) {
      open = open.parent;
    }
    if (open != null && open.ledgerLocked().doubt == null) {
      open.ledgerLocked().doubt = why;
    }
  }

  @Nullable Scope releaseLocked() {
    for (Scope scope = this; scope != null && --scope.pending == 0; scope = scope.parent) {
      // What is left are stop actions that nobody withdrew. They will never run.
      while (scope.firstMember != null) {
        scope.removeLocked(scope.firstMember);
      }
      if (scope.phase == OPEN && scope.ledger != null) {
        scope.phase = CLOSING;
        scope.pending = 1;
        Stragglers.onClosingLocked(scope);
        return scope;
      }
      PHASE.setRelease(scope, ENDED);
      scope.wheel.disarm(scope);
      if (scope.parent != null) {
        scope.parent.removeLocked(scope);
      }
    }
    return null;
  }

  /** Links in a scope that has become pending. The caller retains the parent. */
  private void attachLocked() {
    long time = runtime().observeOnly ? Nanos.plus(openedAt, curfew.budget) : deadline;
    // An ancestor's alarm may be spent if this scope had ended, or a stop passed it by.
    boolean watched = sharesParentAlarm && phase == OPEN && parent != null && !parent.committed;
    if (!watched && slot == UNARMED) {
      wheel.arm(this, stop == null ? time : Nanos.plus(runtime().now(), runtime().grace));
    }
    if (parent != null) {
      parent.addLocked(this);
      Stop inherited = parent.stop;
      if (inherited != null && !sheltered) {
        stopLocked(inherited);
      }
    }
  }

  // Members

  void addLocked(Member member) {
    if (firstMember != null) {
      firstMember.previousMember = member;
      member.nextMember = firstMember;
    }
    firstMember = member;
  }

  /** Does nothing if it is not a member. */
  void removeLocked(Member member) {
    Member previous = member.previousMember;
    Member next = member.nextMember;
    if (previous != null) {
      previous.nextMember = next;
      member.previousMember = null;
    } else if (firstMember == member) {
      firstMember = next;
    }
    if (next != null) {
      next.previousMember = previous;
      member.nextMember = null;
    }
  }

  // State

  /** Whether any of the work has run. It no longer changes once the scope is stopped. */
  boolean started() {
    return started;
  }

  boolean hasEndedLocked() {
    return phase == ENDED;
  }

  /** A check without the lock, which may say no for a scope that has only just ended. */
  boolean endedBeyondDoubt() {
    return (byte) PHASE.getAcquire(this) == ENDED && (ledger == null || ledger.doubt == null);
  }

  /** Whether work is going on under this scope, so that a stop would have something to reach. */
  boolean isBusyLocked() {
    return pending > (phase == CLOSING ? 1 : 0);
  }

  /** Whether anything but children keeps the scope from ending. */
  boolean hasOwnWorkLocked() {
    int own = pending;
    for (Member member = firstMember; member != null; member = member.nextMember) {
      own -= member instanceof Scope ? 1 : 0;
    }
    return own > 0;
  }

  Ledger ledgerLocked() {
    if (ledger == null) {
      ledger = new Ledger(this);
    }
    return ledger;
  }

  CurfewRuntime runtime() {
    return wheel.runtime;
  }

  /** The public face of this scope, made on first use. */
  CurfewScope handle() {
    CurfewScope existing = handle;
    if (existing != null) {
      return existing;
    }
    CurfewScope fresh = new CurfewScope(this);
    existing = (CurfewScope) HANDLE.compareAndExchange(this, null, fresh);
    return existing == null ? fresh : existing;
  }

  <T extends @Nullable Object> T locked(Supplier<T> section) {
    return wheel.stripe.locked(section);
  }

  void update(Runnable section) {
    wheel.stripe.update(section);
  }
}
