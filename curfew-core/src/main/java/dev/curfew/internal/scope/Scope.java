package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.NEVER;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.curfew.Verdict;
import dev.curfew.internal.base.Fields;
import dev.curfew.internal.base.ListNode;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.failure.Refusal;
import dev.curfew.internal.timer.Alarm;
import dev.curfew.internal.timer.Stripe;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The state machine behind every use of a curfew.
 *
 * <p>Four things change, each one way, all under the one lock of the tree, its {@link Stripe}:
 *
 * <pre>
 * started   false -> true              open or start, unless there is a verdict already
 * verdict   none -> the work's         decide
 *           none -> the stop's         mark; overrule undoes it for work that the stop spared
 * stop      none -> the first Stop     mark, unless past the point of no return
 * phase     OPEN -> ENDED              release, when nothing is pending and there are no details
 *           OPEN -> CLOSING -> ENDED   release, then Ending outside the lock, then end
 * </pre>
 *
 * <p>{@code pending} counts what the scope waits for: its own work, children, entered threads,
 * holds, waiters and running stop actions. While that is above zero the scope is among its parent's
 * children and its deadline is watched, by its own alarm or an ancestor's. This holds for an ended
 * scope too: work that arrives late links it in again, so it gets the deadline, but the scope does
 * not end a second time.
 *
 * <p>A root is always in its wheel, armed at {@code NEVER} if it needs no alarm of its own. That is
 * how a runtime finds its scopes without keeping a second list.
 *
 * <p>The lock is taken with a lambda, which is the only form that lets go of it after a stack
 * overflow. The checker of {@code GuardedBy} cannot see that, nor that a tree shares one stripe. So
 * it is off where the lock is taken, and where a parent or a child is touched.
 */
public final class Scope extends Alarm {
  /** How the scope relates to the thread that opened it. */
  public enum Style {
    CALL,
    /** A call that gives up at its parent's reserve. */
    ATTEMPT,
    /** The work goes on elsewhere, and a stop answers the caller at once. */
    TASK
  }

  /** What became of the work's own result. */
  public enum Decision {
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

  /** From this depth on, a finished scope may leave the tree before its children. */
  private static final byte DEEP = 64;

  // Not an enum, since storing a reference costs a fence under G1.
  private static final byte OPEN = 0;
  private static final byte CLOSING = 1;
  private static final byte ENDED = 2;

  private static final VarHandle PHASE = Fields.handle(MethodHandles.lookup(), "phase", byte.class);
  private static final VarHandle FACADE =
      Fields.handle(MethodHandles.lookup(), "facade", Object.class);

  private final Stripe stripe;
  private final ScopeRuntime runtime;
  private final ScopeSettings settings;
  private final long openedAt;
  private final long deadline;
  private final long wantedBy;
  private final boolean sharesParentAlarm;
  private final boolean inline;
  private final boolean independent;
  private final boolean outlastsShutdown;
  private final byte depth;

  // Written under the stripe, and also read without it.
  private volatile @Nullable Stop stop;
  private volatile boolean pastPointOfNoReturn;
  private @Nullable Scope parent;
  private @Nullable Verdict verdict;
  private @Nullable ScopeDetails details;
  private boolean started;
  private byte phase;

  @GuardedBy("stripe")
  private int pending = 1;

  @GuardedBy("stripe")
  private int children;

  @GuardedBy("stripe")
  private @Nullable Alarm firstChild;

  @GuardedBy("stripe")
  private @Nullable StopTarget firstTarget;

  /** What to run if a stop becomes the outcome. */
  @GuardedBy("stripe")
  private @Nullable Runnable onStopAsOutcome;

  /**
   * If set, it gets an ancestor's stop in place of this scope, and passes it on when it sees fit.
   */
  private @Nullable Consumer<Stop> stopGate;

  private volatile @Nullable Object facade;

  /**
   * Makes a scope that nothing knows of yet. {@link #open} must follow.
   *
   * @param independent whether the parent's deadline and stop do not apply, because the scope opens
   *     in its clean-up or past its point of no return
   */
  Scope(
      ScopeSettings settings,
      @Nullable Scope parent,
      Style style,
      ScopeRuntime runtime,
      Stripe stripe,
      long now,
      Deadline deadline,
      boolean independent) {
    super(runtime.timer().wheel(stripe));
    this.stripe = stripe;
    this.runtime = runtime;
    this.settings = settings;
    this.parent = parent;
    this.openedAt = now;
    this.deadline = deadline.at();
    this.wantedBy = deadline.wantedBy();
    this.sharesParentAlarm = deadline.inherited();
    this.inline = style != Style.TASK;
    this.independent = independent;
    this.outlastsShutdown =
        parent == null ? settings.detached() : independent || parent.outlastsShutdown;
    this.depth = parent == null ? 0 : (byte) Math.min(parent.depth + 1, DEEP);
    this.started = settings.passive(); // the work that it waits for has started elsewhere
  }

  // Starting

  /** Before {@link #open}. The gate must not block. */
  public void gateStopsWith(Consumer<Stop> gate) {
    stopGate = gate;
  }

  /**
   * Joins the parent and starts the deadline.
   *
   * @param work stands for the work
   * @param starts whether the work starts now; otherwise {@link #start} follows
   * @param onStopAsOutcome runs, and must not block, if a later stop comes before any result
   * @return false if the scope is stopped already
   * @throws Refusal if the runtime is closed
   */
  @SuppressWarnings("GuardedBy")
  public boolean open(
      @Nullable StopTarget work, boolean starts, @Nullable Runnable onStopAsOutcome) {
    Opening opening = stripe.locked(() -> openLocked(work, starts, onStopAsOutcome));
    if (opening == Opening.REFUSED) {
      throw Errors.refusal(this, () -> "its runtime is closed", null);
    }
    return opening == Opening.OPEN;
  }

  @GuardedBy("stripe")
  private Opening openLocked(@Nullable StopTarget work, boolean starts, @Nullable Runnable onStop) {
    retainParent();
    link();
    stopIfOverdue(openedAt);
    if (stop != null) {
      return Opening.STOPPED;
    }
    onStopAsOutcome = onStop;
    // Read under the lock, so that a shutdown either finds this scope or is seen by it.
    if (!settings.passive() && runtime.refuses(outlastsShutdown)) {
      return Opening.REFUSED;
    }
    started = starts;
    add(work);
    return Opening.OPEN;
  }

  /** Starts work that had to wait. Returns false, and the work must not run, if it is too late. */
  @SuppressWarnings("GuardedBy")
  public boolean start(@Nullable StopTarget waiting, StopTarget work, long now) {
    return stripe.locked(() -> startLocked(waiting, work, now));
  }

  @GuardedBy("stripe")
  private boolean startLocked(@Nullable StopTarget waiting, StopTarget work, long now) {
    stopIfOverdue(now);
    if (verdict != null) {
      return false;
    }
    started = true;
    if (details != null) {
      details.onStart(now);
    }
    remove(waiting);
    add(work);
    return true;
  }

  /** Lets another target stand for the work. It is told at once if the scope has stopped. */
  @SuppressWarnings("GuardedBy")
  public void handOver(StopTarget from, StopTarget to) {
    stripe.update(() -> handOverLocked(from, to));
  }

  @GuardedBy("stripe")
  private void handOverLocked(StopTarget from, StopTarget to) {
    remove(from);
    addAndTell(to);
  }

  // Answering

  /** Offers the work's result as the outcome. Anything but success stops the work that it began. */
  @SuppressWarnings("GuardedBy")
  public Decision decide(@Nullable StopTarget work, Verdict result) {
    return stripe.locked(() -> decideLocked(work, result));
  }

  @GuardedBy("stripe")
  private Decision decideLocked(@Nullable StopTarget work, Verdict result) {
    remove(work);
    // An executor can throw and still run the job. Work that has started is past refusing.
    boolean tooLate = result == Verdict.REJECTED && started && work != null && work.isWaiting();
    if (verdict != null || tooLate) {
      return Decision.LOST;
    }
    verdict = result;
    onStopAsOutcome = null;
    if (result != Verdict.SUCCESS) {
      stopWorkAfterFailure();
    } else if (pending == 1 && details == null && parentOutlivesThis()) {
      countDown(); // the usual case: nothing can need closing, here or above
      return Decision.ENDED;
    }
    return Decision.WON;
  }

  /** Makes the work's result the outcome after all, since it was clean-up that the stop spared. */
  public void overrule(Verdict result) {
    stripe.update(() -> verdict = result);
  }

  // Stopping

  @SuppressWarnings("GuardedBy")
  public void stop(Stop reason) {
    stripe.update(() -> spread(reason));
  }

  /**
   * Stops the scope if it has no outcome yet. Returns whether this stop is now its outcome.
   *
   * @param callerAnswers whether the caller then does what {@code onStopAsOutcome} would have done
   */
  @SuppressWarnings("GuardedBy")
  public boolean stopUnanswered(Stop reason, boolean callerAnswers) {
    return stripe.locked(() -> stopUnansweredLocked(reason, callerAnswers));
  }

  @GuardedBy("stripe")
  private boolean stopUnansweredLocked(Stop reason, boolean callerAnswers) {
    if (verdict != null) {
      return false;
    }
    if (callerAnswers && !pastPointOfNoReturn) {
      onStopAsOutcome = null;
    }
    spread(reason);
    return !pastPointOfNoReturn;
  }

  /** The stop, if there is one or ought to be by now. */
  public @Nullable Stop poll() {
    // A stale read of the phase is harmless: until it ends, a scope is told of every stop.
    if (stop == null && !pastPointOfNoReturn && (deadline != NEVER || phase == ENDED)) {
      long now = runtime.now();
      if (now >= deadline || phase == ENDED) {
        retainAndAddUnlessStopped(null, now);
        release();
      }
    }
    return stop;
  }

  /**
   * Keeps later stops from this scope and its nearest {@code ancestors} ancestors, up to one that
   * has stopped.
   */
  public void passPointOfNoReturn(int ancestors) {
    stripe.update(
        () -> {
          Scope next = this;
          for (int i = 0; i <= ancestors && next != null && next.stop == null; i++) {
            next.pastPointOfNoReturn = true;
            next = next.parent;
          }
        });
  }

  @Override
  @SuppressWarnings("GuardedBy") // the timer holds the stripe
  protected void onDue(long now) {
    arm(NEVER);
    if (stop != null) {
      if (markAsStraggler()) {
        runBeforeEnd(() -> Stragglers.announce(this));
      }
    } else if (!runtime.settings().observeOnly()) {
      spread(Stop.deadline(this, now));
    } else if (verdict == null && !pastPointOfNoReturn) {
      requireDetails().onOverdue();
      ScopeObserver told = observerOfTrouble();
      if (told != null) {
        runBeforeEnd(() -> told.overdue(this));
      }
    }
  }

  /** Stops the scope if its deadline has passed, starting from the ancestor that set it. */
  @GuardedBy("stripe")
  @SuppressWarnings("GuardedBy")
  private void stopIfOverdue(long now) {
    if (now < deadline || stop != null || pastPointOfNoReturn) {
      return;
    }
    Scope owner = this;
    boolean gated = false;
    while (owner.sharesParentAlarm && owner.parent != null) {
      gated |= owner.stopGate != null;
      owner = owner.parent;
    }
    Stop late = Stop.deadline(owner, now);
    owner.spread(late);
    if (!gated) {
      spread(late); // in case the owner's stop was spent before this scope was linked in
    }
  }

  @GuardedBy("stripe")
  private void stopWorkAfterFailure() {
    for (StopTarget target = firstTarget; target != null; target = ListNode.after(target)) {
      if (target.stopsOnFailure()) {
        spread(Stop.cancel(this, "its work failed"));
        return;
      }
    }
    if (firstChild != null) {
      Stop reason = Stop.cancel(this, "its parent failed");
      spread(offerToChildren(reason, new ArrayDeque<>()), reason);
    }
  }

  @GuardedBy("stripe")
  private void spread(Stop reason) {
    ArrayDeque<Scope> scopes = new ArrayDeque<>(4);
    scopes.add(this);
    spread(scopes, reason);
  }

  /** A stop passes through a scope that is past its point of no return, to its earlier children. */
  @SuppressWarnings("GuardedBy")
  private static void spread(ArrayDeque<Scope> scopes, Stop reason) {
    for (Scope scope = scopes.poll(); scope != null; scope = scopes.poll()) {
      if (scope.stop == null) {
        if (!scope.pastPointOfNoReturn) {
          scope.mark(reason);
        }
        scope.offerToChildren(reason, scopes);
      }
    }
  }

  @GuardedBy("stripe")
  private ArrayDeque<Scope> offerToChildren(Stop reason, ArrayDeque<Scope> toStop) {
    for (Alarm child = firstChild; child != null; child = ListNode.after(child)) {
      if (((Scope) child).inherits(reason)) {
        toStop.add((Scope) child);
      }
    }
    return toStop;
  }

  /** Whether the parent's stop is to stop this scope now. */
  private boolean inherits(Stop reason) {
    Consumer<Stop> gate = stopGate;
    if (independent) {
      return false;
    } else if (gate != null) {
      stripe.afterUnlock(() -> gate.accept(reason));
    }
    return gate == null;
  }

  @GuardedBy("stripe")
  private void mark(Stop reason) {
    stop = reason;
    if (reason.origin() != this) {
      reason.onReachedWork();
    }
    if (verdict == null) {
      verdict = reason.verdict();
    }
    if (pending > 0) {
      // An inherited stop can be older than this scope, or than the work that came after its end.
      long now = phase == ENDED ? runtime.now() : Math.max(openedAt, reason.timeIn(runtime));
      if (phase != ENDED && requireDetails().onStop(now)) {
        stripe.afterUnlock(() -> Ending.onStop(this));
      }
      arm(Nanos.plus(now, runtime.settings().gracePeriod()));
    }
    Handover handover = new Handover();
    for (StopTarget target = firstTarget; target != null; target = ListNode.after(target)) {
      target.onStop(handover);
    }
    if (onStopAsOutcome != null) {
      stripe.afterUnlock(onStopAsOutcome);
      onStopAsOutcome = null;
    }
  }

  /** Work that never started is no straggler, nor is a scope that only waits for its children. */
  @GuardedBy("stripe")
  private boolean markAsStraggler() {
    boolean onlyTellingOfItsEnd = requireDetails().resourcesClosed() && !isBusy();
    return started
        && !settings.passive()
        && !onlyTellingOfItsEnd
        && pending > children
        && requireDetails().markAsStraggler();
  }

  /** For work that is left at shutdown. If it returns true, the caller must {@link #release}. */
  @SuppressWarnings("GuardedBy")
  boolean retainAsStraggler() {
    return stripe.locked(() -> retainAsStragglerLocked());
  }

  @GuardedBy("stripe")
  private boolean retainAsStragglerLocked() {
    boolean marked = markAsStraggler();
    if (marked) {
      countUp();
    }
    return marked;
  }

  // Work that joins and leaves

  /** Keeps the scope from ending, or makes an ended one watch its deadline again. */
  public void retain() {
    retain(null);
  }

  /** The same for a target, which is told at once if the scope has stopped. */
  @SuppressWarnings("GuardedBy")
  public void retain(@Nullable StopTarget target) {
    stripe.update(() -> retainLocked(target));
  }

  @GuardedBy("stripe")
  private void retainLocked(@Nullable StopTarget target) {
    countUp();
    if (target != null) {
      addAndTell(target);
    }
  }

  /** Retains in any case. Adds the target only if no stop has come or is due, and says whether. */
  @SuppressWarnings("GuardedBy")
  public boolean retainAndAddUnlessStopped(@Nullable StopTarget target, long now) {
    return stripe.locked(() -> retainAndAddUnlessStoppedLocked(target, now));
  }

  @GuardedBy("stripe")
  private boolean retainAndAddUnlessStoppedLocked(@Nullable StopTarget target, long now) {
    countUp();
    stopIfOverdue(now);
    if (stop == null) {
      add(target);
    }
    return stop == null;
  }

  /**
   * Adds a target that does not keep the scope from ending, and is dropped at the end. If the scope
   * has stopped, it retains instead and returns false.
   */
  @SuppressWarnings("GuardedBy")
  public boolean watch(StopTarget target) {
    return stripe.locked(() -> watchLocked(target));
  }

  @GuardedBy("stripe")
  private boolean watchLocked(StopTarget target) {
    if (stop != null) {
      countUp();
    } else if (isBusy()) {
      add(target);
    }
    return stop == null;
  }

  /** Removes a target, unless the scope has stopped. Returns whether it is spared the stop. */
  @SuppressWarnings("GuardedBy")
  public boolean unwatch(StopTarget target) {
    return stripe.locked(() -> unwatchLocked(target));
  }

  @GuardedBy("stripe")
  private boolean unwatchLocked(StopTarget target) {
    if (stop == null) {
      remove(target);
    }
    return stop == null;
  }

  /** Undoes one {@link #retain}, or accounts for the work. May end scopes on this thread. */
  public void release() {
    release(null);
  }

  /** The same, for a target that leaves. */
  public void release(@Nullable StopTarget target) {
    Ending.closeUpwards(releaseWithoutClosing(target));
  }

  /** Removes a target, and releases too unless the scope has stopped. Says whether it released. */
  @SuppressWarnings("GuardedBy")
  public boolean releaseUnlessStopped(StopTarget target) {
    @Nullable Scope[] toClose = {null};
    boolean released =
        stripe.locked(
            () -> {
              remove(target);
              toClose[0] = stop == null ? countDown() : null;
              return stop == null;
            });
    Ending.closeUpwards(toClose[0]);
    return released;
  }

  /** Returns the scope, this one or an ancestor, that the caller must now close. */
  @SuppressWarnings("GuardedBy")
  public @Nullable Scope releaseWithoutClosing(@Nullable StopTarget target) {
    return stripe.<@Nullable Scope>locked(() -> releaseWithoutClosingLocked(target));
  }

  @GuardedBy("stripe")
  private @Nullable Scope releaseWithoutClosingLocked(@Nullable StopTarget target) {
    remove(target);
    return countDown();
  }

  /**
   * Releases the work and records its answer. If there is nothing to close, records the end too.
   */
  @SuppressWarnings("GuardedBy")
  @Nullable Scope releaseAnswered(@Nullable Throwable failure, long now) {
    return stripe.<@Nullable Scope>locked(() -> releaseAnsweredLocked(failure, now));
  }

  @GuardedBy("stripe")
  private @Nullable Scope releaseAnsweredLocked(@Nullable Throwable failure, long now) {
    ScopeDetails noted = requireDetails();
    noted.onAnswer(failure, now);
    Scope next = countDown();
    if (next == this && !noted.ownsResources()) {
      noted.onResourcesClosed(now);
    }
    return next;
  }

  /** Ends a scope that has been closed. Returns the ancestor to close next, if any. */
  @SuppressWarnings("GuardedBy")
  @Nullable Scope end() {
    return stripe.<@Nullable Scope>locked(() -> endLocked());
  }

  @GuardedBy("stripe")
  private @Nullable Scope endLocked() {
    PHASE.setRelease(this, ENDED);
    String doubt = requireDetails().onEnd();
    if (doubt != null) {
      markUnconfirmed(parent, doubt);
    }
    return countDown();
  }

  /** Records that the end of some work could not be seen, in the nearest scope still to end. */
  public void unconfirmed(String why) {
    stripe.update(() -> markUnconfirmed(this, why));
  }

  @SuppressWarnings("GuardedBy")
  private static void markUnconfirmed(@Nullable Scope from, String why) {
    Scope open = from;
    while (open != null && open.phase == ENDED) {
      open = open.parent;
    }
    if (open != null) {
      open.requireDetails().onUnconfirmed(why);
    }
  }

  @GuardedBy("stripe")
  @SuppressWarnings("GuardedBy")
  private void countUp() {
    for (Scope scope = this; scope != null && scope.pending++ == 0; scope = scope.parent) {
      scope.link();
    }
  }

  /** Returns the scope, this one or an ancestor, that has reached CLOSING. */
  @GuardedBy("stripe")
  @SuppressWarnings("GuardedBy")
  private @Nullable Scope countDown() {
    if (depth == DEEP && children > 0 && pending == children + 1) {
      passChildrenUp();
    }
    for (Scope scope = this; scope != null && --scope.pending == 0; scope = scope.parent) {
      // What is left are stop actions that nobody withdrew. They will never run.
      while (scope.firstTarget != null) {
        scope.remove(scope.firstTarget);
      }
      if (scope.phase == OPEN && scope.details != null) {
        scope.phase = CLOSING;
        scope.pending = 1;
        if (scope.stop != null && !scope.willFire() && scope.details.ownsResources()) {
          // The grace period was used up waiting for a child. The resources get one of their own.
          scope.arm(Nanos.plus(scope.runtime.now(), scope.runtime.settings().gracePeriod()));
        }
        return scope;
      }
      PHASE.setRelease(scope, ENDED);
      scope.disarm();
      if (scope.parent != null) {
        scope.parent.firstChild = ListNode.remove(scope.parent.firstChild, scope);
        scope.parent.children--;
      }
    }
    return null;
  }

  /**
   * Lets a scope that has succeeded, and adds nothing to its parent, end before its children.
   * Otherwise a poller whose every round forks the next would keep all its rounds for ever.
   */
  @GuardedBy("stripe")
  @SuppressWarnings("GuardedBy")
  private void passChildrenUp() {
    Scope heir = Objects.requireNonNull(parent);
    boolean sameStop =
        !independent
            && stopGate == null
            && !pastPointOfNoReturn
            && runtime == heir.runtime
            && deadline == heir.deadline;
    boolean idle = firstTarget == null && (details == null || details.canEndEarly());
    if (verdict != Verdict.SUCCESS || stop != null || !sameStop || !idle) {
      return;
    }
    Map<String, String> tags = ownTags();
    while (firstChild instanceof Scope child) {
      firstChild = ListNode.remove(firstChild, child);
      heir.firstChild = ListNode.add(heir.firstChild, child);
      child.parent = heir;
      Map<String, String> kept = child.ownTags();
      tags.forEach((key, value) -> child.requireDetails().tag(key, kept.getOrDefault(key, value)));
    }
    heir.children += children;
    heir.pending += children;
    pending -= children;
    children = 0;
  }

  /** Links in a scope that has become pending. The caller retains the parent. */
  @GuardedBy("stripe")
  @SuppressWarnings("GuardedBy")
  private void link() {
    Scope above = parent;
    // An ancestor's alarm may be spent if this scope had ended, or a stop passed it by.
    boolean watched =
        sharesParentAlarm && phase == OPEN && above != null && !above.pastPointOfNoReturn;
    if (!watched && !isInWheel()) {
      ScopeRuntime.Settings shared = runtime.settings();
      long due = shared.observeOnly() ? Nanos.plus(openedAt, settings.budget()) : deadline;
      arm(stop == null ? due : Nanos.plus(runtime.now(), shared.gracePeriod()));
    }
    if (above != null) {
      above.firstChild = ListNode.add(above.firstChild, this);
      above.children++;
      Stop inherited = above.stop;
      if (inherited != null && inherits(inherited)) {
        spread(inherited);
      }
    }
  }

  @GuardedBy("stripe")
  @SuppressWarnings("GuardedBy")
  private void retainParent() {
    if (parent != null) {
      parent.countUp();
    }
  }

  @GuardedBy("stripe")
  @SuppressWarnings("GuardedBy")
  private boolean parentOutlivesThis() {
    return parent == null || parent.pending > 1;
  }

  /** Whether work is going on under this scope, so that a stop would have something to reach. */
  @GuardedBy("stripe")
  private boolean isBusy() {
    return pending > (phase == CLOSING ? 1 : 0);
  }

  @GuardedBy("stripe")
  private void add(@Nullable StopTarget target) {
    if (target != null) {
      firstTarget = ListNode.add(firstTarget, target);
    }
  }

  @GuardedBy("stripe")
  private void addAndTell(StopTarget target) {
    add(target);
    if (stop != null) {
      target.onStop(new Handover());
    }
  }

  @GuardedBy("stripe")
  private void remove(@Nullable StopTarget target) {
    if (target != null) {
      firstTarget = ListNode.remove(firstTarget, target);
    }
  }

  @GuardedBy("stripe")
  private void runBeforeEnd(Runnable job) {
    countUp();
    new Handover().run(Lane.CALLBACK, () -> releaseAfter(job));
  }

  /** Runs a job, and then undoes one {@link #retain}. */
  public void releaseAfter(Runnable job) {
    try {
      job.run();
    } finally {
      release();
    }
  }

  /** Exists only while the stripe is held. */
  private final class Handover implements StopTarget.Handover {
    @Override
    public void afterUnlock(Runnable effect) {
      stripe.afterUnlock(effect);
    }

    @Override
    public void run(Lane lane, Runnable job) {
      stripe.afterUnlock(() -> runtime.run(lane, job));
    }

    @Override
    @SuppressWarnings("GuardedBy")
    public void retain() {
      countUp();
    }
  }

  // Details

  /** Works on the scope's details with the lock held, making them if there are none. */
  @SuppressWarnings("GuardedBy")
  public <T extends @Nullable Object> T withDetails(Function<ScopeDetails, T> action) {
    return stripe.locked(() -> action.apply(requireDetails()));
  }

  @SuppressWarnings("GuardedBy")
  public void changeDetails(Consumer<ScopeDetails> change) {
    stripe.update(() -> change.accept(requireDetails()));
  }

  /** Reads the details with the lock held, without making any. */
  public <T extends @Nullable Object> T readDetails(Function<ScopeDetails, T> reader) {
    return stripe.locked(() -> reader.apply(details == null ? ScopeDetails.NONE : details));
  }

  /** For what is set before the scope is shared, or where a stale read does no harm. */
  @Nullable ScopeDetails detailsWithoutLock() {
    return details;
  }

  @GuardedBy("stripe")
  private ScopeDetails requireDetails() {
    if (details == null) {
      details = new ScopeDetails(phase == ENDED);
    }
    return details;
  }

  /** The tags that this scope adds to those of its ancestors. The caller holds the stripe. */
  Map<String, String> ownTags() {
    return details == null ? settings.tags() : details.tagsOver(settings.tags());
  }

  /** Who hears of this scope's troubles, even if nobody was told of its opening. */
  public @Nullable ScopeObserver observerOfTrouble() {
    ScopeObserver own = observer();
    return own != null || settings.passive() ? own : runtime.settings().observer();
  }

  /** Who was told of this scope's opening. */
  public @Nullable ScopeObserver observer() {
    ScopeDetails known = details;
    return known == null ? null : known.observer();
  }

  // Reading the tree

  /** How many things the scope waits for. */
  @SuppressWarnings("GuardedBy")
  public int pending() {
    return stripe.locked(() -> pending);
  }

  /**
   * Adds this scope to {@code working} if it waits for more than its children, and its children to
   * {@code toVisit}.
   */
  @SuppressWarnings("GuardedBy")
  void survey(List<Scope> working, Collection<Scope> toVisit) {
    stripe.update(() -> surveyLocked(working, toVisit));
  }

  @GuardedBy("stripe")
  private void surveyLocked(List<Scope> working, Collection<Scope> toVisit) {
    if (pending > children) {
      working.add(this);
    }
    for (Alarm child = firstChild; child != null; child = ListNode.after(child)) {
      toVisit.add((Scope) child);
    }
  }

  /** The thread that has worked for the scope longest, else the one that is closing it. */
  @SuppressWarnings("GuardedBy")
  @Nullable Thread oldestThread() {
    return stripe.<@Nullable Thread>locked(() -> oldestThreadLocked());
  }

  @GuardedBy("stripe")
  private @Nullable Thread oldestThreadLocked() {
    Thread oldest = details == null ? null : details.closer();
    for (StopTarget target = firstTarget; target != null; target = ListNode.after(target)) {
      Thread thread = target.thread();
      oldest = thread == null ? oldest : thread;
    }
    return oldest;
  }

  // Plain reads

  public ScopeSettings settings() {
    return settings;
  }

  public ScopeRuntime runtime() {
    return runtime;
  }

  Stripe stripe() {
    return stripe;
  }

  public @Nullable Scope parent() {
    return parent;
  }

  public long openedAt() {
    return openedAt;
  }

  public long deadline() {
    return deadline;
  }

  /** See {@link Deadline}. */
  long wantedBy() {
    return wantedBy;
  }

  /** Whether it runs on its parent's thread, so that a point of no return covers the parent too. */
  public boolean isInline() {
    return inline;
  }

  /** Whether it opened in its parent's clean-up, or past its point of no return. */
  public boolean isIndependent() {
    return independent;
  }

  boolean outlastsShutdown() {
    return outlastsShutdown;
  }

  public @Nullable Stop stop() {
    return stop;
  }

  public boolean isPastPointOfNoReturn() {
    return pastPointOfNoReturn;
  }

  /** Whether any of the work has run. It no longer changes once the scope is stopped. */
  public boolean started() {
    return started;
  }

  public Verdict verdict() {
    Verdict known = verdict; // only "not yet" can be stale
    return known != null ? known : stripe.locked(() -> verdict == null ? Verdict.PENDING : verdict);
  }

  /** A check without the lock, which may say no for a scope that has only just ended. */
  public boolean hasEnded() {
    return (byte) PHASE.getAcquire(this) == ENDED;
  }

  /** The same, and also that no end of any of its work went unseen. */
  public boolean hasEndedConfirmed() {
    return hasEnded() && (details == null || details.doubt() == null);
  }

  /** The one public face of this scope, made on first use. */
  public Object facade(Function<Scope, Object> make) {
    if (facade == null) {
      FACADE.compareAndSet(this, null, make.apply(this));
    }
    return Objects.requireNonNull(facade);
  }
}
