package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** {@code @Budget} on a bean's method, and the actuator's endpoint with a full timeline. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
public class StarterBenchmark {
  private static final Curfew STOCK = Curfew.of("stock", Duration.ofSeconds(1));

  private final SpringApp app = new SpringApp("tomcat", true);
  private final SpringApp.Stock stock = app.bean(SpringApp.Stock.class);
  private int count = 7;

  @TearDown
  public void close() {
    app.close();
  }

  @Benchmark
  public int proxyAlone() {
    return stock.plain(count);
  }

  @Benchmark
  public int proxyInCall() {
    return STOCK.call(() -> stock.plain(count));
  }

  @Benchmark
  public int budget() {
    return stock.budgeted(count);
  }

  @Benchmark
  public int budgetOnAFuture() {
    return stock.budgetedLater(count).join();
  }
}
