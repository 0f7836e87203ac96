package dev.curfew.diagnostics;

import dev.curfew.CurfewListener;
import dev.curfew.CurfewScope;
import dev.curfew.Report;
import dev.curfew.Straggler;
import dev.curfew.Verdict;
import dev.curfew.diagnostics.GrowingTree.Line;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the latest trees of scopes in which something timed out. Add it to one runtime as a
 * listener.
 *
 * <p>A tree is listed from the timeout on, so it also shows work that has not ended. It holds its
 * first 64 scopes, and up to 64 more that timed out or straggled. A detached scope is the root of a
 * tree of its own, and so is one whose parent had already ended.
 */
public final class Timeline implements CurfewListener {
  private final int capacity;
  private final boolean keepsAll;

  /** How a scope finds its parent's tree. An entry lasts only as long as its scope is open. */
  private final Map<CurfewScope, Watch> open = new ConcurrentHashMap<>();

  /** Newest first. Guarded by itself. */
  private final ArrayDeque<GrowingTree> kept = new ArrayDeque<>();

  private Timeline(int capacity, boolean keepsAll) {
    if (capacity < 1) {
      throw new IllegalArgumentException("capacity is " + capacity + "; it must be at least 1");
    }
    this.capacity = capacity;
    this.keepsAll = keepsAll;
  }

  /**
   * Keeps so many trees in which a scope timed out, straggled, or ran out of its budget in
   * observe-only mode.
   */
  public static Timeline ofTimeouts(int capacity) {
    return new Timeline(capacity, false);
  }

  /** Keeps so many trees, whatever happens in them. It is for tests. */
  public static Timeline ofAll(int capacity) {
    return new Timeline(capacity, true);
  }

  /** The trees as they are now, newest first. */
  public List<ScopeTree> trees() {
    List<GrowingTree> trees;
    synchronized (kept) {
      trees = List.copyOf(kept);
    }
    return trees.stream().map(GrowingTree::snapshot).toList();
  }

  @Override
  public CurfewListener opened(CurfewScope scope) {
    Report report = scope.report();
    // Times on another runtime's clock cannot be drawn on the same axis.
    Watch parent =
        scope.parent().filter(p -> p.runtime() == scope.runtime()).map(open::get).orElse(null);
    Watch watch;
    if (parent == null) {
      GrowingTree tree =
          new GrowingTree(report, scope.parent().isPresent() ? report.path() : report.name());
      watch = new Watch(scope, tree, tree.root, tree.root);
    } else {
      Line above = parent.nearestLine();
      watch = new Watch(scope, parent.tree, above, parent.tree.add(above, report));
    }
    open.put(scope, watch);
    if (keepsAll) {
      keep(watch.tree);
    }
    return watch;
  }

  private void keep(GrowingTree tree) {
    if (tree.keep()) {
      synchronized (kept) {
        if (kept.size() == capacity) {
          kept.removeLast();
        }
        kept.addFirst(tree);
      }
    }
  }

  /** Follows one scope, whether or not its tree has a line for it. */
  private final class Watch implements CurfewListener {
    private final CurfewScope scope;
    private final GrowingTree tree;
    private final Line above;

    /** Guarded by this. */
    private @Nullable Line line;

    Watch(CurfewScope scope, GrowingTree tree, Line above, @Nullable Line line) {
      this.scope = scope;
      this.tree = tree;
      this.above = above;
      this.line = line;
    }

    synchronized Line nearestLine() {
      return line != null ? line : above;
    }

    @Override
    public void stopped(Report report) {
      if (report.outcome() == Verdict.TIMED_OUT) {
        troubled();
      }
    }

    @Override
    public void overdue(Report report) {
      troubled();
    }

    @Override
    public void straggling(Straggler straggler) {
      troubled();
    }

    @Override
    public synchronized void ended(Report report) {
      open.remove(scope);
      // A timeout that escapes from the work is an outcome without a stop.
      if (report.outcome() == Verdict.TIMED_OUT) {
        troubled();
      }
      if (line != null) {
        tree.end(line, report.outcome());
      }
    }

    private synchronized void troubled() {
      if (line == null) {
        line = tree.addTroubled(above, scope.report());
      }
      keep(tree);
    }
  }
}
