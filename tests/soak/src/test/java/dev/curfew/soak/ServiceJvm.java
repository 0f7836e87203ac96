package dev.curfew.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.soak.Service.Question;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** Starts the {@link Service}, and puts questions to it. */
final class ServiceJvm implements AutoCloseable {
  static final String HEAP = "-Xmx64m";

  private final Process process;
  private final Path log;

  ServiceJvm(Path log, Map<String, ?> properties) throws IOException {
    this.log = log;
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(HEAP, "-XX:+ExitOnOutOfMemoryError", "-XX:+UseSerialGC", "-Xmn28m"));
    // So that what is live after a collection is exactly what is strongly held.
    command.addAll(List.of("-XX:SoftRefLRUPolicyMSPerMB=0", "-XX:MarkSweepDeadRatio=0"));
    command.add("-Djdk.httpclient.keepalive.timeout=" + Clients.IDLE_SECONDS);
    command.add("-Dspring.http.response.flush.enabled=true");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Service.class.getName()));
    properties.forEach((name, value) -> command.add("--" + name + "=" + value));
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
  }

  SortedMap<String, Long> ask(Question question) {
    try {
      process.outputWriter(UTF_8).append(question + "\n").flush();
      SortedMap<String, Long> answer = new TreeMap<>();
      for (String line = readLine(); !line.isEmpty(); line = readLine()) {
        String[] parts = line.split(" ", 2);
        answer.put(parts[1], Long.parseLong(parts[0]));
      }
      return answer;
    } catch (IOException e) {
      throw new UncheckedIOException("The service has died; see " + log, e);
    }
  }

  Duration cpuTime() {
    return process.info().totalCpuDuration().orElse(Duration.ZERO);
  }

  /** Asks for Boot's graceful shutdown, and returns whether it came to a clean exit. */
  boolean shutDown() throws IOException, InterruptedException {
    process.getOutputStream().close();
    return process.waitFor(Plan.AMPLE.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  /** The JVM itself writes here when it runs out of memory. */
  private String readLine() throws IOException {
    String line = process.inputReader(UTF_8).readLine();
    if (line == null || !line.matches("(-?\\d+ .*)?")) {
      throw new IOException("its last word was: " + line);
    }
    return line;
  }
}
