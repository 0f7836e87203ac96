package dev.curfew.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Prints a row for each scenario and a column for each variant. The README has the method. */
public final class Overload {
  private final Process shops;
  private final BufferedReader replies;
  private final PrintStream commands;
  private final List<Integer> ports;
  private int cell;

  private Overload(Process shops) throws IOException {
    this.shops = shops;
    this.replies = shops.inputReader(UTF_8);
    this.commands = new PrintStream(shops.getOutputStream(), true, UTF_8);
    this.ports = Arrays.stream(reply().split(" ")).map(Integer::valueOf).toList();
  }

  /** Takes the variants, with commas between them, and then the scenarios. */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length < 2) {
      throw new IllegalArgumentException(
          "give variants and scenarios: curfew,vegas warm-up pool@3");
    }
    List<String> variants = List.of(arguments[0].split(","));
    List<String> scenarios = List.of(arguments).subList(1, arguments.length);
    scenarios.forEach(Scenario::named); // fails now if a name is wrong
    Process shops = start(variants);
    try {
      Overload benchmark = new Overload(shops);
      System.out.println("| | " + String.join(" | ", variants) + " |");
      for (String name : scenarios) {
        System.out.println(
            benchmark.run(name).stream()
                .map(Score::toString)
                .collect(Collectors.joining(" | ", "| " + name + " | ", " |")));
      }
    } finally {
      shops.destroyForcibly();
    }
  }

  private static Process start(List<String> variants) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xms1g", "-Xmx1g", "-Dcsp.sentinel.log.dir=target/sentinel"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Shop.class.getName()));
    command.addAll(variants);
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /** The variants run side by side, unless they would compete for the processor. */
  private List<Score> run(String name) throws IOException {
    Scenario scenario = Scenario.named(name);
    List<Visit> load = Visit.of(scenario, cell++);
    commands.println(name);
    reply();
    if (name.equals("pause")) {
      signalAt(Scenario.PAUSE_AT, "-STOP");
      signalAt(Scenario.PAUSE_AT + Scenario.PAUSE, "-CONT");
    }
    boolean computes = scenario.routes().stream().anyMatch(r -> r.kind() == Route.Kind.CPU);
    int longestBudget = scenario.routes().stream().mapToInt(Route::budgetMillis).max().orElse(0);
    List<Score> scores = new ArrayList<>();
    for (List<Integer> group : computes ? ports.stream().map(List::of).toList() : List.of(ports)) {
      Customers.send(load, group, scenario.seconds() + longestBudget / 1000.0)
          .forEach(answers -> scores.add(new Score(scenario, load, answers)));
    }
    return scores;
  }

  private void signalAt(double second, String signal) {
    CompletableFuture.delayedExecutor((long) (1000 * second), TimeUnit.MILLISECONDS)
        .execute(
            () -> {
              try {
                new ProcessBuilder("sh", "-c", "kill " + signal + " " + shops.pid()).start();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  /** Sentinel prints lines of its own when it starts. */
  private String reply() throws IOException {
    String line;
    do {
      line = requireNonNull(replies.readLine(), "the servers' process has ended");
    } while (!line.matches("ready|[\\d ]+"));
    return line;
  }
}
