package dev.curfew.jdbc.internal.cancel;

import dev.curfew.CurfewScope;
import dev.curfew.spi.AdapterScope;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tag {@code jdbc.lastCommit} of one scope: what became of the commits and auto-commit writes
 * that were sent in it or in a scope nested in it. Children do not inherit it, or one that wrote
 * nothing would show its sibling's commit.
 */
final class CommitTag {
  enum Result {
    COMMITTED,
    /** The server rejected a commit. */
    FAILED,
    /** No answer came, or a part may have committed. */
    UNKNOWN,
    /** It was not sent after all, or it was a statement that failed. */
    NOTHING
  }

  /** A commit that is on its way. */
  record Pending(List<CommitTag> tags) {
    void end(Result result) {
      tags.forEach(tag -> tag.onEnd(result));
    }
  }

  private static final String KEY = "jdbc.lastCommit";

  // Guarded by this.
  private int inFlight;
  private boolean unknown;
  private boolean committed;
  private boolean failed;

  private CommitTag() {}

  /** Call before sending, since a task is answered at its deadline with the tags it has then. */
  static Pending begin(AdapterScope writer) {
    List<CommitTag> tags = new ArrayList<>(4);
    CurfewScope scope = writer.isOutside() ? null : writer.scope();
    for (; scope != null; scope = scope.parent().orElse(null)) {
      CommitTag tag = AdapterScope.of(scope).localTag(KEY, CommitTag::new);
      tag.onBegin();
      tags.add(tag);
    }
    return new Pending(tags);
  }

  private synchronized void onBegin() {
    inFlight++;
  }

  private synchronized void onEnd(Result result) {
    inFlight--;
    unknown |= result == Result.UNKNOWN;
    committed |= result == Result.COMMITTED;
    failed |= result == Result.FAILED;
  }

  /** The tag's value, or null for no tag. */
  @Override
  @SuppressWarnings({"ToStringReturnsNull", "NullAway"})
  public synchronized @Nullable String toString() {
    if (inFlight > 0 || unknown) {
      return "unknown";
    }
    return committed ? "committed" : failed ? "failed" : null;
  }
}
