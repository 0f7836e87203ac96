package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** A table of how long after its deadline some work has stopped. The cells take turns. */
final class Stops {
  /** What a trial returns if the work had not begun by its deadline, or was not seen to stop. */
  static final long UNSEEN = Long.MIN_VALUE;

  private static final Duration BUDGET = Duration.ofMillis(10);
  private static final Curfew CURFEW = Curfew.inherit("benchmark");
  private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(10);

  interface Trial {
    /** Runs one caller, and returns the instant at which its work stopped. */
    long run(long deadline) throws Exception;
  }

  private record Cell(Trial trial, Histogram nanos) {}

  private record Row(String name, int callers, List<Cell> cells) {}

  private final List<String> columns;
  private final List<Row> rows = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private int unseen;

  Stops(String... columns) {
    this.columns = List.of(columns);
  }

  /** Runs work under a curfew that ends at the deadline. */
  static void timeOut(long deadline, Costs.Job work) {
    Outcome<Boolean> outcome =
        CURFEW
            .withBudget(Duration.ofNanos(deadline - System.nanoTime()))
            .attempt(
                () -> {
                  work.run();
                  return true;
                });
    if (!(outcome instanceof Outcome.TimedOut)) {
      throw new IllegalStateException("the work did not time out: " + outcome);
    }
  }

  /** The peer written by hand: a timer that calls the resource's own cancel at the deadline. */
  static Future<?> cancelAt(long deadline, Costs.Job cancel) {
    Callable<Boolean> job =
        () -> {
          cancel.run();
          return true;
        };
    return TIMER.schedule(job, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
  }

  /** A row's callers run at once with one deadline. The last columns may be left out. */
  void add(String name, int callers, List<Trial> trials) {
    rows.add(
        new Row(name, callers, trials.stream().map(t -> new Cell(t, new Histogram(3))).toList()));
  }

  /** The arguments are the number of rounds, and optionally a pattern for the rows to run. */
  void run(String[] args) throws Exception {
    rows.removeIf(row -> args.length > 1 && !row.name.matches(".*(" + args[1] + ").*"));
    int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 100;
    for (int round = -rounds / 5; round < rounds; round++) {
      for (Row row : rows) {
        for (Cell cell : row.cells) {
          measure(row.callers, cell, round >= 0);
        }
      }
    }
    System.out.println("| Work | " + String.join(" | ", columns) + " |");
    System.out.println("|---".repeat(columns.size() + 1) + "|");
    for (Row row : rows) {
      List<String> cells = row.cells.stream().map(Stops::summary).toList();
      System.out.println("| " + row.name + " | " + String.join(" | ", cells) + " |");
    }
    System.out.println("Each cell is p50 / p99 in ms. Calls with no reading: " + unseen);
    threads.shutdown();
    TIMER.shutdown();
  }

  private void measure(int callers, Cell cell, boolean counts) throws Exception {
    long deadline = System.nanoTime() + BUDGET.toNanos();
    Callable<Long> caller = () -> cell.trial.run(deadline);
    for (Future<Long> call : threads.invokeAll(Collections.nCopies(callers, caller))) {
      long stopped = call.get();
      if (counts && stopped == UNSEEN) {
        unseen++;
      } else if (counts) {
        cell.nanos.recordValue(Math.max(0, stopped - deadline));
      }
    }
  }

  private static String summary(Cell cell) {
    return String.format(
        Locale.ROOT,
        "%.2f / %.2f",
        cell.nanos.getValueAtPercentile(50) / 1e6,
        cell.nanos.getValueAtPercentile(99) / 1e6);
  }
}
