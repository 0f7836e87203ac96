package dev.curfew.benchmarks;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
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
import scala.Function0;

/** The Scala front end beside a plain {@code Future} and a scheduler. See {@link Timeouts}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
public class FutureBenchmark {
  /** A name, and after a colon its size. */
  @Param({
    "call",
    "attempt",
    "remaining",
    "callAsync",
    "cancellable",
    "fork",
    "cancel",
    "onComplete",
    "shared",
    "ended",
    "recover",
    "transformWith",
    "zip",
    "settled",
    "orElse",
    "map:10",
    "map:100",
    "flatMap:10",
    "flatMap:100",
    "propagating:10",
    "propagating:100",
    "nested:10",
    "nested:100",
    "all:10",
    "all:100",
    "allOf:10",
    "any:100",
    "race:100",
    "quorum:100",
    "settle:10",
    "settle:100",
    "partial:100",
    "forkBlocking",
    "chain",
    "fanOut:10",
    "fanOut:100",
    "forkEach:10",
    "forkEach:100",
    "timeout:1000",
    "timeout:10000",
    "fallback:1000"
  })
  public String job = "";

  private final Timeouts timeouts = new Timeouts();
  private Function0<Object> curfew = () -> job;
  private Function0<Object> plain = () -> job;

  @Setup
  public void choose() {
    String[] parts = (job + ":1").split(":", -1);
    var both = timeouts.job(parts[0], Integer.parseInt(parts[1]));
    curfew = both._1();
    plain = both._2();
  }

  @TearDown
  public void close() {
    timeouts.close();
  }

  @Benchmark
  public Object curfew() {
    return curfew.apply();
  }

  @Benchmark
  public Object plain() {
    return plain.apply();
  }
}
