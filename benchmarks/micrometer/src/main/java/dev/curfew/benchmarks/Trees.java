package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs trees of one shape and size, such as {@code deep:100}. The root has a tag, as a request's.
 */
final class Trees {
  private static final Duration BUDGET = Duration.ofSeconds(10);
  private static final Curfew PART = Curfew.inherit("part");

  private final boolean deep;
  private final int children;
  private final Curfew root;

  /** The clock jumps to the deadline, so that no time is spent waiting for it. */
  private volatile long jumped;

  Trees(String shape, @Nullable CurfewListener listener) {
    deep = shape.startsWith("deep:");
    children = Integer.parseInt(shape.substring(shape.indexOf(':') + 1)) - 1;
    var runtime =
        CurfewRuntime.builder()
            .gracePeriod(Duration.ofDays(3650))
            .clock(() -> System.nanoTime() + jumped);
    if (listener != null) {
      runtime.listener(listener);
    }
    root = Curfew.of("page", BUDGET).withTag("order", "42").withRuntime(runtime.build());
  }

  Object inTime() {
    return root.call(
        () -> {
          for (int i = 0; i < children && !deep; i++) {
            PART.run(() -> {});
          }
          return nest(deep ? children : 0, () -> {});
        });
  }

  /** Every scope is open at the deadline. Returns when the last has ended. */
  Object timedOut() {
    CompletableFuture<CurfewScope> opened = new CompletableFuture<>();
    root.attempt(
        () -> {
          opened.complete(Curfew.current());
          for (int i = 0; i < children && !deep; i++) {
            var unused = PART.callAsync(CompletableFuture::new);
          }
          return nest(deep ? children : 0, this::expire);
        });
    return opened.join().ended().toCompletableFuture().join();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // one thread writes
  private void expire() {
    jumped += BUDGET.toNanos();
    Curfew.current().checkpoint();
  }

  private static int nest(int depth, Runnable innermost) {
    if (depth == 0) {
      innermost.run();
      return 0;
    }
    return PART.call(() -> nest(depth - 1, innermost));
  }
}
