package dev.curfew.tests.agent;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/** A server from the PATH, on a free port of loopback. */
record LocalServer(Process process, int port) implements AutoCloseable {
  static final String HOST = "127.0.0.1";

  static LocalServer redis(Path folder) throws IOException {
    int port = freePort();
    return start(folder, port, "redis-server", "--bind", HOST, "--port", "" + port, "--save", "");
  }

  static LocalServer mongo(Path folder) throws IOException {
    int port = freePort();
    return start(
        folder,
        port,
        "mongod",
        "--bind_ip",
        HOST,
        "--port",
        "" + port,
        "--dbpath",
        ".",
        "--nounixsocket");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static LocalServer start(Path folder, int port, String... command) throws IOException {
    Path log = folder.resolve("log");
    Process process;
    try {
      process =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException missing) {
      if ("true".equals(System.getenv("CI"))) {
        throw missing;
      }
      System.err.println("Skipping the tests that need " + command[0] + ": it is not on the PATH");
      return abort();
    }
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    Stops.until(() -> !process.isAlive() || listens(port));
    if (!process.isAlive()) {
      throw new IOException(command[0] + " did not start: " + Files.readString(log));
    }
    return new LocalServer(process, port);
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
