package dev.curfew.soak;

import dev.curfew.Curfew;
import dev.curfew.soak.Plan.Fault;
import dev.curfew.soak.Plan.Step;
import dev.curfew.spi.AdapterScope;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Runs one step with its fault. A step whose scope has not stopped must get its own answer or its
 * own failure, even if nobody will read it: anything else is another request's cancel or interrupt.
 */
final class Steps {
  private final Store store;
  private final Clients clients;
  private final Watch watch;

  Steps(Store store, Clients clients, Watch watch) {
    this.store = store;
    this.clients = clients;
    this.watch = watch;
  }

  String run(Plan plan, int part) throws Exception {
    Fault fault = part == 0 ? plan.fault() : Fault.NONE;
    Step step = part == 0 || plan.choice(1, 4) == part ? plan.step() : Step.COMPUTE;
    if (part == 0 && fault != Fault.FULL_BULKHEAD) {
      watch.tally.add("fault " + fault);
    }
    if (!Integer.valueOf(plan.id()).equals(Watch.REQUEST.get())) {
      watch.tally.broken("work had the wrong context", Watch.REQUEST.get() + " in " + plan);
    }
    try {
      long echo = perform(plan, step, fault);
      if (echo != plan.id()) {
        watch.tally.broken("work got another's answer", echo + " in " + plan);
      }
      return Told.SUCCESS.to(echo);
    } catch (Exception e) {
      if (!fault.fails() && !isStopped()) {
        watch.tally.broken("healthy " + step + " failed with no stop", plan, e);
      }
      throw e;
    } finally {
      if (Thread.currentThread().isInterrupted() && !isStopped()) {
        watch.tally.broken("work was interrupted with no stop", plan);
      }
    }
  }

  private long perform(Plan plan, Step step, Fault fault) throws Exception {
    Runnable dawdle = fault == Fault.IGNORED_STOP ? () -> ignoreStop(plan) : () -> {};
    if (step.writes()) {
      return store.write(plan, dawdle);
    }
    dawdle.run();
    return switch (step) {
      case COMPUTE -> compute(plan, fault);
      case READ -> store.read(plan, fault);
      default -> Long.parseLong(clients.fetch(plan, fault));
    };
  }

  private long compute(Plan plan, Fault fault) throws InterruptedException {
    Runnable close = watch.expect("owned resources open");
    Curfew.current().<AutoCloseable>own(close::run);
    if (fault.hangs()) {
      new CountDownLatch(1).await();
    } else if (fault != Fault.NONE) {
      Thread.sleep(plan.choice(2, 4));
    }
    return plan.id();
  }

  private static void ignoreStop(Plan plan) {
    long end = System.nanoTime() + plan.delay().toNanos();
    for (long left = end - System.nanoTime(); left > 0; left = end - System.nanoTime()) {
      try {
        TimeUnit.NANOSECONDS.sleep(left);
      } catch (InterruptedException swallowed) {
        // That is the fault.
      }
    }
  }

  /** Not a checkpoint, which passes in a catch or finally block. It too reads the clock. */
  private static boolean isStopped() {
    return AdapterScope.current().stop() != null;
  }
}
