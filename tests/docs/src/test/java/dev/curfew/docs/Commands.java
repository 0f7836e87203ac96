package dev.curfew.docs;

import dev.curfew.Registration;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** The adapter that docs/adapters.md builds. */
final class Commands {
  private Commands() {}

  /** Runs a command to its end, and returns what it printed. */
  static String run(ProcessBuilder command) throws IOException {
    AdapterScope scope = AdapterScope.current();
    AtomicReference<Process> running = new AtomicReference<>();
    return scope.call(
        () -> signal(running.get(), ProcessHandle::destroy),
        () -> signal(running.get(), ProcessHandle::destroyForcibly),
        () -> {
          Process process = command.start();
          running.set(process);
          byte[] output = process.getInputStream().readAllBytes();
          if (process.waitFor() != 0) {
            throw new IOException(command.command() + " exited with " + process.exitValue());
          }
          return new String(output, StandardCharsets.UTF_8);
        });
  }

  /** Starts a command, and gives its exit code when it has ended. */
  static CompletableFuture<Integer> start(ProcessBuilder command) throws IOException {
    AdapterScope scope = AdapterScope.current();
    RuntimeException refusal = scope.refusal();
    if (refusal != null) {
      return CompletableFuture.failedFuture(refusal);
    }
    Process process = command.start();
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Registration untilExit = scope.scope().hold();
    Operation operation = Operation.join(scope.scope());
    operation.onStop(
        stop -> signal(process, ProcessHandle::destroyForcibly), exitCode::completeExceptionally);
    process
        .onExit()
        .thenRun(
            () -> {
              operation.signal(() -> exitCode.complete(process.exitValue()));
              operation.succeed();
              untilExit.close();
            });
    return exitCode;
  }

  /** A grandchild that is left alive would keep the output open. */
  private static void signal(Process process, Consumer<ProcessHandle> signal) {
    if (process != null) {
      List<ProcessHandle> descendants = process.descendants().toList();
      signal.accept(process.toHandle());
      descendants.forEach(signal);
    }
  }
}
