package dev.curfew.example.demo;

import dev.curfew.example.ArticleLocks;
import dev.curfew.example.OrderPageApplication;
import dev.curfew.example.Workers;
import dev.curfew.example.backend.Dependency;
import dev.curfew.example.backend.Faults;
import dev.curfew.example.backend.Mode;
import dev.curfew.example.demo.Customers.Kind;
import dev.curfew.spring.Curfews;
import java.io.PrintStream;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** {@code ./demo}: gives each variant of the page the same trouble, one after the other. */
public final class Demo {
  private static final Duration PATIENT = Duration.ofSeconds(10);

  private final PrintStream out;
  private final Curfews curfews;
  private final Faults faults;
  private final Workers workers;
  private final ArticleLocks locks;
  private final Customers customers;

  /** A demo of a service that is running. */
  public Demo(ApplicationContext service, PrintStream out) {
    this.out = out;
    curfews = service.getBean(Curfews.class);
    faults = service.getBean(Faults.class);
    workers = service.getBean(Workers.class);
    locks = service.getBean(ArticleLocks.class);
    customers = new Customers(OrderPageApplication.address(service), budget("page"), out);
  }

  /** Starts the service, drives it and shuts it down. */
  public static void main(String[] args) throws InterruptedException {
    System.out.println("Starting the order page on Tomcat.");
    try (ConfigurableApplicationContext service =
        SpringApplication.run(OrderPageApplication.class, args)) {
      Demo demo = new Demo(service, System.out);
      System.out.println("\nWarming up.");
      demo.rounds(Dependency.STOCK, Mode.HEALTHY, Customers.PER_SECOND, PATIENT);
      demo.brownout(3 * Customers.PER_SECOND);
      demo.giveUp(Customers.PER_SECOND, Duration.ofMillis(100));
    }
    System.out.println("\nTo try it by hand, and see each timeout drawn: ./demo --serve");
  }

  /** Sends each variant this many requests while the stock service is partly slow. */
  public void brownout(int requests) throws InterruptedException {
    out.printf(
        """

        Stock brownout: %s pages a second, and the stock of 1 article in %s takes %s s.
        Each variant gives stock %s and %s workers, then shows "stock unknown".
        The look-up holds a lock in the database, and releases it in a plain finally.
        "Tuned" also copies each budget into the HTTP request's own timeout.
        """,
        Customers.PER_SECOND,
        Faults.BROWNOUT_ONE_IN,
        Faults.STALL.toSeconds(),
        millis(budget("stock")),
        curfews.bulkhead("stock").maxRunning());
    int possible = requests - requests / Faults.BROWNOUT_ONE_IN;
    Table<Round> table =
        new Table<>(out, rounds(Dependency.STOCK, Mode.BROWNOUT, requests, PATIENT))
            .row("good answers (" + possible + " possible)", round -> round.count(Kind.GOOD))
            .row("degraded answers", round -> round.count(Kind.DEGRADED))
            .row("errors and late answers", r -> r.count(Kind.BAD) + r.count(Kind.GAVE_UP))
            .row("p99", round -> millis(round.p99()));
    addWork(table, "answer");
    table.row("locks left held", Round::locksLeft);
  }

  /** Sends each variant this many clients that close their connection before the page is ready. */
  public void giveUp(int requests, Duration patience) throws InterruptedException {
    out.printf(
        """

        Clients that give up: each price takes %s s and is given %s, but each client
        closes its connection after %s.
        """,
        Faults.STALL.toSeconds(), millis(budget("price")), millis(patience));
    Table<Round> table =
        new Table<>(out, rounds(Dependency.PRICE, Mode.SLOW, requests, patience))
            .row("clients that gave up", round -> round.count(Kind.GAVE_UP));
    addWork(table, "client");
  }

  private Map<Variant, Round> rounds(
      Dependency dependency, Mode mode, int requests, Duration patience)
      throws InterruptedException {
    Map<Variant, Round> rounds = new EnumMap<>(Variant.class);
    faults.set(dependency, mode);
    for (Variant variant : Variant.values()) {
      Duration spent = workers.spent();
      rounds.put(
          variant,
          Round.after(customers.visit(variant, requests, patience), workers, spent, locks));
    }
    faults.set(dependency, Mode.HEALTHY);
    return rounds;
  }

  private Duration budget(String curfew) {
    return curfews.get(curfew).budget().orElseThrow();
  }

  private static void addWork(Table<Round> table, String last) {
    table
        .row("workers still busy after the last " + last, Round::stillBusy)
        .row("time until all work ended", round -> millis(round.drain()))
        .row("worker time in all", round -> "%.1f s".formatted(round.spent().toMillis() / 1e3));
  }

  private static String millis(Duration time) {
    return time.toMillis() + " ms";
  }
}
