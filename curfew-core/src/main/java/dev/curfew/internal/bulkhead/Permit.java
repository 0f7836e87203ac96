package dev.curfew.internal.bulkhead;

import static dev.curfew.internal.base.Nanos.NEVER;
import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.Verdict;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.failure.Refusal;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeDetails;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scope's claim on a bulkhead, and its own node in the queue.
 *
 * <pre>
 * NEW -> HELD -> DONE              a permit was free
 * NEW -> QUEUED -> HELD -> DONE    one was handed over
 * NEW or QUEUED -> DONE            the scope stopped, or the entry was refused or shed
 * </pre>
 *
 * <p>A hand-over can cross with a stop. That needs no special care: the scope then does not start,
 * and gives the permit back when it ends, like any other.
 */
public final class Permit implements ScopeDetails.Claim {
  enum State {
    NEW,
    QUEUED,
    HELD,
    DONE
  }

  /**
   * Whoever wants to run. {@code afterWaiting} means that the call is on somebody else's thread.
   */
  public interface Claimant {
    void admit(boolean afterWaiting);

    void refuse(Refusal refusal, boolean afterWaiting);
  }

  final Scope scope;
  private final PermitQueue bulkhead;
  private final Claimant claimant;

  /** The permit to ask for once this one is held. */
  private final @Nullable Permit then;

  // Guarded by the bulkhead's lock.
  State state = State.NEW;
  @Nullable Permit older;
  @Nullable Permit newer;

  // The same, and only for an adaptive bulkhead.
  @Nullable AdaptiveLimit countedBy;
  long grantedAt;

  private Permit(Scope scope, PermitQueue bulkhead, Claimant claimant, @Nullable Permit then) {
    this.scope = scope;
    this.bulkhead = bulkhead;
    this.claimant = claimant;
    this.then = then;
  }

  /** Call before the scope opens, so that its end is certain to give the permits back. */
  public static Permit claim(
      Scope scope, Claimant claimant, @Nullable PermitQueue own, @Nullable PermitQueue batch) {
    Permit last = own == null ? null : new Permit(scope, own, claimant, null);
    Permit first =
        batch == null ? Objects.requireNonNull(last) : new Permit(scope, batch, claimant, last);
    scope.changeDetails(details -> details.hold(first));
    return first;
  }

  public void request() {
    request(false);
  }

  /** This permit is held: asks for the next, or lets the work go. */
  void proceed(boolean afterWaiting) {
    if (then == null) {
      claimant.admit(afterWaiting);
    } else {
      then.request(afterWaiting);
    }
  }

  void refuse(String why, boolean afterWaiting) {
    // The error must not keep this permit, which leads to the task.
    Supplier<String> state = bulkhead.describeNow();
    claimant.refuse(Errors.refusal(scope, () -> why + state.get(), null), afterWaiting);
  }

  boolean isObserved() {
    return scope.runtime().settings().observeOnly();
  }

  /** The time until the deadline, or in observe-only mode until the budget is spent. */
  long timeLeft(long now) {
    long due =
        isObserved() ? Nanos.plus(scope.openedAt(), scope.settings().budget()) : scope.deadline();
    return due == NEVER ? NEVER : due - now;
  }

  long budget() {
    return Math.max(1, timeLeft(scope.openedAt()));
  }

  /** For a scope that is ending. What runs on after its answer is no part of its time. */
  long finishedAt(long now) {
    long answeredAt = scope.readDetails(ScopeDetails::answeredAt);
    return answeredAt == UNKNOWN ? now : answeredAt;
  }

  Run runUntil(long finishedAt) {
    long length = Math.max(0, finishedAt - grantedAt);
    long given = timeLeft(grantedAt);
    return new Run(grantedAt, length, given, scope.verdict() == Verdict.SUCCESS && length <= given);
  }

  /** For a scope that is ending: how long its work ran, if it succeeded. */
  long timeToSuccess() {
    return scope.verdict() == Verdict.SUCCESS
        ? scope.runtime().now() - scope.readDetails(ScopeDetails::startedAt)
        : UNKNOWN;
  }

  @Override
  public void leaveQueue() {
    bulkhead.withdraw(this);
    if (then != null) {
      then.leaveQueue();
    }
  }

  /** The later permit first, so that the entry which gets this one finds room there too. */
  @Override
  public void giveBack() {
    if (then != null) {
      then.giveBack();
    }
    bulkhead.giveBack(this);
  }

  private void request(boolean afterWaiting) {
    switch (bulkhead.request(this)) {
      case GRANTED -> proceed(afterWaiting);
      case QUEUED -> {}
      case FULL -> refuse("there is no room in ", afterWaiting);
      case TOO_LATE -> refuse("it has too little time left for the work of ", afterWaiting);
      case BACKLOG -> refuse("its server's backlog is too long for ", afterWaiting);
    }
  }
}
