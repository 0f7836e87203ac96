package dev.curfew.internal.bulkhead;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.internal.scope.ScopeRuntime;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Permits whose number an {@link AdaptiveLimit} sets. It has no timer: each request and each end
 * tells the rule what happened, and then serves or sheds the queue as the rule now says.
 */
public final class AdaptivePermits extends Permits {
  // Written under lock.
  private volatile int maxRunning = Integer.MAX_VALUE;
  private volatile int maxQueued = AdaptiveLimit.MOST_QUEUED;
  private AdaptiveLimit rule = new AdaptiveLimit(0);
  private ShortNotice shortNotice = new ShortNotice();
  private ObservedExcess observedExcess = new ObservedExcess();

  /** Each runtime has a clock of its own, so what was learned holds only for this one. */
  private WeakReference<@Nullable ScopeRuntime> runtime = new WeakReference<>(null);

  /** Permits with no limit yet. */
  public AdaptivePermits(String name) {
    super(name);
  }

  @Override
  public int maxRunning() {
    return maxRunning;
  }

  @Override
  public int maxQueued() {
    return maxQueued;
  }

  @Override
  public Admission request(Permit permit) {
    long now = permit.scope.runtime().now();
    return lock.locked(() -> requestLocked(permit, now));
  }

  @Override
  public void withdraw(Permit permit) {
    lock.update(
        () -> {
          if (drop(permit)) {
            rule.onRefusal();
          }
        });
  }

  @Override
  public void giveBack(Permit permit) {
    long now = permit.scope.runtime().now();
    long finishedAt = permit.finishedAt(now);
    lock.update(() -> giveBackLocked(permit, now, finishedAt));
  }

  private Admission requestLocked(Permit permit, long now) {
    if (permit.state != Permit.State.NEW) {
      return Admission.QUEUED; // its scope has stopped, and the stop is its answer
    }
    if (!runtime.refersTo(permit.scope.runtime())) {
      startOver(permit.scope.runtime(), now);
    }
    long timeLeft = permit.timeLeft(now);
    if (shortNotice.refuses(now, timeLeft)) {
      count(permit, Admission.TOO_LATE);
      if (!permit.isObserved()) {
        return Admission.TOO_LATE;
      }
    } else if (permit.isObserved() && observedExcess.refuses(now)) {
      count(permit, Admission.FULL);
    }
    if (timeLeft != NEVER) {
      rule.onArrival(now, permit.budget(), queued() > 0);
    }
    serve(now);
    if (running() < maxRunning) {
      start(permit, now);
      return Admission.GRANTED;
    }
    if (timeLeft < rule.timeNeeded()) {
      count(permit, Admission.TOO_LATE);
      rule.onRefusal();
      return Admission.TOO_LATE;
    }
    enqueue(permit);
    shedHopeless(now);
    return Admission.QUEUED;
  }

  private void giveBackLocked(Permit permit, long now, long finishedAt) {
    if (!takeBack(permit)) {
      return;
    }
    if (permit.countedBy != rule) {
      serve(rule.now());
      return;
    }
    Run run = permit.runUntil(finishedAt);
    shortNotice.add(now, run);
    boolean overloaded = rule.onEnd(now, run);
    if (permit.isObserved()) {
      observedExcess.onEnd(now, overloaded ? permit.budget() : 0);
    } else if (overloaded) {
      rule.impose();
    }
    serve(now);
  }

  /** Afterwards either the queue is empty or no permit is free. */
  private void serve(long now) {
    if (maxRunning != rule.limit() || maxQueued != rule.room()) {
      maxRunning = rule.limit();
      maxQueued = rule.room();
    }
    for (Permit first = oldest(); first != null && running() < maxRunning; first = oldest()) {
      Permit last = newest();
      Permit next = last != null && rule.prefersNewest(first.timeLeft(now)) ? last : first;
      start(next, now);
      lock.afterUnlock(() -> next.proceed(true));
    }
    shedHopeless(now);
  }

  private void shedHopeless(long now) {
    for (Permit first = oldest(); first != null; first = oldest()) {
      if (queued() > maxQueued) {
        shed(first, Admission.FULL);
      } else if (first.timeLeft(now) < rule.timeNeeded()) {
        shed(first, Admission.TOO_LATE);
      } else {
        return;
      }
      rule.onRefusal();
    }
  }

  private void start(Permit permit, long now) {
    grant(permit);
    if (runtime.refersTo(permit.scope.runtime())) {
      rule.onStart(now);
      permit.countedBy = rule;
      permit.grantedAt = rule.now();
    }
  }

  private void startOver(ScopeRuntime next, long now) {
    runtime = new WeakReference<>(next);
    rule = new AdaptiveLimit(now);
    shortNotice = new ShortNotice();
    observedExcess = new ObservedExcess();
  }
}
