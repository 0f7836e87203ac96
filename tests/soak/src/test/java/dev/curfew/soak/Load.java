package dev.curfew.soak;

import dev.curfew.soak.Journal.Column;
import dev.curfew.test.FreezingProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** The callers, at a steady rate for as long as the service keeps up, and the links that freeze. */
final class Load {
  static final int CALLERS = 64;

  /** They take turns. */
  enum Freeze {
    DATABASE,
    /** Queries go through, and their cancels are held back, to arrive late. */
    DATABASE_CANCELS,
    DEPENDENCY
  }

  private final Size size;
  private final int port;
  private final Journal journal;
  private final Tally tally;
  private final FreezingProxy databaseLink;
  private final FreezingProxy dependencyLink;
  private final SplittableRandom freezes;
  private final AtomicInteger sent = new AtomicInteger();
  private volatile boolean over;

  Load(
      Size size,
      int port,
      Journal journal,
      Tally tally,
      FreezingProxy databaseLink,
      FreezingProxy dependencyLink) {
    this.size = size;
    this.port = port;
    this.journal = journal;
    this.tally = tally;
    this.databaseLink = databaseLink;
    this.dependencyLink = dependencyLink;
    this.freezes = new SplittableRandom(size.seed());
  }

  /** How many requests there have been. Their ids count from 0. */
  int sent() {
    return sent.get();
  }

  /** Returns once there has been enough, every caller has its answer and the links have thawed. */
  void runUntil(BooleanSupplier enough) throws InterruptedException, ExecutionException {
    over = false;
    long start = System.nanoTime();
    int first = sent();
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<?>> jobs = new ArrayList<>(List.of(threads.submit(job(this::freezeLinks))));
    for (int i = 0; i < CALLERS; i++) {
      jobs.add(threads.submit(job(() -> call(start, first))));
    }
    try {
      while (!enough.getAsBoolean() && jobs.stream().noneMatch(Future::isDone)) {
        Thread.sleep(500);
      }
      over = true;
      for (Future<?> job : jobs) {
        job.get();
      }
    } finally {
      over = true;
      threads.shutdownNow();
    }
  }

  private void call(long start, int first) throws Exception {
    try (Caller caller = new Caller(port, tally)) {
      while (!over) {
        int id = sent.getAndIncrement();
        long due = start + (id - first) * 1_000_000_000L / size.rate();
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
        Plan plan = Plan.of(size.seed(), id);
        Told told = caller.call(plan);
        if (told != null) {
          journal.put(id, Column.TOLD, told);
          tally.add("told " + told);
        }
        if (told == Told.SUCCESS) {
          tally.add("success with handler " + plan.handler());
          tally.add("success with shape " + plan.shape());
          tally.add("success with step " + plan.step());
        }
      }
    }
  }

  private void freezeLinks() throws InterruptedException {
    for (int turn = 0; !over; turn++) {
      Freeze freeze = Freeze.values()[turn % Freeze.values().length];
      FreezingProxy link = freeze == Freeze.DEPENDENCY ? dependencyLink : databaseLink;
      if (freeze == Freeze.DATABASE_CANCELS) {
        link.holdNewConnections();
      } else {
        link.freeze();
      }
      try {
        Thread.sleep(freezes.nextInt(50, 900));
        if (link.held() > 0) {
          tally.add("frozen " + freeze);
        }
      } finally {
        link.thaw();
      }
      for (int ticks = freezes.nextInt(10, 50); ticks > 0 && !over; ticks--) {
        Thread.sleep(100);
      }
    }
  }

  private interface Job {
    void run() throws Exception;
  }

  private static Callable<Void> job(Job job) {
    return () -> {
      job.run();
      return null;
    };
  }
}
