package dev.curfew.soak;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.Verdict;
import dev.curfew.soak.Service.Question;
import dev.curfew.test.DatabaseServer;
import dev.curfew.test.FreezingProxy;
import dev.curfew.test.StallingServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs a {@link Service} under a {@link Load} of random {@link Plan}s, for as long as {@link Size}
 * says. The seed fixes each request and each freeze, but not how they interleave. Nothing here
 * depends on speed: a slow machine sends fewer requests, or takes longer.
 */
class SoakTest {
  private static final Path LOG = Path.of("target", "service.log").toAbsolutePath();

  /** How far above its baseline a gauge may end. For any other it is zero. */
  private static final Map<String, Long> SLACK =
      Map.of(Gauges.HEAP, 1L << 21, Gauges.LINGERING, 8L);

  private final Size size = Size.fromProperties();
  private final Tally tally = new Tally();
  private final List<AutoCloseable> started = new ArrayList<>();

  private Database database;
  private StallingServer dependency;
  private FreezingProxy databaseLink;
  private FreezingProxy dependencyLink;
  private Journal journal;
  private ServiceJvm service;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    assumeTrue(DatabaseServer.hasPostgres());
    DatabaseServer postgres = own(DatabaseServer.startPostgres());
    database = own(new Database(postgres.jdbcUrl()));
    databaseLink = own(FreezingProxy.to(postgres.port()));
    dependency = own(StallingServer.start());
    int dependencyPort = dependency.uri(StallingServer.Reply.OK).getPort();
    dependencyLink = own(FreezingProxy.to(dependencyPort));
    Path journalFile = folder.resolve("journal");
    journal = new Journal(journalFile, size.capacity());
    Map<String, ?> properties =
        Map.of(
            "spring.datasource.url", postgres.jdbcUrl(databaseLink.port()),
            "soak.dependency", dependencyPort,
            "soak.dependency-link", dependencyLink.port(),
            "soak.journal", journalFile,
            "soak.capacity", size.capacity(),
            "soak.seed", size.seed(),
            "soak.ample", Plan.AMPLE);
    service = own(new ServiceJvm(LOG, properties));
  }

  @AfterEach
  void stop() throws Exception {
    for (int i = started.size() - 1; i >= 0; i--) {
      started.get(i).close();
    }
  }

  @Test
  @Timeout(value = 1, unit = DAYS) // each phase has a bound of its own
  void aServiceUnderRandomFaultsTellsTheTruthAndEndsAsItBegan() throws Exception {
    int port = service.ask(Question.PORT).get("port").intValue();
    Load load = new Load(size, port, journal, tally, databaseLink, dependencyLink);
    System.out.printf("Soak: %s, Java %s, %s%n", size, Runtime.version(), ServiceJvm.HEAP);

    run("Warm-up", load, size.warmUpSeconds(), Size.WARM_UP_REQUESTS, List::of);
    Map<String, Long> baseline = atRest(Map.of());
    Map<String, Long> warmUp = events();
    run("Run", load, size.seconds(), size.requests(), () -> missingSince(warmUp));
    Map<String, Long> end = atRest(baseline);
    new Audit(journal, tally).check(size.seed(), load.sent(), database);

    SortedMap<String, Long> events = events();
    List<String> missing = missingSince(warmUp);
    print(events, baseline, end);
    events.keySet().removeIf(name -> !name.startsWith(Tally.BROKEN));
    Files.readAllLines(LOG).stream()
        .filter(line -> line.startsWith(Tally.BROKEN))
        .forEach(System.err::println);
    assertThat(events).as("broken invariants; their stacks are above or in " + LOG).isEmpty();
    assertThat(missing).as("what never happened").isEmpty();
    assertThat(service.shutDown()).as("a clean shutdown").isTrue();
  }

  private void run(
      String phase, Load load, int seconds, int requests, Supplier<List<String>> missing)
      throws Exception {
    long start = System.nanoTime();
    int first = load.sent();
    Duration cpu = service.cpuTime();
    AtomicLong minutes = new AtomicLong();
    load.runUntil(
        () -> {
          service.ask(Question.PORT); // fails if it has died
          long elapsed = secondsSince(start);
          int sent = load.sent() - first;
          List<String> unseen = missing.get();
          if (minutes.getAndSet(elapsed / 60) < elapsed / 60) {
            System.out.printf("  %,d s: %,d requests; not yet seen: %s%n", elapsed, sent, unseen);
          }
          return elapsed >= size.limitSeconds()
              || (elapsed >= seconds && sent >= requests && unseen.isEmpty());
        });
    int sent = load.sent() - first;
    System.out.printf(
        "%s: %,d requests in %,d s, with %,d s of the service's CPU%n",
        phase, sent, secondsSince(start), service.cpuTime().minus(cpu).toSeconds());
    if (sent < requests) {
      tally.broken("too few requests", sent + " of " + requests + " in the " + phase);
    }
  }

  /** Waits until nothing is in use and no more is held than at the baseline, and reads it all. */
  private Map<String, Long> atRest(Map<String, Long> baseline) throws InterruptedException {
    long start = System.nanoTime();
    BooleanSupplier patient = () -> secondsSince(start) < Plan.AMPLE.toSeconds();
    SortedMap<String, Long> inUse = inUse();
    while (!excess(inUse, Map.of()).isEmpty() && patient.getAsBoolean()) {
      Thread.sleep(200);
      inUse = inUse();
    }
    excess(inUse, Map.of()).forEach(name -> tally.broken("left in use: " + name, "at rest"));
    SortedMap<String, Long> held = held();
    if (!baseline.isEmpty()) {
      while (!excess(held, baseline).isEmpty() && patient.getAsBoolean()) {
        Thread.sleep(2000);
        held = held();
      }
      excess(held, baseline).forEach(name -> tally.broken("above baseline: " + name, "at rest"));
    }
    held.putAll(inUse);
    return held;
  }

  private SortedMap<String, Long> inUse() {
    SortedMap<String, Long> gauges = service.ask(Question.IN_USE);
    gauges.putAll(database.inUse());
    gauges.put("dependency connections", (long) dependency.connectionsOpen());
    gauges.put("dependency link connections", (long) dependencyLink.openConnections());
    return gauges;
  }

  private SortedMap<String, Long> held() {
    SortedMap<String, Long> gauges = service.ask(Question.HELD);
    gauges.put("PostgreSQL sessions", database.sessions());
    gauges.put("PostgreSQL link connections", (long) databaseLink.openConnections());
    return gauges;
  }

  private static List<String> excess(Map<String, Long> gauges, Map<String, Long> baseline) {
    return gauges.keySet().stream()
        .filter(
            name ->
                gauges.get(name) > baseline.getOrDefault(name, 0L) + SLACK.getOrDefault(name, 0L))
        .toList();
  }

  private SortedMap<String, Long> events() {
    SortedMap<String, Long> events = tally.counts();
    service.ask(Question.EVENTS).forEach((name, times) -> events.merge(name, times, Long::sum));
    return events;
  }

  /** A run that has not seen all of these proves less than it claims. */
  private List<String> missingSince(Map<String, Long> before) {
    List<String> required = new ArrayList<>(List.of("scope straggled", "end unconfirmed"));
    Map.of(
            "fault ", EnumSet.allOf(Plan.Fault.class),
            "frozen ", EnumSet.allOf(Load.Freeze.class),
            "told ", EnumSet.allOf(Told.class),
            "scope ", EnumSet.complementOf(EnumSet.of(Verdict.PENDING)),
            "success with handler ", EnumSet.allOf(Plan.Handler.class),
            "success with shape ", EnumSet.allOf(Plan.Shape.class),
            "success with step ", EnumSet.allOf(Plan.Step.class))
        .forEach((prefix, kinds) -> kinds.forEach(kind -> required.add(prefix + kind)));
    Map<String, Long> now = events();
    required.removeIf(name -> now.getOrDefault(name, 0L) > before.getOrDefault(name, 0L));
    return required;
  }

  private void print(Map<String, Long> events, Map<String, Long> baseline, Map<String, Long> end) {
    System.out.println("\n| Event, warm-up included | Times |\n|---|---|");
    events.forEach((name, times) -> System.out.printf("| %s | %,d |%n", name, times));
    System.out.println("\n| At rest | Baseline | End |\n|---|---|---|");
    new TreeMap<>(end)
        .forEach(
            (name, now) ->
                System.out.printf("| %s | %,d | %,d |%n", name, baseline.get(name), now));
  }

  private static long secondsSince(long start) {
    return NANOSECONDS.toSeconds(System.nanoTime() - start);
  }

  private <T extends AutoCloseable> T own(T resource) {
    started.add(resource);
    return resource;
  }
}
