package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import io.grpc.Context;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** What work asks of the scope that it runs in, beside gRPC's {@link Context}. */
public class ScopeWidth extends Width {
  private static final Context.Key<String> KEY = Context.key("key");

  private final CurfewScope scope = WHOLE.callAsync(CompletableFuture::new).scope();
  private final Context context = grpcDeadline();
  private Registration entered = () -> {};

  @Setup(Level.Iteration)
  public void enter() {
    Registration inScope = scope.enter();
    Context before = context.attach();
    entered =
        () -> {
          context.detach(before);
          inScope.close();
        };
  }

  @TearDown(Level.Iteration)
  public void leave() {
    entered.close();
  }

  @Benchmark
  public boolean isStoppedCurfew() {
    return Curfew.current().isStopped();
  }

  @Benchmark
  public boolean isStoppedGrpc() {
    return Context.current().isCancelled();
  }

  @Benchmark
  public void clockCurfewCheckpoint() {
    Curfew.current().checkpoint();
  }

  @Benchmark
  public long clockCurfewRemaining() {
    return Curfew.current().remaining().orElseThrow().toNanos();
  }

  @Benchmark
  public long clockGrpc() {
    return Context.current().getDeadline().timeRemaining(TimeUnit.NANOSECONDS);
  }

  @Benchmark
  public Object tagCurfew() {
    return scope.tag("key", "value");
  }

  @Benchmark
  public Object tagGrpc() throws Exception {
    return context.withValue(KEY, "value").call(() -> value);
  }

  @Benchmark
  public Object listenCurfewOnStop() {
    try (Registration ignored = scope.onStop(() -> {})) {
      return value;
    }
  }

  @Benchmark
  public Object listenCurfewHold() {
    try (Registration ignored = scope.hold()) {
      return value;
    }
  }

  @Benchmark
  public Object listenGrpc() throws Exception {
    return listening(() -> value);
  }

  /** As an adapter must: it does not start once the time is up. */
  @Benchmark
  public Object cancellableCurfew() {
    return scope.cancellable(() -> {}, () -> {}, () -> value);
  }

  @Benchmark
  public Object cancellableGrpc() throws Exception {
    return context.getDeadline().isExpired() ? "late" : listening(() -> value);
  }

  @Benchmark
  public Object shieldedCurfew() {
    return scope.shielded(() -> value);
  }

  @Benchmark
  public Object shieldedGrpc() throws Exception {
    return context.fork().call(() -> value);
  }

  @Benchmark
  public Object enterCurfew() {
    try (Registration ignored = scope.enter()) {
      return value;
    }
  }

  @Benchmark
  public void enterCurfewWrap() {
    scope.wrap(Runnable::run).execute(() -> {});
  }

  /** Entering alone would not reach the thread, so it listens too. */
  @Benchmark
  public Object enterGrpc() throws Exception {
    return listening(() -> context.call(() -> value));
  }

  private Object listening(Callable<Object> work) throws Exception {
    Context.CancellationListener listener = cancelled -> {};
    context.addListener(listener, Runnable::run);
    try {
      return work.call();
    } finally {
      context.removeListener(listener);
    }
  }
}
