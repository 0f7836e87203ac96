package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state that most scopes never need. A scope gets details when it is stopped, listened to,
 * tagged, or has something to give back; one without them ends in a single step.
 *
 * <p>Guarded by the scope's stripe: reach them through {@link Scope#withDetails}. Times are {@code
 * UNKNOWN} until they are noted.
 */
public final class ScopeDetails {
  /** A scope's place in a bulkhead, or in the queue for one. */
  public interface Claim {
    void leaveQueue();

    void giveBack();
  }

  /** What is read for a scope that has no details. Never changed. */
  static final ScopeDetails NONE = new ScopeDetails(false);

  private static final int MAX_LATE_ERRORS = 8;

  private @Nullable ScopeObserver observer;
  private @Nullable Claim claim;
  private long startedAt = UNKNOWN;
  private long stoppedAt = UNKNOWN;
  private long answeredAt = UNKNOWN;
  private long endedAt = UNKNOWN;
  private long callbacksSparedSince = UNKNOWN;
  private boolean overdue;
  private boolean straggler;
  private boolean loggedAsStraggler;
  private boolean cleanUpCut;
  private boolean resourcesClosed;
  private boolean ended;
  private boolean stopClaimed;
  private boolean stopAnnounced;
  private @Nullable Runnable afterStopAnnounced;
  private @Nullable String doubt;
  private @Nullable Throwable failure;
  private @Nullable List<Runnable> resources;
  private @Nullable Thread closer;
  private @Nullable CompletableFuture<@Nullable Void> end;
  private @Nullable Runnable unseenFailures;
  private @Nullable Map<String, String> tags;
  private @Nullable Map<String, Object> localTags;
  private @Nullable List<String> unreleased;
  private @Nullable List<Throwable> lateErrors;

  ScopeDetails(boolean ended) {
    this.ended = ended;
  }

  // What is set before the scope is shared, and may be read without the lock

  void observeWith(ScopeObserver observer) {
    this.observer = observer;
  }

  @Nullable ScopeObserver observer() {
    return observer;
  }

  public void hold(Claim claim) {
    this.claim = claim;
  }

  @Nullable Claim claim() {
    return claim;
  }

  /** The claim leads to the task, and so to its value, which a report must not keep. */
  void forgetClaim() {
    claim = null;
  }

  // Events

  void onStart(long now) {
    startedAt = now;
  }

  /** Returns false if the scope is too near its end for a stop to count. */
  boolean onStop(long now) {
    if (!resourcesClosed) {
      stoppedAt = now;
    }
    return !resourcesClosed;
  }

  void onOverdue() {
    overdue = true;
  }

  void onAnswer(@Nullable Throwable failure, long now) {
    this.failure = failure;
    answeredAt = now;
  }

  /** When the stop first met one of this scope's callbacks in clean-up, which may be now. */
  public long callbacksSparedSince(long now) {
    if (callbacksSparedSince == UNKNOWN) {
      callbacksSparedSince = now;
    }
    return callbacksSparedSince;
  }

  public void onCleanUpCut() {
    cleanUpCut = true;
  }

  void onUnconfirmed(String why) {
    doubt = doubt == null ? why : doubt;
  }

  /** Returns false if it was one already. */
  boolean markAsStraggler() {
    boolean first = !straggler;
    straggler = true;
    return first;
  }

  void onLoggedAsStraggler() {
    loggedAsStraggler = true;
  }

  public void addLateError(Throwable error) {
    if (lateErrors == null) {
      lateErrors = new ArrayList<>(2);
    }
    if (lateErrors.size() < MAX_LATE_ERRORS && lateErrors.stream().noneMatch(e -> e == error)) {
      lateErrors.add(error);
    }
  }

  public void tag(String key, String value) {
    if (tags == null) {
      tags = new LinkedHashMap<>();
    }
    tags.put(key, value);
  }

  public void untag(String key) {
    if (tags != null) {
      tags.remove(key);
    }
  }

  /**
   * The value of a tag that children do not inherit, which is {@code initial} if there was none.
   */
  public Object localTag(String key, Object initial) {
    if (localTags == null) {
      localTags = new LinkedHashMap<>();
    }
    return localTags.computeIfAbsent(key, absent -> initial);
  }

  Map<String, Object> localTags() {
    return localTags == null ? Map.of() : new LinkedHashMap<>(localTags);
  }

  Map<String, String> tagsOver(Map<String, String> fixed) {
    if (tags == null) {
      return fixed;
    }
    Map<String, String> all = new LinkedHashMap<>(tags);
    fixed.forEach(all::putIfAbsent);
    return all;
  }

  // Telling the observer of the stop, once, and before the end

  /** Returns whether the caller is the one to tell. */
  boolean claimStopAnnouncement() {
    boolean first = !stopClaimed;
    stopClaimed = true;
    return first;
  }

  boolean stopAnnounced() {
    return stopAnnounced;
  }

  /** Leaves the rest of the ending to the thread that is telling. Returns false if it is done. */
  boolean leaveToAnnouncer(Runnable rest) {
    afterStopAnnounced = stopAnnounced ? null : rest;
    return !stopAnnounced;
  }

  @Nullable Runnable onStopAnnounced() {
    stopAnnounced = true;
    Runnable rest = afterStopAnnounced;
    afterStopAnnounced = null;
    return rest;
  }

  // Ending

  /** Has the scope run {@code close} when it ends. Returns false if it is too late for that. */
  public boolean own(Runnable close) {
    if (isOver()) {
      return false;
    }
    if (resources == null) {
      resources = new ArrayList<>(2);
    }
    return resources.add(close);
  }

  /** Notes something that a stopped scope should not end without giving back. */
  public void expectRelease(String what) {
    if (unreleased == null) {
      unreleased = new ArrayList<>(2);
    }
    unreleased.add(what);
  }

  public void onRelease(String what) {
    if (unreleased != null) {
      unreleased.remove(what);
    }
  }

  boolean ownsResources() {
    return resources != null;
  }

  /** What this thread is to close. If there is nothing left, the times are final. */
  List<Runnable> takeResources(long now) {
    List<Runnable> taken = resources;
    if (taken == null) {
      onResourcesClosed(now);
      return List.of();
    }
    resources = null;
    closer = Thread.currentThread();
    return taken;
  }

  void onResourcesClosed(long now) {
    closer = null;
    resourcesClosed = true;
    if (stoppedAt != UNKNOWN && unreleased != null && !unreleased.isEmpty()) {
      onUnconfirmed(unreleased.get(0));
    }
    endedAt = Math.max(now, stoppedAt);
  }

  /** Whether nothing depends on this scope outlasting its children. */
  boolean canEndEarly() {
    return claim == null && resources == null && end == null;
  }

  /** Returns why the end is unconfirmed, if it is. */
  @Nullable String onEnd() {
    ended = true;
    return doubt;
  }

  CompletableFuture<@Nullable Void> end() {
    if (ended) {
      return CompletableFuture.completedFuture(null);
    } else if (end == null) {
      end = new CompletableFuture<>();
    }
    return end;
  }

  /** After the end, nobody else touches it. */
  @Nullable CompletableFuture<@Nullable Void> takeEnd() {
    CompletableFuture<@Nullable Void> taken = end;
    end = null;
    return taken;
  }

  /** What logs, at the end, the failures that nobody asked for. Null if the scope has ended. */
  public @Nullable Runnable unseenFailures(Supplier<Runnable> make) {
    if (unseenFailures == null && !ended) {
      unseenFailures = make.get();
    }
    return ended ? null : unseenFailures;
  }

  /** After the end, nobody else touches it. */
  @Nullable Runnable takeUnseenFailures() {
    Runnable taken = unseenFailures;
    unseenFailures = null;
    return taken;
  }

  // Reading

  /** Written only by the thread that closes the scope, which may read it without the lock. */
  boolean resourcesClosed() {
    return resourcesClosed;
  }

  boolean isOver() {
    return ended || resourcesClosed;
  }

  /** Whether anyone is waiting for a report. */
  boolean isWatched() {
    return observer != null || end != null || hadTrouble();
  }

  public boolean hadTrouble() {
    return stoppedAt != UNKNOWN || overdue || straggler;
  }

  @Nullable Thread closer() {
    return closer;
  }

  boolean loggedAsStraggler() {
    return loggedAsStraggler;
  }

  public long startedAt() {
    return startedAt;
  }

  public long stoppedAt() {
    return stoppedAt;
  }

  public long answeredAt() {
    return answeredAt;
  }

  public long endedAt() {
    return endedAt;
  }

  public boolean overdue() {
    return overdue;
  }

  public boolean straggler() {
    return straggler;
  }

  public boolean cleanUpCut() {
    return cleanUpCut;
  }

  /** Why the end is unconfirmed. */
  public @Nullable String doubt() {
    return doubt;
  }

  public @Nullable Throwable failure() {
    return failure;
  }

  public List<Throwable> lateErrors() {
    return lateErrors == null ? List.of() : List.copyOf(lateErrors);
  }
}
