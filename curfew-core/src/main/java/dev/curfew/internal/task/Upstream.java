package dev.curfew.internal.task;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.Stop;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sources of one derived stage. When the stage is completed from outside it stops wanting them,
 * and so on up the chain, and a task at the head that nobody wants any more is stopped.
 *
 * <p>The sources are forgotten when the stage's function begins, so a long chain keeps nothing that
 * is over.
 */
final class Upstream {
  @GuardedBy("this")
  private final List<TaskFuture<?>> sources = new ArrayList<>(2);

  /** A source that Curfew did not make. Once nothing else refers to it, it is over. */
  @GuardedBy("this")
  private @Nullable WeakReference<CompletionStage<?>> foreign;

  /** The work behind forgotten sources that had not ended then. */
  @GuardedBy("this")
  private List<Scope> lingering = List.of();

  @GuardedBy("this")
  private boolean wanted = true;

  /** Set while the stage has given its sources up because it was completed from outside. */
  @GuardedBy("this")
  private @Nullable Stop unwantedFor;

  /** Notes a source, on which the JDK is about to put a dependent. */
  void add(@Nullable CompletionStage<?> source) {
    if (source == null || Stages.isProtected(source)) {
      return;
    }
    if (!(source instanceof TaskFuture<?> task)) {
      synchronized (this) {
        foreign = new WeakReference<>(source);
      }
      return;
    }
    boolean pending = !task.isDone();
    if (pending) { // before it can be given up
      task.want();
      task.addOwnDependent(1);
    }
    boolean wants;
    Stop earlier;
    synchronized (this) {
      sources.add(task);
      wants = wanted;
      earlier = unwantedFor;
    }
    if (pending && !wants) { // a composing function was running when its stage completed
      task.giveUp();
      if (earlier != null && !task.isWanted()) {
        task.abandon(earlier);
      }
    }
  }

  void onFunctionBegun() {
    releaseLosers();
    List<TaskFuture<?>> forgotten;
    synchronized (this) {
      forgotten = List.copyOf(sources);
      sources.clear();
      foreign = null;
    }
    List<Scope> open = new ArrayList<>(0);
    for (TaskFuture<?> source : forgotten) {
      if (source.isDone()) {
        findOpenWork(source, open::add, () -> {});
      }
    }
    if (!open.isEmpty()) {
      // One that has ended unconfirmed says as much as any number of them.
      List<Scope> kept =
          Stream.concat(
                  open.stream().filter(scope -> !scope.hasEnded()),
                  open.stream().filter(Scope::hasEnded).limit(1))
              .distinct()
              .toList();
      synchronized (this) {
        lingering = kept;
      }
    }
  }

  /** An "either" that has its answer no longer wants its other source, but does not stop it. */
  void releaseLosers() {
    boolean any = false;
    synchronized (this) {
      for (int i = 0; wanted && i < sources.size(); i++) {
        if (!sources.get(i).isDone()) {
          sources.get(i).addOwnDependent(-1); // the JDK takes its dependent off
          any = true;
        }
      }
    }
    if (any) {
      abandon(null);
    }
  }

  /**
   * Gives up the sources, and with a stop, stops the work that nobody else wants. Returns the tasks
   * of that work, which the caller must answer.
   */
  List<TaskFuture<?>> abandon(@Nullable Stop stop) {
    List<TaskFuture<?>> stopped = new ArrayList<>(1);
    ArrayDeque<Upstream> stages = new ArrayDeque<>(List.of(this));
    for (Upstream stage = stages.poll(); stage != null; stage = stages.poll()) {
      for (TaskFuture<?> source : stage.turn(false, stop)) {
        source.giveUp();
        Upstream above = source.upstream();
        if (source.isDone() || source.isWanted()) {
          continue;
        }
        if (above != null) {
          stages.add(above);
        } else if (stop != null && source.isHead() && source.stopUnwanted(stop)) {
          stopped.add(source);
        }
      }
    }
    return stopped;
  }

  /** Somebody wants a stage again that all had given up, while others kept its sources going. */
  void revive() {
    List<TaskFuture<?>> own = turn(true, null);
    if (own.isEmpty()) {
      return;
    }
    ArrayDeque<TaskFuture<?>> rest = new ArrayDeque<>(own);
    for (TaskFuture<?> source = rest.poll(); source != null; source = rest.poll()) {
      Upstream above = source.upstream();
      if (source.countWant() && above != null) {
        rest.addAll(above.turn(true, null));
      }
    }
  }

  /**
   * Finds the work behind a task that has not ended, or whose end is unconfirmed.
   *
   * @param onForeign runs for each unfinished future that Curfew did not make
   */
  static void findOpenWork(TaskFuture<?> task, Consumer<Scope> onScope, Runnable onForeign) {
    if (task.isHead()) {
      offer(task.workScope(), onScope);
      return;
    }
    Set<CompletionStage<?>> visited = Collections.newSetFromMap(new IdentityHashMap<>(2));
    ArrayDeque<CompletionStage<?>> rest = new ArrayDeque<>(List.of(task));
    for (CompletionStage<?> next = rest.poll(); next != null; next = rest.poll()) {
      if (!(next instanceof TaskFuture<?> own)) {
        if (!(next instanceof Future<?> future) || !Stages.isDone(future)) {
          onForeign.run();
        }
      } else if (own.isHead()) {
        offer(own.workScope(), onScope);
      } else if (own.upstream() != null && visited.add(own)) {
        Objects.requireNonNull(own.upstream()).list(rest).forEach(scope -> offer(scope, onScope));
      }
    }
  }

  private static void offer(Scope scope, Consumer<Scope> onScope) {
    if (!scope.hasEndedConfirmed()) {
      onScope.accept(scope);
    }
  }

  private synchronized List<Scope> list(Collection<CompletionStage<?>> into) {
    into.addAll(sources);
    CompletionStage<?> other = foreign == null ? null : foreign.get();
    if (other != null) {
      into.add(other);
    }
    return lingering;
  }

  /** Says whether the stage wants its sources. Returns them if that is a change. */
  private synchronized List<TaskFuture<?>> turn(boolean wants, @Nullable Stop stop) {
    if (wanted == wants) {
      return List.of();
    }
    wanted = wants;
    unwantedFor = stop;
    return List.copyOf(sources);
  }
}
