package dev.curfew.docs;

import dev.curfew.ItemWork;
import dev.curfew.test.AdapterContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Holds the adapter of docs/adapters.md to the contract. */
@DisabledOnOs(OS.WINDOWS)
class AdaptersTest {
  @Nested
  class Blocking extends AdapterContract {
    @TempDir Path folder;

    @Override
    protected Exchange newExchange() throws IOException {
      return new Script(folder, Commands::run);
    }
  }

  @Nested
  class Asynchronous extends AdapterContract {
    @TempDir Path folder;

    @Override
    protected Exchange newExchange() throws IOException {
      return new Script(folder, command -> Commands.start(command).get());
    }
  }

  /** A shell that writes its process id, and then waits for a file to appear. */
  private static final class Script implements AdapterContract.Exchange {
    private final Path folder;
    private final ItemWork<ProcessBuilder, ?> adapter;

    Script(Path parent, ItemWork<ProcessBuilder, ?> adapter) throws IOException {
      this.folder = Files.createTempDirectory(parent, "call");
      this.adapter = adapter;
    }

    @Override
    public void call() throws Exception {
      String script = "echo $$ >new; mv new pid; until [ -e answer ]; do sleep 0.005; done";
      adapter.apply(new ProcessBuilder("sh", "-c", script).directory(folder.toFile()));
    }

    @Override
    public boolean hasArrived() {
      return Files.exists(folder.resolve("pid"));
    }

    @Override
    public void answer() throws IOException {
      Files.createFile(folder.resolve("answer"));
    }

    @Override
    public boolean wasStopped() throws IOException {
      long pid = Long.parseLong(Files.readString(folder.resolve("pid")).strip());
      return ProcessHandle.of(pid).isEmpty();
    }
  }
}
