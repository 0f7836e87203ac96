package dev.curfew.diagnostics;

import dev.curfew.Report;
import dev.curfew.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One tree while it grows. It has a line for its first scopes, and as many again for those in
 * trouble, so that the one item of a large batch that timed out is not the one left out.
 *
 * <p>A line reads its scope's report while that is open, and swaps it for a snapshot at the end. So
 * running work is shown as it is now, and a kept tree keeps nothing of an ended scope alive. Most
 * trees are never kept, so the snapshot of a success waits until its tree is.
 */
final class GrowingTree {
  static final int FIRST_SCOPES = 64;

  final Line root;
  private final String name;
  private final Instant openedAt = Instant.now();
  private final long rootOpenedAt;

  // Guarded by this, as are the lines.
  private int lines = 1;
  private long omitted;
  private boolean kept;

  GrowingTree(Report root, String name) {
    this.root = new Line(root, 0);
    this.name = ScopeRow.clip(name);
    this.rootOpenedAt = root.openedAtNanos();
  }

  /** A line for a scope that is opening, or null if there is no room. */
  synchronized @Nullable Line add(Line parent, Report report) {
    if (lines >= FIRST_SCOPES) {
      omitted++;
      return null;
    }
    return link(parent, report);
  }

  /** A line for a scope that {@link #add} had no room for, or null if there still is none. */
  synchronized @Nullable Line addTroubled(Line ancestor, Report report) {
    if (lines >= 2 * FIRST_SCOPES) {
      return null;
    }
    omitted--;
    return link(ancestor, report);
  }

  synchronized void end(Line line, Verdict outcome) {
    line.ended = true;
    // A root ends last, so if its tree is not kept by now, nobody will look at it.
    if (kept || (outcome != Verdict.SUCCESS && line != root)) {
      line.freeze();
    }
  }

  /** Marks the tree as wanted. Returns true the first time. */
  synchronized boolean keep() {
    if (kept || root.ended) {
      return false;
    }
    kept = true;
    visit(root, Line::freeze);
    return true;
  }

  synchronized ScopeTree snapshot() {
    List<ScopeRow> rows = new ArrayList<>(lines);
    visit(root, line -> rows.add(line.row()));
    return new ScopeTree(name, openedAt, List.copyOf(rows), omitted);
  }

  private Line link(Line parent, Report report) {
    Line line = new Line(report, parent.depth + 1);
    parent.children.add(line);
    lines++;
    return line;
  }

  /** The recursion is no deeper than there are lines. */
  private static void visit(Line line, Consumer<Line> action) {
    action.accept(line);
    line.children.forEach(child -> visit(child, action));
  }

  /** The place of one scope. */
  final class Line {
    private final int depth;
    private final List<Line> children = new ArrayList<>();
    private @Nullable Report report;
    private @Nullable ScopeRow last;
    private boolean ended;

    private Line(Report report, int depth) {
      this.report = report;
      this.depth = depth;
    }

    private void freeze() {
      if (ended) {
        last = row();
        report = null;
      }
    }

    private ScopeRow row() {
      return report != null
          ? ScopeRow.of(report, depth, rootOpenedAt)
          : Objects.requireNonNull(last);
    }
  }
}
