package dev.curfew.benchmarks;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.grpc.Context;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import okio.AsyncTimeout;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** The ways to run work on the calling thread, when it finishes in time. */
public class CallWidth extends Width {
  private static final Curfew DETACHED = WHOLE.detached();
  private static final Curfew WITHOUT_INTERRUPT = WHOLE.withoutInterrupt();
  private static final Curfew LIMITED = WHOLE.withBulkhead(Bulkhead.of("limit", 10, 10));
  private static final Retry RETRY = Retry.of(3).withBackoff(Duration.ZERO, Duration.ZERO);
  private static final Retry EAGER_RETRY = RETRY.withExtraLoad(1);

  private final AsyncTimeout okio = CallBenchmark.okioTimeout(BUDGET);
  private final io.github.resilience4j.bulkhead.Bulkhead peerBulkhead =
      io.github.resilience4j.bulkhead.Bulkhead.ofDefaults("limit");
  private final io.github.resilience4j.retry.Retry peerRetry =
      io.github.resilience4j.retry.Retry.of(
          "retry", RetryConfig.custom().waitDuration(Duration.ZERO).build());

  private final RuntimeException failure = new IllegalStateException();
  private boolean failsNext;

  @Setup
  public void armOkio() {
    CallBenchmark.okioTimeout(SOONER).enter();
  }

  @Benchmark
  public void plainCurfewRun() {
    WHOLE.run(() -> {});
  }

  @Benchmark
  public Object plainCurfewAttempt() {
    return WHOLE.attempt(() -> value).orElseOnTimeout("fallback");
  }

  @Benchmark
  public Object plainCurfewWithBudget() {
    return PART.withBudget(BUDGET).call(() -> value);
  }

  @Benchmark
  public Object plainCurfewDetached() {
    return DETACHED.call(() -> value);
  }

  @Benchmark
  public Object plainCurfewWithoutInterrupt() {
    return WITHOUT_INTERRUPT.call(() -> value);
  }

  @Benchmark
  public Object plainOkio() throws Exception {
    return underOkio(() -> value);
  }

  @Benchmark
  public Object failureCurfew() {
    try {
      return WHOLE.call(this::fail);
    } catch (IllegalStateException e) {
      return e;
    }
  }

  @Benchmark
  public Object failureOkio() throws Exception {
    try {
      return underOkio(this::fail);
    } catch (IllegalStateException e) {
      return e;
    }
  }

  @Benchmark
  public Object bulkheadCurfew() {
    return LIMITED.call(() -> value);
  }

  @Benchmark
  public Object bulkheadResilience4jAndOkio() throws Exception {
    return underOkio(() -> peerBulkhead.executeCallable(() -> value));
  }

  @Benchmark
  public Object retryUnusedCurfew() {
    return RETRY.call(() -> value);
  }

  @Benchmark
  public Object retryUnusedResilience4j() throws Exception {
    return peerRetry.executeCallable(() -> value);
  }

  @Benchmark
  public Object retryOnceCurfew() {
    return EAGER_RETRY.call(this::failEveryOtherTime);
  }

  @Benchmark
  public Object retryOnceResilience4j() throws Exception {
    return peerRetry.executeCallable(this::failEveryOtherTime);
  }

  @Benchmark
  public Object nestedCurfew(Size size) {
    return nestCurfews(size.n);
  }

  @Benchmark
  public Object nestedGrpc(Size size) throws Exception {
    return nestContexts(size.n);
  }

  @Benchmark
  public Object ownCurfew() {
    return WHOLE.call(() -> Curfew.current().<AutoCloseable>own(() -> {}));
  }

  @Benchmark
  public Object ownGrpc() throws Exception {
    try (Context.CancellableContext context = grpcDeadline()) {
      context.addListener(closed -> {}, Runnable::run);
      return context.call(() -> value);
    }
  }

  @Benchmark
  public Object endedCurfew() {
    return WHOLE.call(() -> Curfew.current().ended().thenApply(report -> report.confirmed()));
  }

  @Benchmark
  public Object endedGrpc() throws Exception {
    try (Context.CancellableContext context = grpcDeadline()) {
      CompletableFuture<Context> ended = new CompletableFuture<>();
      context.addListener(ended::complete, Runnable::run);
      return context.call(() -> ended.thenApply(Context::isCancelled));
    }
  }

  private Object underOkio(Callable<Object> work) throws Exception {
    okio.enter();
    try {
      return work.call();
    } finally {
      okio.exit();
    }
  }

  private Object fail() {
    throw failure;
  }

  private Object failEveryOtherTime() {
    failsNext = !failsNext;
    return failsNext ? fail() : value;
  }

  private Object nestCurfews(int depth) {
    return depth == 0 ? value : WHOLE.call(() -> nestCurfews(depth - 1));
  }

  private Object nestContexts(int depth) throws Exception {
    if (depth == 0) {
      return value;
    }
    try (Context.CancellableContext context = grpcDeadline()) {
      return context.call(() -> nestContexts(depth - 1));
    }
  }
}
