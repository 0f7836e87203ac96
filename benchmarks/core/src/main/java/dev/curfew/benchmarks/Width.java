package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import io.grpc.Context;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * What the survey of every entry point shares. A benchmark named {@code xCurfew} is compared with
 * the others whose names start with {@code x}.
 *
 * <p>Each peer's timer holds one deadline that is due sooner, which is its best case: a later entry
 * does not wake the timer's thread.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 120, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms256m", "-Xmx256m", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch"})
public abstract class Width {
  static final Duration BUDGET = Duration.ofHours(1);
  static final Duration SOONER = Duration.ofMinutes(10);
  static final Curfew WHOLE = Curfew.of("whole", BUDGET);
  static final Curfew PART = Curfew.inherit("part");

  /** Not final, so that it is read each time; static, so that the lambdas allocate nothing. */
  static Object value = "value";

  final ScheduledThreadPoolExecutor scheduler = new ScheduledThreadPoolExecutor(1);

  /** How many levels, stages or inputs: a usual number, and ten times that. */
  @State(Scope.Thread)
  public static class Size {
    @Param({"10", "100"})
    public int n;
  }

  @Setup
  public void armTimers() {
    scheduler.setRemoveOnCancelPolicy(true);
    scheduler.schedule(() -> {}, SOONER.toNanos(), TimeUnit.NANOSECONDS);
    new CompletableFuture<>().orTimeout(SOONER.toNanos(), TimeUnit.NANOSECONDS);
  }

  @TearDown
  public void stopScheduler() {
    scheduler.shutdownNow();
  }

  static <T> CompletableFuture<T> limited(CompletableFuture<T> future) {
    return future.orTimeout(BUDGET.toNanos(), TimeUnit.NANOSECONDS);
  }

  final Context.CancellableContext grpcDeadline() {
    return Context.current().withDeadlineAfter(BUDGET.toNanos(), TimeUnit.NANOSECONDS, scheduler);
  }
}
