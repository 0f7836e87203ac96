package dev.curfew.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A table of what an adapter adds to work that ends in time. A few percent is less than the drift
 * between two JMH forks. So a row's variants take short turns in a shuffled order, and each turn is
 * compared with the bare one of its round.
 */
final class Costs {
  private static final int PASSES = 10;
  private static final int WARM_UP_PASSES = 4;

  interface Job {
    void run() throws Exception;
  }

  /** Does some work, and returns the nanoseconds that one operation took. */
  interface Turn {
    double take() throws Exception;
  }

  private record Row(String name, List<Turn> turns, List<double[]> rounds) {}

  private final List<String> variants;
  private final List<Row> rows = new ArrayList<>();
  private final Random random = new Random(1);

  /** The names of the variants, without the bare one. */
  Costs(String... variants) {
    this.variants = List.of(variants);
  }

  static Turn repeat(int times, Job job) {
    return () -> {
      long start = System.nanoTime();
      for (int i = 0; i < times; i++) {
        job.run();
      }
      return (System.nanoTime() - start) / (double) times;
    };
  }

  /** The first turn is the bare one. */
  void add(String name, List<Turn> turns) {
    rows.add(new Row(name, turns, new ArrayList<>()));
  }

  /** The arguments are the seconds for each row, and optionally a pattern for the rows to run. */
  void run(String[] args) throws Exception {
    rows.removeIf(row -> args.length > 1 && !row.name.matches(".*(" + args[1] + ").*"));
    double seconds = args.length > 0 ? Double.parseDouble(args[0]) : 3;
    long slice = (long) (Duration.ofSeconds(1).toNanos() * seconds / PASSES);
    // Every pass visits every row, so that the code is compiled for all before any is measured.
    for (int pass = 0; pass < PASSES; pass++) {
      for (Row row : rows) {
        for (long start = System.nanoTime(); System.nanoTime() - start < slice; ) {
          double[] nanos = round(row);
          if (pass >= WARM_UP_PASSES) {
            row.rounds.add(nanos);
          }
        }
      }
    }
    System.out.println("| Work | Bare | " + String.join(" | ", variants) + " | Rounds |");
    System.out.println("|---".repeat(variants.size() + 3) + "|");
    rows.forEach(Costs::print);
  }

  private double[] round(Row row) throws Exception {
    double[] nanos = new double[row.turns.size()];
    List<Integer> order = new ArrayList<>(IntStream.range(0, nanos.length).boxed().toList());
    Collections.shuffle(order, random);
    for (int variant : order) {
      nanos[variant] = row.turns.get(variant).take();
    }
    return nanos;
  }

  private static void print(Row row) {
    int count = row.rounds.size();
    double bare = row.rounds.stream().mapToDouble(nanos -> nanos[0]).sorted().toArray()[count / 2];
    StringBuilder line = new StringBuilder("| " + row.name + " | " + time(bare));
    int margin =
        (int) Math.ceil(Math.sqrt(count)); // these ranks bound a median with 95% confidence
    for (int i = 1; i < row.turns.size(); i++) {
      int variant = i;
      double[] added =
          row.rounds.stream().mapToDouble(n -> 100 * (n[variant] / n[0] - 1)).sorted().toArray();
      line.append(
          String.format(
              Locale.ROOT,
              " | %+.1f%% (%+.1f to %+.1f)",
              added[count / 2],
              added[Math.max(0, count / 2 - margin)],
              added[Math.min(count - 1, count / 2 + margin)]));
    }
    System.out.println(line + " | " + count + " |");
  }

  private static String time(double nanos) {
    return nanos < 1e3
        ? String.format(Locale.ROOT, "%.0f ns", nanos)
        : String.format(
            Locale.ROOT, nanos < 1e6 ? "%.1f µs" : "%.1f ms", nanos / (nanos < 1e6 ? 1e3 : 1e6));
  }
}
