package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import dev.curfew.Curfew;
import dev.curfew.spring.Budget;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** What the client and the log are told of a timeout. */
class TimeoutAnswerTest extends WebFixture {
  private static final String BROWSER = "Accept: text/html,application/xml;q=0.9,*/*;q=0.8";

  @BeforeEach
  void start() {
    use(App.shared(List.of(), Handlers.class));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/styles/blocking/slow", "/styles/callable/slow", "/inner/blocking"})
  void aBrowserGetsTheApplicationsErrorPage(String path) throws IOException {
    RawClient client = begin(path, BROWSER);
    advance(BUDGET);

    Response response = client.read();
    assertThat(response.status()).isEqualTo(504);
    assertThat(response.body()).isEqualTo("our page for 504");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*/*", "application/json, text/html", "text/html;q=0", "no such type"})
  void anyOtherClientGetsTheProblem(String accept) throws IOException {
    RawClient client = begin("/styles/blocking/slow", "Accept: " + accept);
    advance(BUDGET);

    assertThat(client.read().headers()).containsEntry("Content-Type", "application/problem+json");
  }

  @Test
  void theLogHasOneLineWithTheRouteAndWhatItWaitedFor() throws IOException {
    List<RawClient> clients = List.of(begin("/logged/blocking/1"), begin("/logged/blocking/2"));
    advance(BUDGET);
    for (RawClient client : clients) {
      client.read();
    }

    assertThat(logged)
        .singleElement()
        .extracting(ILoggingEvent::getFormattedMessage)
        .asString()
        .startsWith("GET /logged/blocking/{id} was stopped (504): ")
        .contains("It waited for dev.curfew.tests.spring.Probe.work at ", "Handlers.logged(");
  }

  @Test
  void aHangUpIsNotLogged() throws IOException {
    begin("/quiet/blocking").close();
    eventually(() -> probe.firstDispatches.get() == 1);

    assertThat(logged).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "/writes/blocking, committed",
    "/writes/callable, committed",
    "/writes/blocking-then-inner, committed",
    "/unbudgeted/blocking-inside, committed",
    "/unbudgeted/blocking-before, unknown",
    "/writes/blocking-rolled-back, none seen"
  })
  void aPostThatTimesOutIsNeverInvitedAgainAndLearnsOfItsWrite(String path, String write)
      throws IOException {
    RawClient client = begin("POST", path, probe.gate);
    advance(BUDGET);

    Response response = client.read();
    assertThat(response.status()).isEqualTo(504);
    assertThat(response.headers()).doesNotContainKey("Retry-After");
    assertThat(response.body()).contains("\"write\":\"" + write + "\"");
  }

  @ParameterizedTest
  @CsvSource({"true, 200", "false, 504"})
  void aLateHandlerThatTheStopNeverTouchedIsAnsweredWithItsValueIfItCommitted(
      boolean commits, int status) throws IOException {
    RawClient client = connect().request("POST", "/writes/busy?commits=" + commits);
    eventually(() -> probe.events.contains("busy"));
    advance(BUDGET);

    assertThat(client.read().status()).isEqualTo(status);
  }

  @Test
  void soIsOneWhoseDeadlinePassedDuringItsCommit() throws IOException {
    RawClient client = begin("POST", "/writes/blocking-slow-commit", probe.gate);
    advance(BUDGET);
    probe.gate.open();

    assertThat(client.read().body()).isEqualTo("ordered");
  }

  @Test
  void butNotIfItSwallowedTheStop() throws IOException {
    RawClient client = begin("POST", "/writes/blocking-swallows", probe.gate);
    advance(BUDGET);

    assertThat(client.read().body()).contains("\"status\":504", "A write was committed.");
  }

  @Test
  void anInterceptorsTimeoutComesBeforeTheHandlerAndSoGets503() throws IOException {
    Response response = connect().get("/quiet/blocking", "X-Slow-Interceptor: 1").read();

    assertThat(response.status()).isEqualTo(503);
    assertThat(probe.gate.arrivals()).isZero();
  }

  @Test
  void deadlineHeadersAreNotReadUnlessTurnedOn() throws IOException {
    begin("/styles/blocking/slow", "Expect-Within: 0.2");

    assertThat(probe.opened.element().remaining()).contains(BUDGET);
  }

  @RestController
  static class Handlers implements WebMvcConfigurer {
    private static final Curfew MAIL = Curfew.of("mail", BUDGET);

    private final Probe.Holder probes;
    private final JdbcTemplate jdbc;
    private final TransactionTemplate transaction;

    Handlers(Probe.Holder probes, JdbcTemplate jdbc, TransactionTemplate transaction) {
      this.probes = probes;
      this.jdbc = jdbc;
      this.transaction = transaction;
    }

    @Bean
    static View error() {
      return new View() {
        @Override
        public String getContentType() {
          return MediaType.TEXT_HTML_VALUE;
        }

        @Override
        public void render(
            Map<String, ?> model, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
          response.getWriter().print("our page for " + model.get("status"));
        }
      };
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
      registry.addInterceptor(
          new HandlerInterceptor() {
            @Override
            public boolean preHandle(
                HttpServletRequest request, HttpServletResponse response, Object handler) {
              return request.getHeader("X-Slow-Interceptor") == null
                  || Curfew.of("sign-in", Duration.ZERO).call(() -> true);
            }
          });
    }

    @Budget("1s")
    @GetMapping({"/logged/blocking/{id}", "/quiet/blocking"})
    String logged() throws InterruptedException {
      return probes.current.work();
    }

    @Budget("1s")
    @PostMapping("/writes/blocking")
    String writes() throws InterruptedException {
      commit();
      return probes.current.work();
    }

    @Budget("1s")
    @PostMapping("/writes/callable")
    Callable<String> writesInACallable() {
      return this::writes;
    }

    @Budget("1h")
    @PostMapping("/writes/blocking-then-inner")
    String writesThenMails() throws InterruptedException {
      commit();
      return MAIL.call(probes.current::work);
    }

    @PostMapping("/unbudgeted/blocking-inside")
    String commitsInsideItsCurfew() throws InterruptedException {
      return MAIL.call(this::writes);
    }

    @PostMapping("/unbudgeted/blocking-before")
    String commitsBeforeItsCurfew() throws InterruptedException {
      return writesThenMails();
    }

    @Budget("1s")
    @PostMapping("/writes/blocking-rolled-back")
    String rollsBack() {
      return transaction.execute(
          status -> {
            jdbc.update("insert into reserved values (1)");
            try {
              return probes.current.work();
            } catch (InterruptedException e) {
              throw new IllegalStateException(e);
            }
          });
    }

    /** It computes until its deadline has passed, and waits for nothing. */
    @Budget("1s")
    @PostMapping("/writes/busy")
    String busy(@RequestParam boolean commits) {
      if (commits) {
        commit();
      }
      probes.current.events.add("busy");
      while (!Curfew.current().remaining().orElseThrow().isZero()) {
        Thread.onSpinWait();
      }
      return "ordered";
    }

    @Budget("1s")
    @PostMapping("/writes/blocking-swallows")
    String swallows() {
      try {
        return writes();
      } catch (InterruptedException e) {
        return "half done";
      }
    }

    @Budget("1s")
    @PostMapping("/writes/blocking-slow-commit")
    String commitsSlowly() {
      transaction.executeWithoutResult(
          status -> {
            jdbc.update("insert into reserved values (1)");
            TransactionSynchronizationManager.registerSynchronization(
                new TransactionSynchronization() {
                  @Override
                  public void afterCommit() {
                    probes.current.gate.block();
                  }
                });
          });
      return "ordered";
    }

    private void commit() {
      transaction.executeWithoutResult(status -> jdbc.update("insert into reserved values (1)"));
    }
  }
}
