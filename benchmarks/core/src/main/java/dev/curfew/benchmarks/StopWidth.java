package dev.curfew.benchmarks;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.SettableFuture;
import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.grpc.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Refusing and stopping work that holds no thread, until all of it has ended. */
public class StopWidth extends Width {
  private static final Curfew SPENT = Curfew.of("spent", Duration.ZERO);

  private final Curfew full = WHOLE.withBulkhead(Bulkhead.of("full", 1, 0));
  private final io.github.resilience4j.bulkhead.Bulkhead peerFull =
      io.github.resilience4j.bulkhead.Bulkhead.of(
          "full", BulkheadConfig.custom().maxConcurrentCalls(0).build());

  /** How many scopes there are in a tree. */
  @State(Scope.Thread)
  public static class Tree {
    @Param({"100", "1000"})
    public int scopes;
  }

  @Setup
  public void fillBulkhead() {
    full.callAsync(CompletableFuture::new);
  }

  @Benchmark
  public Object spentCurfew() {
    return SPENT.attempt(() -> value);
  }

  @Benchmark
  public Object spentGrpc() {
    try (Context.CancellableContext context =
        Context.current().withDeadlineAfter(0, TimeUnit.NANOSECONDS, scheduler)) {
      return context.isCancelled() ? context.cancellationCause() : value;
    }
  }

  @Benchmark
  public Object refusedCurfew() {
    return full.attempt(() -> value);
  }

  @Benchmark
  public Object refusedResilience4j() {
    try {
      return peerFull.executeSupplier(() -> value);
    } catch (BulkheadFullException e) {
      return e;
    }
  }

  @Benchmark
  public Object cancelCurfew() {
    Task<Object> task = WHOLE.callAsync(CompletableFuture::new);
    task.cancel(true);
    return task;
  }

  @Benchmark
  public Object cancelJdk() {
    CompletableFuture<Object> future = limited(new CompletableFuture<>());
    future.cancel(true);
    return future;
  }

  @Benchmark
  public Object cancelGuava() {
    ListenableFuture<Object> future =
        Futures.withTimeout(SettableFuture.create(), BUDGET, scheduler);
    future.cancel(true);
    return future;
  }

  @Benchmark
  public Object wideCurfew(Tree tree) {
    return stop(grow(tree, false));
  }

  @Benchmark
  public Object wideGrpc(Tree tree) {
    return cancelContexts(tree, false);
  }

  @Benchmark
  public Object deepCurfew(Tree tree) {
    return stop(grow(tree, true));
  }

  @Benchmark
  public Object deepGrpc(Tree tree) {
    return cancelContexts(tree, true);
  }

  /** It has no peer. Its cost should grow no faster than the tree. */
  @Benchmark
  public Object unfinishedCurfew(Tree tree) {
    CurfewScope root = grow(tree, true);
    List<?> unfinished = root.runtime().unfinished();
    stop(root);
    return unfinished;
  }

  /** A tree with a pending future in each scope. */
  private static CurfewScope grow(Tree tree, boolean deep) {
    CurfewScope root = WHOLE.callAsync(CompletableFuture::new).scope();
    CurfewScope parent = root;
    for (int i = 1; i < tree.scopes; i++) {
      try (Registration ignored = parent.enter()) {
        Task<Object> child = WHOLE.callAsync(CompletableFuture::new);
        parent = deep ? child.scope() : root;
      }
    }
    return root;
  }

  private static Object stop(CurfewScope root) {
    root.cancel("measured");
    return root.ended().toCompletableFuture().join();
  }

  private Object cancelContexts(Tree tree, boolean deep) {
    List<Context.CancellableContext> contexts = new ArrayList<>(tree.scopes);
    for (int i = 0; i < tree.scopes; i++) {
      Context parent = i == 0 ? Context.ROOT : contexts.get(deep ? i - 1 : 0);
      Context.CancellableContext child =
          parent.withDeadlineAfter(BUDGET.toNanos(), TimeUnit.NANOSECONDS, scheduler);
      CompletableFuture<Object> work = new CompletableFuture<>();
      child.addListener(cancelled -> work.cancel(true), directExecutor());
      contexts.add(child);
    }
    return contexts.get(0).cancel(null);
  }
}
