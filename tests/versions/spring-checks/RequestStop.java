package check;

import dev.curfew.Curfew;
import dev.curfew.spring.Coverage;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Stops each kind of request in a real application, on the Boot and container that it is told. */
@RestController
@EnableAutoConfiguration
public class RequestStop {
  private static final ManualClock CLOCK = new ManualClock();
  private static volatile Gate gate = Gate.cooperative();
  private static int port;

  @Bean
  static ManualClock clock() {
    return CLOCK;
  }

  @GetMapping("/blocking")
  String blocking() throws InterruptedException {
    return gate.pass("done");
  }

  @GetMapping("/callable")
  Callable<String> callable() {
    return this::blocking;
  }

  @GetMapping("/task")
  CompletableFuture<String> task() {
    return Curfew.inherit("task").fork(this::blocking);
  }

  @GetMapping("/begun")
  void begun(HttpServletResponse response) throws Exception {
    response.getWriter().print("first");
    response.flushBuffer();
    blocking();
  }

  public static void main(String[] args) throws Exception {
    try (ConfigurableApplicationContext app = start()) {
      check(SpringBootVersion.getVersion().equals(args[0]), "this is the Boot that was asked for");
      check(app.containsBean(args[1] + "ServletWebServerFactory"), "this is its container");
      port = app.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
      for (String path : List.of("/blocking", "/callable", "/task")) {
        Response late = timeOut(begin(path)).read();
        check(late.status() == 504 && late.body().contains("about:blank"), path + ": " + late);

        Response page = timeOut(begin(path, "Accept: text/html")).read();
        check(page.status() == 504 && page.body().contains("<html>"), path + ": " + page);

        begin(path).close();
        gate.awaitInterrupts(1);

        RawClient patient = begin(path);
        gate.open();
        check(patient.read().body().equals("done"), path + " is answered in time");
      }
      check(isAborted(timeOut(begin("/begun"))), "a response that had begun is aborted");

      Response page = RawClient.connect(port).get("/actuator/curfew").read();
      check(page.status() == 200, "the actuator's page is there: " + page);
      List<Coverage.Finding> findings = app.getBean(Coverage.class).findings();
      check(findings.stream().allMatch(Coverage.Finding::covered), "all is covered: " + findings);
    }
    System.out.println("ok");
  }

  private static ConfigurableApplicationContext start() {
    return new SpringApplicationBuilder(RequestStop.class)
        .properties(
            "server.address=127.0.0.1",
            "server.port=0",
            "server.shutdown=immediate",
            "spring.main.banner-mode=off",
            "logging.level.root=error",
            "management.endpoints.web.exposure.include=curfew",
            "curfew.web.budget=1s")
        .run();
  }

  private static RawClient begin(String path, String... headers) throws IOException {
    gate = Gate.cooperative();
    RawClient client = RawClient.connect(port).get(path, headers);
    gate.awaitArrivals(1);
    return client;
  }

  private static RawClient timeOut(RawClient client) {
    CLOCK.advance(Duration.ofSeconds(1));
    gate.awaitInterrupts(1);
    return client;
  }

  private static boolean isAborted(RawClient client) {
    try {
      client.read();
      return false;
    } catch (IOException e) {
      return !(e instanceof SocketTimeoutException);
    }
  }

  private static void check(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }
}
