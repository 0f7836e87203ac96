package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.agent.CurfewAgent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** What the agent adds to a JVM's start and to a read, and how soon a blocked read ends. */
public final class AgentCost {
  private static final int STARTS = 11;
  private static final int STOPS = 1000;

  private AgentCost() {}

  public static void main(String[] args) throws Exception {
    String agent =
        "-javaagent:"
            + Path.of(
                CurfewAgent.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    double[] plain = new double[STARTS];
    double[] guarded = new double[STARTS];
    for (int i = 0; i < STARTS; i++) {
      plain[i] = millisToRun(FirstRead.class);
      guarded[i] = millisToRun(FirstRead.class, agent);
    }
    System.out.printf(
        "start to first read, median: %.0f ms without, %.0f ms with%n",
        percentile(plain, 50), percentile(guarded, 50));
    reads("without");
    reads("with", agent);
    millisToRun(BlockedReads.class, agent);
  }

  private static void reads(String label, String... flags) throws Exception {
    OptionsBuilder options = new OptionsBuilder();
    options.include("SocketRead").jvmArgsAppend(flags).verbosity(VerboseMode.SILENT);
    for (RunResult result : new Runner(options.build()).run()) {
      System.out.println(
          result.getPrimaryResult().getLabel() + ", " + label + ": " + result.getPrimaryResult());
    }
  }

  private static double millisToRun(Class<?> main, String... flags) throws Exception {
    List<String> command = new ArrayList<>(List.of(flags));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    long start = System.nanoTime();
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IllegalStateException(main + " failed");
    }
    return (System.nanoTime() - start) / 1e6;
  }

  private static double percentile(double[] values, int percent) {
    Arrays.sort(values);
    return values[values.length * percent / 100];
  }

  /** It goes as far as a read under a curfew, since the agent links some code only then. */
  public static final class FirstRead {
    public static void main(String[] args) throws IOException {
      SocketRead read = new SocketRead();
      read.connect();
      read.underACurfew();
    }
  }

  public static final class BlockedReads {
    public static void main(String[] args) throws IOException {
      Duration budget = Duration.ofMillis(3);
      Curfew curfew = Curfew.of("read", budget);
      double[] late = new double[STOPS];
      try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        for (int i = -STOPS / 10; i < STOPS; i++) {
          try (Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
              Socket silent = listener.accept()) {
            long deadline = System.nanoTime() + budget.toNanos();
            curfew.attempt(() -> client.getInputStream().read());
            late[Math.max(i, 0)] = (System.nanoTime() - deadline) / 1e6;
          }
        }
      }
      System.out.printf(
          "deadline to the end of a blocked read: %.1f ms at p50, %.1f ms at p99%n",
          percentile(late, 50), percentile(late, 99));
    }
  }
}
