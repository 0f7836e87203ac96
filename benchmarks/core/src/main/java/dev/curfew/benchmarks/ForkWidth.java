package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.Hedge;
import dev.curfew.Task;
import dev.curfew.Tasks;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.StructuredTaskScope;
import java.util.concurrent.StructuredTaskScope.Joiner;
import java.util.concurrent.StructuredTaskScope.Subtask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.Gatherers;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Warmup;

/** Work on virtual threads: finishing in time, timing out, and being cancelled. */
@Warmup(iterations = 5, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public class ForkWidth extends Width {
  private static final Duration BRIEF = Duration.ofMillis(1);
  private static final Curfew SHORT = Curfew.of("short", BRIEF);
  private static final Hedge HEDGE = Hedge.after(BUDGET);
  private static final ThreadFactory THREADS = Thread.ofVirtual().factory();
  private static final ExecutorService VIRTUAL = Executors.newThreadPerTaskExecutor(THREADS);
  private static final int AT_ONCE = 4;

  @Benchmark
  public Object oneCurfewFork() {
    return WHOLE.fork(() -> value).await();
  }

  @Benchmark
  public Object oneCurfewForkRun() {
    return WHOLE.forkRun(() -> {}).awaitOutcome();
  }

  @Benchmark
  public Object oneCurfewHedge() {
    return HEDGE.fork(WHOLE, () -> value).await();
  }

  @Benchmark
  public Object oneJdk() {
    return limited(CompletableFuture.supplyAsync(() -> value, VIRTUAL)).join();
  }

  @Benchmark
  public Object limitedCurfew(Size size) {
    return Tasks.all(WHOLE.forkEach(items(size), AT_ONCE, item -> item)).await();
  }

  @Benchmark
  public Object limitedMapConcurrent(Size size) {
    return items(size).stream().gather(Gatherers.mapConcurrent(AT_ONCE, item -> item)).toList();
  }

  @Benchmark
  public Object factoryCurfew(Size size) {
    return WHOLE.call(() -> structured(size.n, Curfew.current().threadFactory(), () -> value));
  }

  @Benchmark
  public Object factoryStructured(Size size) throws InterruptedException {
    return structured(size.n, THREADS, () -> value);
  }

  /** A chain of forks, each of which waits for the next. */
  @Benchmark
  public Object deepCurfew(Size size) {
    return forkDeep(size.n);
  }

  @Benchmark
  public Object deepStructured(Size size) throws InterruptedException {
    return structureDeep(size.n);
  }

  /** Until the caller has its answer and the sleeper has ended: 1 ms, and what is added to it. */
  @Benchmark
  public Object timeoutCurfewCall() {
    return SHORT.attempt(ForkWidth::sleep);
  }

  @Benchmark
  public Object timeoutCurfewFork() {
    Task<Object> task = SHORT.fork(ForkWidth::sleep);
    task.awaitOutcome();
    return task.ended().toCompletableFuture().join();
  }

  @Benchmark
  public Object timeoutStructured() throws InterruptedException {
    try (var scope =
        StructuredTaskScope.open(Joiner.awaitAll(), config -> config.withTimeout(BRIEF))) {
      scope.fork(() -> sleep());
      return scope.join();
    } catch (StructuredTaskScope.TimeoutException e) {
      return e;
    }
  }

  @Benchmark
  public Object timeoutInterruptByHand() {
    Future<?> alarm =
        scheduler.schedule(
            Thread.currentThread()::interrupt, BRIEF.toNanos(), TimeUnit.NANOSECONDS);
    try {
      return sleep();
    } catch (InterruptedException e) {
      return alarm.cancel(false);
    }
  }

  /** Starts sleepers, stops them once all are running, and waits until they have ended. */
  @Benchmark
  public Object sleepersCurfew(Size size) throws InterruptedException {
    CountDownLatch running = new CountDownLatch(size.n);
    Task<List<Object>> all =
        WHOLE.callAsync(() -> Tasks.all(PART.forkEach(items(size), item -> sleep(running))));
    running.await();
    all.cancel(true);
    return all.ended().toCompletableFuture().join();
  }

  @Benchmark
  public void sleepersStructured(Size size) throws InterruptedException {
    CountDownLatch running = new CountDownLatch(size.n);
    try (var scope =
        StructuredTaskScope.open(
            Joiner.anySuccessfulResultOrThrow(), config -> config.withTimeout(BUDGET))) {
      for (int i = 0; i < size.n; i++) {
        scope.fork(() -> sleep(running));
      }
      running.await();
      scope.fork(() -> value); // its success cancels the rest
      scope.join();
    }
  }

  private static List<Object> items(Size size) {
    return Collections.nCopies(size.n, value);
  }

  private static Object sleep(CountDownLatch running) throws InterruptedException {
    running.countDown();
    return sleep();
  }

  private static Object sleep() throws InterruptedException {
    Thread.sleep(BUDGET);
    return value;
  }

  private static Object forkDeep(int depth) {
    return depth == 0 ? value : WHOLE.fork(() -> forkDeep(depth - 1)).await();
  }

  private static Object structureDeep(int depth) throws InterruptedException {
    return depth == 0 ? value : structured(1, THREADS, () -> structureDeep(depth - 1));
  }

  private static Object structured(int width, ThreadFactory threads, Callable<Object> work)
      throws InterruptedException {
    try (var scope =
        StructuredTaskScope.open(
            Joiner.allSuccessfulOrThrow(),
            config -> config.withTimeout(BUDGET).withThreadFactory(threads))) {
      for (int i = 0; i < width; i++) {
        scope.fork(work);
      }
      return scope.join().map(Subtask::get).toList();
    }
  }
}
