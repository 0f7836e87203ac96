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

  /** Set while the stage does not want its sources. */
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
    Stop earlier;
    synchronized (this) {
      sources.add(task);
      earlier = unwantedFor;
    }
    if (pending && earlier != null) { // a composing function was running when its stage completed
      task.giveUp();
      if (!task.isWanted()) {
        task.abandon(earlier);
      }
    }
  }

  void onFunctionBegun() {
    List<TaskFuture<?>> forgotten;
    boolean wanted;
    synchronized (this) {
      forgotten = List.copyOf(sources);
      wanted = unwantedFor == null;
      sources.clear();
      foreign = null;
    }
    List<Scope> open = new ArrayList<>(0);
    for (TaskFuture<?> source : forgotten) {
      if (source.isDone()) {
        findOpenWork(source, open::add, () -> {});
      } else if (wanted) { // the loser of an "either"
        source.giveUp();
        source.addOwnDependent(-1);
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

  /** Stops the work that nobody else wants. Returns its tasks, which the caller must answer. */
  List<TaskFuture<?>> abandon(Stop stop) {
    List<TaskFuture<?>> stopped = new ArrayList<>(1);
    ArrayDeque<Upstream> stages = new ArrayDeque<>(List.of(this));
    for (Upstream stage = stages.poll(); stage != null; stage = stages.poll()) {
      for (TaskFuture<?> source : stage.turn(stop)) {
        source.giveUp();
        Upstream above = source.upstream();
        if (source.isDone() || source.isWanted()) {
          continue;
        }
        if (above != null) {
          stages.add(above);
        } else if (source.isHead() && source.stopUnwanted(stop)) {
          stopped.add(source);
        }
      }
    }
    return stopped;
  }

  /** Somebody wants a stage again that all had given up, while others kept its sources going. */
  void revive() {
    List<TaskFuture<?>> own = turn(null);
    if (own.isEmpty()) {
      return;
    }
    ArrayDeque<TaskFuture<?>> wanted = new ArrayDeque<>(own);
    for (TaskFuture<?> source = wanted.poll(); source != null; source = wanted.poll()) {
      Upstream above = source.upstream();
      if (source.countWant() && above != null) {
        wanted.addAll(above.turn(null));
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

  /** Makes the stage unwanted, or with null wanted. Returns its tasks if that is a change. */
  private synchronized List<TaskFuture<?>> turn(@Nullable Stop stop) {
    if ((unwantedFor == null) == (stop == null)) {
      return List.of();
    }
    unwantedFor = stop;
    return List.copyOf(sources);
  }
}
