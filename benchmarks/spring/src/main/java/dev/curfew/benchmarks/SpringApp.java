package dev.curfew.benchmarks;

import dev.curfew.spring.Budget;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;

/** The same handlers on Boot 4, on either container, with or without the starter. */
final class SpringApp implements AutoCloseable {
  static final long BUDGET_MILLIS = 100;

  final int port;
  final Handlers handlers;
  private final ConfigurableApplicationContext context;

  SpringApp(String container, boolean starter) {
    this(container, starter, false);
  }

  /** With the actuator come Boot's request metrics, and the starter's meters and timeline. */
  SpringApp(String container, boolean starter, boolean actuator) {
    if (!List.of("tomcat", "jetty").contains(container)) {
      throw new IllegalArgumentException(container + " is neither tomcat nor jetty");
    }
    String other = container.equals("tomcat") ? ".jetty." : ".tomcat.";
    String excluded =
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
            .filter(
                name ->
                    name.contains(other)
                        || (!starter && name.startsWith("dev.curfew."))
                        || (!actuator
                            && name.matches(
                                ".*[.](actuate|health|metrics|micrometer|observation)[.].*|.*Observation.*")))
            .collect(Collectors.joining(","));
    context =
        new SpringApplicationBuilder(Handlers.class, Stock.class)
            .properties(
                "spring.autoconfigure.exclude=" + excluded,
                "server.address=127.0.0.1",
                "server.port=0",
                "server.shutdown=immediate",
                "server.tomcat.max-keep-alive-requests=-1",
                "spring.mvc.async.request-timeout=" + BUDGET_MILLIS,
                "management.endpoints.web.exposure.include=" + (actuator ? "curfew" : ""),
                "spring.main.banner-mode=off",
                "logging.level.root=off")
            .run();
    port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    handlers = context.getBean(Handlers.class);
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  /** The value at this fraction of the way through the sorted samples. */
  static double quantile(List<Double> samples, double fraction) {
    return samples.stream()
        .sorted()
        .toList()
        .get((int) Math.round(fraction * (samples.size() - 1)));
  }

  @Override
  public void close() {
    context.close();
  }

  /** The method with no budget shows what the proxy alone costs. */
  static class Stock {
    @Budget("1s")
    int budgeted(int count) {
      return count;
    }

    @Budget("1s")
    CompletableFuture<Integer> budgetedLater(int count) {
      return CompletableFuture.completedFuture(count);
    }

    int plain(int count) {
      return count;
    }
  }

  @EnableAutoConfiguration
  @RestController
  static class Handlers {
    /** When each request to /silent began, and then when its work was interrupted. */
    final BlockingQueue<Long> moments = new LinkedBlockingQueue<>(2);

    @Budget("1s")
    @GetMapping("/trivial")
    String trivial() {
      return "ok";
    }

    @Budget("1s")
    @GetMapping("/trivial/callable")
    Callable<String> trivialCallable() {
      return this::trivial;
    }

    @Budget("1s")
    @GetMapping("/trivial/deferred")
    DeferredResult<String> trivialDeferred() {
      DeferredResult<String> result = new DeferredResult<>();
      result.setResult(trivial());
      return result;
    }

    @Budget("1s")
    @GetMapping("/trivial/future")
    CompletableFuture<String> trivialFuture() {
      return CompletableFuture.completedFuture(trivial());
    }

    @Budget(BUDGET_MILLIS + "ms")
    @GetMapping("/blocking")
    String blocking() throws InterruptedException {
      Thread.sleep(15 * BUDGET_MILLIS);
      return "late";
    }

    @GetMapping("/callable")
    Callable<String> callable() {
      return this::blocking;
    }

    @GetMapping("/deferred")
    DeferredResult<String> deferred() {
      return new DeferredResult<>();
    }

    @Budget("2s")
    @GetMapping("/silent")
    void silent(HttpServletResponse unused) throws InterruptedException {
      moments.put(System.nanoTime());
      try {
        Thread.sleep(1000);
      } finally {
        moments.add(System.nanoTime());
      }
    }
  }
}
