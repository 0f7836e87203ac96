package dev.curfew.benchmarks.service;

import dev.curfew.example.ArticleLocks;
import dev.curfew.example.Catalog;
import dev.curfew.example.Limits;
import dev.curfew.example.Orders;
import dev.curfew.example.Workers;
import dev.curfew.example.backend.Dependency;
import dev.curfew.example.backend.Faults;
import dev.curfew.example.backend.Mode;
import dev.curfew.example.backend.SlowQueries;
import dev.curfew.http.CurfewHttp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.support.ResourcePropertySource;

/**
 * Runs variants of the order page, each as a Boot application with its own Tomcat, pool and client.
 * They share this JVM, so that the code they have in common is compiled alike for all of them.
 *
 * <p>Commands come on standard input, since an overloaded Tomcat could not take them. Each gets one
 * line in reply. The process ends when its input does.
 */
public final class Service {
  /** The example's budgets and sizes. */
  public static final Limits LIMITS = exampleLimits();

  /** Marks a reply, since the JVM or a profiler may write to standard output too. */
  public static final String REPLY = "reply: ";

  private final Map<Variant, ConfigurableApplicationContext> running = new EnumMap<>(Variant.class);
  private final Faults faults = new Faults();
  private final CpuMeter cpu = new CpuMeter();
  private Workers workers = new Workers();

  private Service() {}

  @EnableAutoConfiguration
  static class Boot {}

  /** Takes no arguments. */
  public static void main(String[] args) {
    int status = 0;
    try {
      Service service = new Service();
      for (String command = IO.readln(); command != null; command = IO.readln()) {
        IO.println(REPLY + service.obey(command.split(" ", -1)));
      }
    } catch (RuntimeException e) {
      e.printStackTrace(); // logging is off, and Tomcat's threads would keep the process alive
      status = 1;
    }
    System.exit(status);
  }

  private String obey(String[] words) {
    switch (words[0]) {
      case "start" -> {
        return start(Variant.valueOf(words[1]), words[2], URI.create(words[3]));
      }
      case "workers" -> {
        return workers.subjects().stream().map(String::valueOf).collect(Collectors.joining(" "));
      }
      case "cpu" -> {
        return cpu.lap().toString();
      }
      case "database-mode" -> faults.set(Dependency.ORDERS, Mode.valueOf(words[1]));
      case "database-time" -> faults.setServiceTime(Dependency.ORDERS, Duration.parse(words[1]));
      case "stop" -> {
        running.values().forEach(ConfigurableApplicationContext::close);
        running.clear();
        workers = new Workers();
      }
      default -> throw new IllegalArgumentException("unknown command " + words[0]);
    }
    return "";
  }

  /** Returns the port. */
  private String start(Variant variant, String jdbcUrl, URI catalog) {
    UnaryOperator<HttpClient> adapter =
        variant == Variant.CURFEW ? CurfewHttp::wrap : UnaryOperator.identity();
    SpringApplication application =
        new SpringApplication(
            Boot.class, variant.controller(), Orders.class, ArticleLocks.class, SlowQueries.class);
    application.addInitializers(
        context ->
            List.of(LIMITS, faults, workers, new Catalog(catalog, adapter, faults, workers))
                .forEach(
                    bean ->
                        context
                            .getBeanFactory()
                            .registerSingleton(bean.getClass().getName(), bean)));
    ConfigurableApplicationContext context =
        application.run(
            settings(variant, jdbcUrl).stream().map("--"::concat).toArray(String[]::new));
    running.put(variant, context);
    return context.getEnvironment().getRequiredProperty("local.server.port");
  }

  /** What is added to the example's {@code application.properties}. */
  private static List<String> settings(Variant variant, String jdbcUrl) {
    List<String> settings = new ArrayList<>();
    settings.add("spring.datasource.url=" + jdbcUrl);
    settings.add("spring.datasource.hikari.maximum-pool-size=" + LIMITS.workers(Dependency.ORDERS));
    settings.add("spring.sql.init.mode=never");
    settings.add("order-page.locks=false"); // no variant takes them, so that all do the same work
    settings.add("server.shutdown=immediate");
    settings.add("logging.level.root=off");
    settings.add("logging.level.org.springframework.boot.web.server.servlet.context=off");
    if (variant == Variant.HAND_TUNED) {
      settings.addAll(HandTunedPage.databaseSettings(LIMITS));
    }
    if (variant != Variant.CURFEW) {
      settings.add("spring.autoconfigure.exclude=" + starter());
    }
    return settings;
  }

  private static String starter() {
    return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
        .filter(name -> name.startsWith("dev.curfew."))
        .collect(Collectors.joining(","));
  }

  private static Limits exampleLimits() {
    try {
      StandardEnvironment settings = new StandardEnvironment();
      settings.getPropertySources().addLast(new ResourcePropertySource("application.properties"));
      return new Limits(settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
