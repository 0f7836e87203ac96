package dev.curfew.internal.scope;

import dev.curfew.internal.timer.Alarm;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs steps that can reach users' callbacks, in order and on this thread, so that their effects
 * are seen in order. If they are not done within 10 ms, callback threads take the rest side by
 * side: one blocked callback must not keep other tasks from their answers.
 */
public final class OrderedSteps {
  private static final long PATIENCE_NANOS = 10_000_000;

  /** Under a manual clock, a busy machine must not change the order that a test sees. */
  private static final long PATIENCE_IN_TESTS_NANOS = 1_000_000_000;

  private final ScopeRuntime runtime;
  private final List<Runnable> steps;
  private final AtomicInteger next = new AtomicInteger();

  private OrderedSteps(ScopeRuntime runtime, List<Runnable> steps) {
    this.runtime = runtime;
    this.steps = steps;
  }

  public static void run(ScopeRuntime runtime, List<Runnable> list) {
    if (list.size() == 1) {
      list.get(0).run();
      return;
    }
    OrderedSteps steps = new OrderedSteps(runtime, list);

    Alarm takeOver = runtime.runAfterRealTime(patience(runtime), Lane.CALLBACK, steps::scatter);
    for (int i = steps.next.getAndIncrement(); i < list.size(); i = steps.next.getAndIncrement()) {
      if (i == list.size() - 1) {
        takeOver.unset();
      }
      list.get(i).run();
    }
  }

  /** How long, in real time, one thread waits for a user's callback before it goes on without. */
  static long patience(ScopeRuntime runtime) {
    return runtime.settings().realTime() == null ? PATIENCE_NANOS : PATIENCE_IN_TESTS_NANOS;
  }

  private void scatter() {
    for (int i = next.getAndSet(steps.size()); i < steps.size(); i++) {
      runtime.run(Lane.CALLBACK, steps.get(i));
    }
  }
}
