package dev.curfew.benchmarks;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.SettableFuture;
import dev.curfew.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.openjdk.jmh.annotations.Benchmark;

/** Stages and combinators, over futures that are pending at first and complete on this thread. */
public class StageWidth extends Width {
  @Benchmark
  public Object thenApplyCurfew(Size size) {
    return chain(size, StageWidth::task, stage -> stage.thenApply(x -> x));
  }

  @Benchmark
  public Object thenApplyJdk(Size size) {
    return chain(size, Width::limited, stage -> stage.thenApply(x -> x));
  }

  @Benchmark
  public Object thenComposeCurfew(Size size) {
    return chain(size, StageWidth::task, StageWidth::compose);
  }

  @Benchmark
  public Object thenComposeJdk(Size size) {
    return chain(size, Width::limited, StageWidth::compose);
  }

  @Benchmark
  public Object thenCombineCurfew(Size size) {
    return chain(size, StageWidth::task, stage -> stage.thenCombine(stage, (x, y) -> x));
  }

  @Benchmark
  public Object thenCombineJdk(Size size) {
    return chain(size, Width::limited, stage -> stage.thenCombine(stage, (x, y) -> x));
  }

  @Benchmark
  public Object orTimeoutCurfew(Size size) {
    return chain(size, StageWidth::task, Width::limited);
  }

  @Benchmark
  public Object orTimeoutJdk(Size size) {
    return chain(size, Width::limited, Width::limited);
  }

  @Benchmark
  public Object allCurfew(Size size) {
    return join(size, Tasks::all);
  }

  @Benchmark
  public Object allCurfewSettle(Size size) {
    return join(size, Tasks::settle);
  }

  @Benchmark
  public Object allJdk(Size size) {
    return join(
        size,
        inputs ->
            CompletableFuture.allOf(inputs.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> inputs.stream().map(CompletableFuture::join).toList()));
  }

  @Benchmark
  public Object allGuava(Size size) throws ExecutionException {
    List<SettableFuture<Object>> inputs = new ArrayList<>(size.n);
    for (int i = 0; i < size.n; i++) {
      inputs.add(SettableFuture.create());
    }
    ListenableFuture<List<Object>> all = Futures.allAsList(inputs);
    inputs.forEach(input -> input.set(value));
    return Futures.getDone(all);
  }

  @Benchmark
  public Object anyCurfew(Size size) {
    return join(size, Tasks::any);
  }

  @Benchmark
  public Object anyCurfewRace(Size size) {
    return join(size, Tasks::race);
  }

  @Benchmark
  public Object anyCurfewQuorum(Size size) {
    return join(size, inputs -> Tasks.quorum(size.n / 2, inputs));
  }

  /** The losers are cancelled, as Curfew's are. */
  @Benchmark
  public Object anyJdk(Size size) {
    return join(
        size,
        inputs ->
            CompletableFuture.anyOf(inputs.toArray(CompletableFuture<?>[]::new))
                .whenComplete((first, error) -> inputs.forEach(input -> input.cancel(true))));
  }

  private static CompletableFuture<Object> task(CompletableFuture<Object> work) {
    return WHOLE.callAsync(() -> work);
  }

  private static CompletableFuture<Object> compose(CompletableFuture<Object> stage) {
    return stage.thenCompose(CompletableFuture::completedFuture);
  }

  private static Object chain(
      Size size,
      UnaryOperator<CompletableFuture<Object>> limit,
      UnaryOperator<CompletableFuture<Object>> link) {
    CompletableFuture<Object> work = new CompletableFuture<>();
    CompletableFuture<Object> last = limit.apply(work);
    for (int i = 0; i < size.n; i++) {
      last = link.apply(last);
    }
    work.complete(value);
    return last.join();
  }

  private static Object join(
      Size size, Function<List<CompletableFuture<Object>>, CompletableFuture<?>> combinator) {
    List<CompletableFuture<Object>> inputs = new ArrayList<>(size.n);
    for (int i = 0; i < size.n; i++) {
      inputs.add(new CompletableFuture<>());
    }
    CompletableFuture<?> joined = combinator.apply(inputs);
    inputs.forEach(input -> input.complete(value));
    return joined.join();
  }
}
