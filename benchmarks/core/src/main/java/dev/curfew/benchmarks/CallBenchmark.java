package dev.curfew.benchmarks;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.Timeout;
import io.grpc.Context;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import okio.AsyncTimeout;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A deadline around blocking work that returns at once. */
@State(Scope.Thread)
public class CallBenchmark extends InTime {
  /** Not final, so that it is read each time; static, so that the lambdas allocate nothing. */
  private static Object value = "value";

  /** Reused, which is Okio's cheapest form. */
  private final AsyncTimeout okio = okioTimeout(BUDGET);

  @Benchmark
  public Object curfew(CurfewTimer others) {
    return CURFEW.call(() -> value);
  }

  @Benchmark
  public Object okio(OkioTimer others) {
    okio.enter();
    Object result = value;
    if (okio.exit()) {
      throw new IllegalStateException("timed out");
    }
    return result;
  }

  @Benchmark
  public Object grpc(Scheduler scheduler) throws Exception {
    try (Context.CancellableContext context =
        Context.current()
            .withDeadlineAfter(BUDGET.toNanos(), TimeUnit.NANOSECONDS, scheduler.executor)) {
      return context.call(() -> value);
    }
  }

  @Benchmark
  public Object failsafe(FailsafeTimer timer) {
    return timer.failsafe.get(() -> value);
  }

  static AsyncTimeout okioTimeout(Duration delay) {
    AsyncTimeout timeout = new AsyncTimeout();
    timeout.timeout(delay.toNanos(), TimeUnit.NANOSECONDS);
    return timeout;
  }

  /** Okio's watchdog. */
  public static class OkioTimer extends Armed {
    @Override
    void arm(Duration delay) {
      okioTimeout(delay).enter();
    }
  }

  /** Failsafe's timeout with interrupt. */
  public static class FailsafeTimer extends Scheduler {
    final FailsafeExecutor<Object> failsafe =
        Failsafe.with(Timeout.builder(BUDGET).withInterrupt().build()).with(executor);
  }
}
