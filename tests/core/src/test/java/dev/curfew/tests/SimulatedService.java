package dev.curfew.tests;

import dev.curfew.Curfew;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;

/** A dependency and its callers, stepped on a manual clock. Arrivals are random and seeded. */
final class SimulatedService {
  private static final int STEP_MILLIS = 5;

  private static final class Call {
    final CompletableFuture<String> result = new CompletableFuture<>();
    double millisLeft;

    Call(double millis) {
      millisLeft = millis;
    }
  }

  private final ManualClock clock;
  private final Curfew curfew;
  private final Random random = new Random(1);
  private final List<Call> calls = new CopyOnWriteArrayList<>();
  private final AtomicInteger answers = new AtomicInteger();
  private ToDoubleFunction<Random> work = random -> 100;
  private int slots = Integer.MAX_VALUE;
  private boolean shared;

  SimulatedService(ManualClock clock, Curfew curfew) {
    this.clock = clock;
    this.curfew = curfew.withExecutor(Runnable::run);
  }

  /** The milliseconds that each call needs. */
  SimulatedService taking(ToDoubleFunction<Random> work) {
    this.work = work;
    return this;
  }

  /** Serves so many calls at once, in the order that they came, as a connection pool does. */
  SimulatedService withPool(int size) {
    slots = size;
    return this;
  }

  /** Shares so many processors among all calls. */
  SimulatedService withProcessors(int count) {
    shared = true;
    return withPool(count);
  }

  /** Offers so many calls a second for so long. Returns the answers a second in that time. */
  double offer(double rate, double seconds) {
    answers.set(0);
    for (int step = 0; step < 1000 * seconds / STEP_MILLIS; step++) {
      for (double at = gap(rate); at < STEP_MILLIS; at += gap(rate)) {
        call();
      }
      clock.advance(Duration.ZERO); // lets the calls that were handed a permit start
      clock.advance(Duration.ofMillis(STEP_MILLIS));
      serve();
      clock.advance(Duration.ZERO);
    }
    return answers.get() / seconds;
  }

  void burst(int size) {
    for (int i = 0; i < size; i++) {
      call();
    }
  }

  /** Moves the clock with nothing running, as a collector's pause does. */
  void pause(Duration length) {
    clock.advance(length);
  }

  private void call() {
    Call call = new Call(work.applyAsDouble(random));
    var unused =
        curfew
            .callAsync(
                () -> {
                  calls.add(call);
                  return call.result;
                })
            .exceptionally(error -> "none");
  }

  private void serve() {
    calls.removeIf(call -> call.result.isDone());
    List<Call> all = new ArrayList<>(calls);
    List<Call> served = shared ? all : all.subList(0, Math.min(slots, all.size()));
    for (Call call : served) {
      call.millisLeft -= STEP_MILLIS * Math.min(1, (double) slots / served.size());
      if (call.millisLeft <= 0 && call.result.complete("done")) {
        answers.incrementAndGet();
      }
    }
  }

  private double gap(double rate) {
    return -1000 * Math.log(random.nextDouble()) / rate;
  }
}
