package dev.curfew.test;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway PostgreSQL or MariaDB server on a free loopback port, started from the installed
 * binaries. Bring your own driver. Its data is not durable, and is deleted by {@link #close()} or
 * when the JVM exits. Under root it runs as {@code nobody}.
 *
 * <p>Starting takes a few seconds, so share one server between tests. Guard them with {@code
 * assumeTrue(DatabaseServer.hasPostgres())}.
 */
public final class DatabaseServer implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final String USER = "curfew";
  private static final int NOBODY = 65534;
  private static final int PORTS_TO_TRY = 5;
  private static final Set<String> REPORTED_MISSING = ConcurrentHashMap.newKeySet();

  /** Signals the server when its input closes, which happens even if the JVM is killed. */
  private static final String STOP_WITH_THE_JVM =
      "exec 3<&0; (read -r _ <&3; kill -s $0 $$) & exec \"$@\"";

  private final String urlPattern;
  private final String password = UUID.randomUUID().toString();
  private final Path home;
  private final boolean root;
  private final Thread atExit = new Thread(this::stop, "curfew-database-stop");
  private volatile int port;
  private volatile @Nullable Process process;

  private DatabaseServer(String urlPattern) throws IOException {
    this.urlPattern = urlPattern;
    home = Files.createTempDirectory("curfew-db");
    root = Files.getAttribute(home, "unix:uid").equals(0);
    if (root) {
      Files.setAttribute(home, "unix:uid", NOBODY);
    }
  }

  /**
   * Whether PostgreSQL is installed. If not, one line on standard error says so.
   *
   * @throws IllegalStateException if it is missing and the environment has {@code CI=true}
   */
  public static boolean hasPostgres() {
    return has("initdb", "postgresql");
  }

  /** Like {@link #hasPostgres()}, for MariaDB. */
  public static boolean hasMariaDb() {
    return has("mariadbd", "mariadb-server");
  }

  /** Starts PostgreSQL, and returns once it accepts connections. */
  public static DatabaseServer startPostgres() {
    return start("jdbc:postgresql://%s:%d/postgres?sslmode=disable", DatabaseServer::runPostgres);
  }

  /** Starts MariaDB, and returns once it accepts connections. */
  public static DatabaseServer startMariaDb() {
    return start("jdbc:mariadb://%s:%d/curfew?sslMode=disable", DatabaseServer::runMariaDb);
  }

  /** The server's port on 127.0.0.1. */
  public int port() {
    return port;
  }

  /** A URL for an empty database, with the name and password of a user who may do anything. */
  public String jdbcUrl() {
    return jdbcUrl(port);
  }

  /** The same URL on another loopback port, such as that of a {@code FreezingProxy}. */
  public String jdbcUrl(int port) {
    return urlPattern.formatted(HOST, port) + "&user=" + USER + "&password=" + password;
  }

  /** Stops the server and deletes its data. */
  @Override
  public void close() {
    stop();
    try {
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      // Closed from another shutdown hook. Ours finds nothing left to do.
    }
  }

  private interface Recipe {
    void run(DatabaseServer server) throws IOException;
  }

  private static DatabaseServer start(String urlPattern, Recipe recipe) {
    try {
      DatabaseServer server = new DatabaseServer(urlPattern);
      Runtime.getRuntime().addShutdownHook(server.atExit);
      try {
        recipe.run(server);
        return server;
      } catch (Throwable e) {
        server.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void runPostgres() throws IOException {
    Path initdb = require("initdb").toRealPath();
    write("password", password);
    prepare(initdb, "-D data -U " + USER + " --pwfile=password -A scram-sha-256 -E UTF8 -N");
    serve(
        initdb.resolveSibling("postgres"),
        "-D data -F -h %s -p %d -c unix_socket_directories= -c lc_messages=C",
        "INT",
        "ready to accept connections");
  }

  private void runMariaDb() throws IOException {
    write(
        "init.sql",
        """
        create database curfew;
        grant all on *.* to %s identified by '%s' with grant option;
        """
            .formatted(USER, password));
    String common =
        "--no-defaults --datadir=./data --skip-name-resolve --innodb-log-file-size=8M"
            + " --innodb-flush-method=nosync --innodb-flush-log-at-trx-commit=0";
    prepare(require("mariadb-install-db"), common + " --skip-test-db");
    serve(
        require("mariadbd"),
        common + " --bind-address=%s --port=%d --socket=socket --init-file=../init.sql",
        "KILL",
        "ready for connections");
  }

  private void write(String name, String text) throws IOException {
    Path file = Files.writeString(home.resolve(name), text);
    Files.setOwner(file, Files.getOwner(home));
  }

  private void prepare(Path program, String options) throws IOException {
    if (launch(List.of(), program, options).onExit().join().exitValue() != 0) {
      throw new IllegalStateException(program + " failed:\n" + log());
    }
  }

  /** The options have places for the host and the port. */
  private void serve(Path program, String options, String stopSignal, String ready)
      throws IOException {
    // Neither server can pick a free port, and another process may take ours before it binds.
    for (int attempt = 1; ; attempt++) {
      try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        port = probe.getLocalPort();
      }
      List<String> prefix = List.of("sh", "-c", STOP_WITH_THE_JVM, stopSignal);
      Process server = launch(prefix, program, options.formatted(HOST, port));
      process = server;
      Patience.await(Patience.LIMIT, () -> !server.isAlive() || log().contains(ready));
      if (log().contains(ready)) {
        return;
      } else if (attempt == PORTS_TO_TRY || !log().contains("Address already in use")) {
        throw new IllegalStateException(program + " did not start:\n" + log());
      }
      server.getOutputStream().close();
    }
  }

  private Process launch(List<String> prefix, Path program, String options) throws IOException {
    List<String> command = new ArrayList<>();
    if (root) {
      command.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY));
      command.add("--clear-groups");
    }
    command.addAll(prefix);
    command.add(program.toString());
    command.addAll(List.of(options.split(" ")));
    ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
    builder.environment().put("LC_ALL", "C");
    builder.environment().put("TMPDIR", home.toString());
    return builder.redirectErrorStream(true).redirectOutput(home.resolve("log").toFile()).start();
  }

  private String log() {
    try {
      return Files.readString(home.resolve("log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void stop() {
    try {
      Process server = process;
      if (server != null) {
        server.getOutputStream().close();
        Patience.require(() -> !server.isAlive(), () -> "the database server is still running");
      }
      if (Files.exists(home)) {
        try (Stream<Path> files = Files.walk(home)) {
          for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(file);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean has(String program, String debianPackage) {
    if (find(program).isPresent()) {
      return true;
    }
    String missing = program + " is not installed (Debian package " + debianPackage + ")";
    if ("true".equals(System.getenv("CI"))) {
      throw new IllegalStateException(missing + ", and with CI=true no test may be skipped");
    }
    if (REPORTED_MISSING.add(program)) {
      System.err.println("Skipping the tests that need a database server: " + missing);
    }
    return false;
  }

  private static Path require(String program) {
    return find(program)
        .orElseThrow(() -> new IllegalStateException(program + " is not installed"));
  }

  /** Looks on the path, and then where Debian keeps servers. */
  private static Optional<Path> find(String program) {
    String path = System.getenv().getOrDefault("PATH", "") + File.pathSeparator + "/usr/sbin";
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    return Stream.concat(
            Stream.of(path.split(File.pathSeparator)).map(Path::of),
            Stream.of(versions == null ? new File[0] : versions)
                .sorted(Comparator.reverseOrder())
                .map(version -> version.toPath().resolve("bin")))
        .map(folder -> folder.resolve(program).toAbsolutePath())
        .filter(Files::isExecutable)
        .findFirst();
  }
}
