package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.Curfew;
import dev.curfew.spring.Budget;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Lazy;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.ModelAndView;

/** Work that a handler sets going, and that goes on after its result. */
class AfterTheHandlerTest extends WebFixture {
  private static final String REDIRECT = "sendRedirect";

  private static App own;

  @BeforeAll
  static void startApp() {
    own = App.start(List.of(), Handlers.class, Chore.class);
  }

  @AfterAll
  static void closeApp() {
    own.close();
  }

  @BeforeEach
  void start() {
    use(own);
  }

  @Test
  void aScheduledMethodDoesNotInheritTheDeadlineOfTheRequestThatScheduledIt() throws IOException {
    RawClient client = begin("/schedules/blocking");
    probe.stubborn.awaitArrivals(1);
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(504);
    ended();
    assertThat(probe.events).contains("outside: true");
    assertThat(probe.stubborn.interrupts()).isZero();
  }

  @Test
  void aForkThatOutlivesATimelyAsyncAnswerCannotTouchTheNextResponse() throws IOException {
    RawClient client = begin("GET", "/outlived", probe.stubborn);
    assertThat(client.read().body()).isEqualTo("in time");
    eventually(() -> probe.events.contains("completed"));
    client.get("/styles/blocking/slow");
    probe.gate.awaitArrivals(1);
    probe.stubborn.open();
    ended();
    probe.gate.open();

    Response next = client.read();
    assertThat(next.status()).isEqualTo(200);
    assertThat(next.headers()).doesNotContainKey("X-Late");
    assertThat(probe.events).contains("refused");
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "buffer", "both"})
  void theRedirectsOfServlet61WorkInTimeAndAreRefusedLate(String form) throws IOException {
    assumeTrue(ClassUtils.hasMethod(HttpServletResponse.class, REDIRECT, String.class, int.class));
    RawClient late = begin("GET", "/redirects/blocking/" + form, probe.stubborn);
    advance(BUDGET);
    probe.stubborn.open();

    assertThat(late.read().status()).isEqualTo(504);
    Response timely = connect().get("/redirects/blocking/" + form).read();
    assertThat(timely.status()).isEqualTo(form.equals("buffer") ? 302 : 301);
    assertThat(timely.headers().get("Location")).endsWith("/there");
  }

  @Test
  void aResultThatIsAsyncInTurnHasTheContainersTimeout() throws IOException {
    assertThat(connect().get("/nested").read().body()).isEqualTo("30000 ms");
  }

  @Test
  void soHasAnAsyncHandlerThatAnAsyncResultForwardsTo() throws IOException {
    RawClient client = connect().get("/forwards");
    probe.gate.awaitArrivals(1);

    assertThat(probe.opened).last().matches(scope -> scope.name().equals("GET /own/default"));
    assertThat(List.copyOf(probe.opened).get(1).remaining()).contains(Duration.ofSeconds(30));
    probe.gate.open();
    assertThat(client.read().body()).isEqualTo("done");
  }

  @RestController
  @EnableScheduling
  @Budget("1s")
  static class Handlers {
    private final Probe.Holder probes;
    private final ObjectProvider<Chore> chore;

    Handlers(Probe.Holder probes, ObjectProvider<Chore> chore) {
      this.probes = probes;
      this.chore = chore;
    }

    @GetMapping("/schedules/blocking")
    String schedules() throws InterruptedException {
      chore.getObject();
      return probes.current.work();
    }

    @GetMapping("/outlived")
    DeferredResult<String> outlived(HttpServletResponse response) throws IOException {
      Probe probe = probes.current;
      OutputStream out = response.getOutputStream();
      DeferredResult<String> result = new DeferredResult<>();
      result.onCompletion(() -> probe.events.add("completed"));
      result.setResult("in time");
      Styles.PRODUCER.fork(() -> Corners.writeLate(probe, response, out));
      return result;
    }

    /** By reflection, since Boot 3 lacks these methods. */
    @GetMapping("/redirects/blocking/{form}")
    void redirects(@PathVariable String form, HttpServletResponse response) throws Exception {
      probes.current.stubborn.block();
      Class<?> api = HttpServletResponse.class;
      switch (form) {
        case "status" ->
            api.getMethod(REDIRECT, String.class, int.class).invoke(response, "/there", 301);
        case "buffer" ->
            api.getMethod(REDIRECT, String.class, boolean.class).invoke(response, "/there", true);
        default ->
            api.getMethod(REDIRECT, String.class, int.class, boolean.class)
                .invoke(response, "/there", 301, true);
      }
    }

    @GetMapping("/nested")
    CompletableFuture<Callable<String>> nested(HttpServletRequest request) {
      return CompletableFuture.completedFuture(
          () -> request.getAsyncContext().getTimeout() + " ms");
    }

    @GetMapping("/forwards")
    Callable<ModelAndView> forwards() {
      return () -> new ModelAndView("forward:/own/default");
    }
  }

  /** Lazy, so that it is scheduled, and the scheduler's thread is made, inside a request. */
  @Lazy
  static class Chore {
    private final Probe.Holder probes;

    Chore(Probe.Holder probes) {
      this.probes = probes;
    }

    @Scheduled(initialDelay = 0)
    void run() {
      Probe probe = probes.current;
      probe.events.add("outside: " + Curfew.current().isOutside());
      probe.stubborn.block();
    }
  }
}
