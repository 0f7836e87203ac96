package dev.curfew.benchmarks;

import dev.curfew.benchmarks.service.Service;
import dev.curfew.benchmarks.service.Variant;
import dev.curfew.example.backend.Mode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** Starts {@link Service} in a JVM of its own, and gives it its commands. */
final class ServiceProcess implements AutoCloseable {
  private final Process process;

  ServiceProcess() throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-preview",
                "-Xms1g",
                "-Xmx1g",
                "-cp",
                System.getProperty("java.class.path"),
                Service.class.getName())
            .redirectError(Redirect.INHERIT)
            .start();
  }

  /** Returns the variant's port. */
  int start(Variant variant, String jdbcUrl, URI catalog) {
    return Integer.parseInt(ask("start " + variant + " " + jdbcUrl + " " + catalog));
  }

  void stopAll() {
    ask("stop");
  }

  void setDatabaseMode(Mode mode) {
    ask("database-mode " + mode);
  }

  void setDatabaseTime(Duration time) {
    ask("database-time " + time);
  }

  /** The order of each thread that is inside a call to a dependency. */
  List<Integer> busyWorkers() {
    return Arrays.stream(ask("workers").split(" "))
        .filter(word -> !word.isEmpty())
        .map(Integer::valueOf)
        .toList();
  }

  /** The CPU time that the service's threads have used since the last call. */
  Duration cpuLap() {
    return Duration.parse(ask("cpu"));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private synchronized String ask(String command) {
    try {
      process.outputWriter().append(command).append('\n').flush();
      BufferedReader output = process.inputReader();
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(Service.REPLY)) {
          return line.substring(Service.REPLY.length());
        }
        System.err.println(line);
      }
      throw new IOException("the service has ended; its error is above");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
