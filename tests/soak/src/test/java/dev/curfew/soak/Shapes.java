package dev.curfew.soak;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.Hedge;
import dev.curfew.Outcome;
import dev.curfew.Retry;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.soak.Plan.Fault;
import dev.curfew.spring.Curfews;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Puts a request's steps together. Part 0 has the fault, and any other part is healthy. */
final class Shapes {
  private static final Curfew WHOLE = Curfew.inherit("whole");
  private static final Curfew PART = Curfew.inherit("part");
  private static final List<Integer> PARTS = List.of(0, 1, 2);
  private static final Hedge HEDGE = Hedge.after(Duration.ofMillis(2)).withExtraLoad(0.5);
  private static final Retry RETRY =
      Retry.of(3).withBackoff(Duration.ofMillis(1), Duration.ofMillis(4));

  private final Steps steps;
  private final Watch watch;
  private final Bulkhead bulkhead;
  private final AtomicInteger insideBulkhead = new AtomicInteger();
  private final Executor ownExecutor;

  Shapes(Steps steps, Watch watch, Curfews curfews) {
    this.steps = steps;
    this.watch = watch;
    this.bulkhead = curfews.bulkhead("parts");
    // Few threads, so that jobs queue, and an interrupt that is late finds the next one.
    ThreadPoolExecutor pool = new ThreadPoolExecutor(3, 3, 0, SECONDS, new LinkedBlockingQueue<>());
    pool.prestartAllCoreThreads();
    this.ownExecutor = job -> pool.execute(watch.decorate(job));
  }

  /** For a handler that blocks. */
  String run(Plan plan) throws Exception {
    Curfew part = part(plan);
    AtomicInteger attempt = new AtomicInteger();
    return switch (plan.shape()) {
      case DIRECT -> steps.run(plan, 0);
      case CALL -> part.call(() -> steps.run(plan, 0));
      case FALLBACK ->
          part.attempt(() -> steps.run(plan, 0)).orElseOnTimeout(Told.FALLBACK.to(plan.id()));
      case RETRY -> RETRY.call(() -> part.call(() -> steps.run(plan, attempt.getAndIncrement())));
      default -> start(plan).await();
    };
  }

  /** For a handler that does not. */
  Task<String> start(Plan plan) {
    Curfew part = part(plan);
    AtomicInteger attempt = new AtomicInteger();
    return switch (plan.shape()) {
      case DIRECT, CALL, FALLBACK, RETRY -> WHOLE.fork(() -> run(plan));
      case FORK -> part.fork(() -> steps.run(plan, 0));
      case CHAIN ->
          part.fork(() -> steps.run(plan, 1))
              .thenCompose(first -> part.fork(() -> agreed(List.of(first, steps.run(plan, 0)))));
      case OWN_EXECUTOR -> part.withExecutor(ownExecutor).fork(() -> steps.run(plan, 0));
      case ALL -> Tasks.all(forkParts(plan)).thenApply(Shapes::agreed);
      case ANY -> Tasks.any(forkParts(plan));
      case RACE -> Tasks.race(forkParts(plan));
      case QUORUM -> Tasks.quorum(2, forkParts(plan)).thenApply(Shapes::agreed);
      case SETTLE -> Tasks.settle(forkParts(plan)).thenApply(outcomes -> best(plan, outcomes));
      case BULKHEAD -> forkBehindBulkhead(plan);
      case HEDGE -> HEDGE.fork(part, () -> steps.run(plan, attempt.getAndIncrement()));
    };
  }

  private static Curfew part(Plan plan) {
    return plan.inner() ? PART.withBudget(plan.budget()) : PART;
  }

  private List<Task<String>> forkParts(Plan plan) {
    return plan.choice(0, 2) == 0
        ? part(plan).forkEach(PARTS, nth -> steps.run(plan, nth))
        : part(plan).forkEach(PARTS, 2, nth -> steps.run(plan, nth));
  }

  private Task<String> forkBehindBulkhead(Plan plan) {
    List<Plan> parts = List.of(plan);
    if (plan.fault() == Fault.FULL_BULKHEAD) {
      watch.tally.add("fault " + plan.fault()); // the refusal may come before any part has started
      parts = Collections.nCopies(bulkhead.maxRunning() + bulkhead.maxQueued() + 1, plan);
    }
    return Tasks.all(part(plan).withBulkhead(bulkhead).forkEach(parts, this::behindBulkhead))
        .thenApply(Shapes::agreed);
  }

  private String behindBulkhead(Plan plan) throws Exception {
    try {
      if (insideBulkhead.incrementAndGet() > bulkhead.maxRunning()) {
        watch.tally.broken("a bulkhead let too many in", plan);
      }
      return steps.run(plan, 0);
    } finally {
      insideBulkhead.decrementAndGet();
    }
  }

  private static String best(Plan plan, List<Outcome<String>> outcomes) {
    return outcomes.stream().allMatch(Outcome::isSuccess)
        ? agreed(outcomes.stream().map(Outcome::orThrow).toList())
        : Told.FALLBACK.to(plan.id());
  }

  /** Parts that differ make an answer that no caller accepts. */
  private static String agreed(List<String> answers) {
    return String.join(" or ", answers.stream().distinct().toList());
  }
}
