package dev.curfew.spi;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Work;
import dev.curfew.internal.adapter.Facades;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Errors;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Stop;
import dev.curfew.internal.thread.CancellableSection;
import dev.curfew.internal.thread.CleanUp;
import dev.curfew.internal.thread.Disposal;
import dev.curfew.internal.thread.Frame;
import dev.curfew.internal.thread.InterruptibleCall;
import dev.curfew.internal.thread.ScopeEntry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scope as an adapter sees it: what a blocking call to a resource needs in order to obey a stop.
 * For work that goes on without a thread, see {@link Operation}.
 *
 * <p>It is cheap to get one for each call. Outside any curfew, every method just runs its work.
 * Each {@code cancel} and {@code abort} runs on a thread of Curfew's. It may block, but must run
 * none of the application's code, such as a callback.
 */
public final class AdapterScope {
  static final Facades<CurfewScope, Curfew> FACADES = facades();

  /** Work that may leave its scope before it returns. */
  @FunctionalInterface
  public interface LeavableWork<T extends @Nullable Object, X extends Exception> {
    /** Closing {@code leave} makes the rest of this call no part of the scope's work. */
    T run(Registration leave) throws X;
  }

  private final @Nullable Scope scope;

  private AdapterScope(@Nullable Scope scope) {
    this.scope = scope;
  }

  /** The scope that this thread works for. */
  public static AdapterScope current() {
    return new AdapterScope(Frame.currentScope());
  }

  /** No scope at all, for a step that is nobody's work. */
  public static AdapterScope outside() {
    return new AdapterScope(null);
  }

  public static AdapterScope of(CurfewScope scope) {
    return new AdapterScope(FACADES.scopeBehind(Require.present(scope, "scope")));
  }

  /** Whether this thread is in one of this class's calls, which has its own way to stop. */
  public static boolean inBlockingCall() {
    return CancellableSection.isInOne();
  }

  public CurfewScope scope() {
    return FACADES.facadeOf(scope);
  }

  public boolean isOutside() {
    return scope == null;
  }

  // Questions

  /**
   * The scope's stop as a {@code DeadlineExceededException} or {@code CancelledException}, or null.
   * It reads the clock, and takes no notice of clean-up. Use it to explain an error.
   */
  public @Nullable RuntimeException stop() {
    return scope == null || scope.poll() == null ? null : Errors.stopped(scope, null);
  }

  /**
   * The stop, unless it spares this thread as clean-up. Null means go ahead. Do not ask from a
   * {@code catch} block of your own, which would count as clean-up.
   */
  public @Nullable RuntimeException refusal() {
    return scope == null || scope.poll() == null ? null : CleanUp.refusal(scope);
  }

  /**
   * The time to put in a deadline header or a server's own timeout. After the stop it is what is
   * left for this thread's clean-up, which is zero for ordinary work.
   */
  public Optional<Duration> timeLeft() {
    Optional<Duration> remaining = scope().remaining();
    if (scope == null || remaining.filter(left -> !left.isZero()).isPresent()) {
      return remaining;
    } else if (scope.poll() == null) {
      // Past its deadline and not stopped: the thread that opened it is in clean-up.
      return remaining.map(zero -> Duration.ofNanos(scope.runtime().settings().cleanUpTime()));
    }
    long spared = CleanUp.sparedFor(scope);
    return spared == NEVER ? Optional.empty() : Optional.of(Duration.ofNanos(spared));
  }

  /**
   * Captures the stack. The result says whether this thread was in clean-up at this point, even
   * before any stop. It costs as much as making an exception, and the stack is judged only when the
   * result is asked.
   */
  public BooleanSupplier markCleanUp() {
    return scope == null ? () -> false : CleanUp.mark();
  }

  /** Whether the stop gave up waiting for this thread's clean-up, which may be half done. */
  public boolean cleanUpWasCut() {
    return scope != null && CleanUp.wasCut(scope);
  }

  /** Whether the stop has interrupted, refused or cancelled any work, or some work has seen it. */
  public boolean stopReachedWork() {
    Stop stop = scope == null ? null : scope.stop();
    return stop != null && stop.reachedWork();
  }

  /** Whether the scope waits for anything but the operation that opened it, and this thread. */
  public boolean hasOtherWork() {
    return scope != null && scope.pending() - ScopeEntry.framesOf(scope) > 1;
  }

  // Blocking calls. None of them is interrupted by a stop, except as callInterruptibly says.

  /**
   * Makes a call that its resource can cancel. It throws {@link #refusal()} in place of running.
   *
   * <p>After a stop, and once this thread is not spared as clean-up, {@code cancel} is called, one
   * call at a time, 4 ms apart at first and 50 ms at most, until the work returns. If that takes
   * more than the grace period, {@code abort} runs as well, and the scope's end is unconfirmed.
   * This method returns only when no cancel is in flight, or the abort is over. So {@code abort}
   * must make a cancel that is still running harmless.
   *
   * <p>Work that returns gives its value, stop or no stop, since it may hold a lock by then. Work
   * that throws after the stop, outside clean-up, throws the stop with its error as the cause.
   */
  public <T extends @Nullable Object, X extends Exception> T call(
      Runnable cancel, Runnable abort, Work<T, X> work) throws X {
    return section(CancellableSection.Kind.CALL, Require.present(cancel, "cancel"), abort, work);
  }

  /**
   * Like {@link #call}, for a client whose only cancel is an interrupt of its wait. The thread is
   * interrupted only while it is parked and on no socket, or after the grace period on one too. The
   * interrupt does not outlive the call.
   */
  public <T extends @Nullable Object, X extends Exception> T callInterruptibly(Work<T, X> work)
      throws X {
    return callInterruptibly(() -> true, work);
  }

  /**
   * The same, but during the grace period it interrupts only while {@code mayInterrupt} is true.
   */
  public <T extends @Nullable Object, X extends Exception> T callInterruptibly(
      BooleanSupplier mayInterrupt, Work<T, X> work) throws X {
    Require.present(mayInterrupt, "mayInterrupt");
    Require.present(work, "work");
    return scope == null ? uninterrupted(work) : InterruptibleCall.run(scope, mayInterrupt, work);
  }

  /** {@link #finish(Duration, Runnable, Work)} with the grace period. */
  public <T extends @Nullable Object, X extends Exception> T finish(Runnable abort, Work<T, X> work)
      throws X {
    return section(CancellableSection.Kind.FINISH, null, abort, work);
  }

  /**
   * Makes a call that always runs and gives its own result, such as a rollback or a commit. {@code
   * abort} runs if it is still going this long after the stop, or after it began if that is later,
   * and this thread is not spared as clean-up.
   */
  public <T extends @Nullable Object, X extends Exception> T finish(
      Duration patience, Runnable abort, Work<T, X> work) throws X {
    return section(
        CancellableSection.Kind.FINISH, null, abort, Require.length(patience, "patience"), work);
  }

  /**
   * Closes a result or body that the work left unread. It always runs and gives its own result, but
   * a stop cancels it even in clean-up, so that the rest is not drained.
   */
  public <T extends @Nullable Object, X extends Exception> T closeUnread(
      Runnable cancel, Runnable abort, Work<T, X> work) throws X {
    return section(
        CancellableSection.Kind.CLOSE_UNREAD, Require.present(cancel, "cancel"), abort, work);
  }

  // Working for the scope

  /**
   * Runs work as the scope's: the scope is current, it cannot end, and its stop applies. Unlike
   * {@code enter()}, this marks where the scope begins on the stack.
   */
  public <T extends @Nullable Object, X extends Exception> T work(Work<T, X> work) throws X {
    Require.present(work, "work");
    return ScopeEntry.<T, X>work(scope, work, leave -> work);
  }

  /** Like {@link #work}, for a framework that goes on to other things inside the same call. */
  public <T extends @Nullable Object, X extends Exception> T workUntilLeft(LeavableWork<T, X> work)
      throws X {
    Require.present(work, "work");
    return ScopeEntry.<T, X>work(scope, work, leave -> () -> work.run(leave));
  }

  /**
   * Like {@link #work}, but Curfew never interrupts it, however long it takes. It is for a callback
   * on a client's own thread, or a call into a driver that an interrupt would break.
   */
  public <T extends @Nullable Object, X extends Exception> T uninterrupted(Work<T, X> work)
      throws X {
    Require.present(work, "work");
    if (Frame.currentScope() == scope) {
      return ScopeEntry.uninterrupted(scope, work);
    }
    try (Registration held = ScopeEntry.hold(scope)) {
      return ScopeEntry.uninterrupted(
          scope, scope == null ? work : ScopeEntry.observed(scope, work));
    }
  }

  /**
   * Holds back Curfew's interrupts from this thread until the result is closed, on this thread. It
   * is {@link #uninterrupted} for a wait that begins and ends in different calls to the adapter.
   */
  public static Registration holdInterrupts() {
    return ScopeEntry.holdInterrupts();
  }

  /**
   * Makes this thread's work clean-up until the result is closed, on this thread. A stop waits for
   * it for {@code bound}, in place of the runtime's {@code cleanUpTime}.
   */
  public Registration spare(Duration bound) {
    long nanos = Require.length(bound, "bound");
    return scope == null ? Carriers.NOTHING : ScopeEntry.spare(nanos);
  }

  // Reporting

  /** Records that the end of some of the scope's work could not be seen. The first reason stays. */
  public void unconfirmed(String why) {
    Require.present(why, "why");
    if (scope != null) {
      scope.unconfirmed(why);
    }
  }

  /** If the scope is stopped and ends before the result is closed, its end is unconfirmed. */
  public Registration expectRelease(String why) {
    Require.present(why, "why");
    Scope inside = scope;
    if (inside == null) {
      return Carriers.NOTHING;
    }
    inside.changeDetails(details -> details.expectRelease(why));
    AtomicBoolean open = new AtomicBoolean(true);
    return () -> {
      if (open.getAndSet(false)) {
        inside.changeDetails(details -> details.onRelease(why));
      }
    };
  }

  /** Undoes {@code CurfewScope.tag}, as when the tag named a phase that is over. */
  public void untag(String key) {
    Require.present(key, "key");
    if (scope != null) {
      scope.changeDetails(details -> details.untag(key));
    }
  }

  /**
   * The scope's one object for a key, made if there is none. Its {@code toString()}, unless null,
   * shows as a tag of this scope and of a timeout that leaves it. Children do not inherit it.
   */
  @SuppressWarnings("unchecked") // each key is used with one type
  public <T> T localTag(String key, Supplier<T> initial) {
    Require.present(key, "key");
    T fresh = initial.get();
    return scope == null ? fresh : (T) scope.withDetails(details -> details.localTag(key, fresh));
  }

  /** Gives a value that nobody will receive to the curfew's discard action. */
  public void discard(@Nullable Object value) {
    if (scope != null) {
      Disposal.discard(scope, value);
    }
  }

  private <T extends @Nullable Object, X extends Exception> T section(
      CancellableSection.Kind kind, @Nullable Runnable cancel, Runnable abort, Work<T, X> work)
      throws X {
    long grace = scope == null ? 0 : scope.runtime().settings().gracePeriod();
    return section(kind, cancel, abort, grace, work);
  }

  private <T extends @Nullable Object, X extends Exception> T section(
      CancellableSection.Kind kind,
      @Nullable Runnable cancel,
      Runnable abort,
      long patience,
      Work<T, X> work)
      throws X {
    Require.present(abort, "abort");
    Require.present(work, "work");
    return scope == null
        ? ScopeEntry.uninterrupted(null, work)
        : new CancellableSection(scope, kind, cancel, abort, patience).run(work);
  }

  private static Facades<CurfewScope, Curfew> facades() {
    CurfewScope unused = Curfew.current(); // its class installs them
    return Facades.get();
  }
}
