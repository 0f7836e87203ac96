package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Curfew;
import dev.curfew.Verdict;
import dev.curfew.spring.Budget;
import dev.curfew.spring.Coverage;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.samples.ClinicController;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.View;

/** Which requests a budget from the properties covers, and how much of each. */
class WholeRequestTest extends WebFixture {
  /** More than the sockets' buffers hold. */
  private static final int LARGE = 16_000_000;

  @BeforeEach
  void start() {
    use(
        App.shared(
            List.of(
                "curfew.web.budget=1s",
                "curfew.web.routes[0].method=get",
                "curfew.web.routes[0].pattern=/items/{anyName}",
                "curfew.web.routes[0].budget=3s",
                "curfew.web.routes[1].pattern=/exports/**",
                "curfew.web.routes[1].budget=none",
                "curfew.web.routes[2].pattern=/item/{id}",
                "curfew.web.routes[2].budget=1s",
                "curfew.web.routes[3].method=DELETE",
                "curfew.web.routes[3].pattern=/lazy/body",
                "curfew.web.routes[3].budget=1s"),
            Pages.class,
            ClinicController.class));
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /items/7, PT3S",
    "POST, /items/7, PT2S",
    "GET, /items/new, PT2S",
    "GET, /exports/all/csv, none",
    "GET, /clinic, PT1S"
  })
  void aPropertyGivesARouteItsBudget(String method, String path, String budget) throws IOException {
    assertThat(connect().request(method, path).read().body()).isEqualTo(budget);
  }

  @Test
  void anEntryThatMatchesNoRouteIsNamed() {
    assertThat(app.bean(Coverage.class).findings())
        .filteredOn(finding -> finding.subject().startsWith("curfew.web.routes"))
        .map(
            finding -> finding.subject() + " " + finding.detail().split(" matches no route", -1)[0])
        .containsExactly(
            "curfew.web.routes[2] /item/{id}", "curfew.web.routes[3] DELETE /lazy/body");
  }

  @ParameterizedTest
  @CsvSource({"GET, /actuator", "GET, /actuator/health", "GET, /error", "OPTIONS, /lazy/body"})
  void infrastructureHasNone(String method, String path) throws IOException {
    connect().request(method, path).read();

    assertThat(probe.opened).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"body", "view"})
  void aLazyLoadWhileTheAnswerIsWrittenIsStopped(String kind) throws IOException {
    RawClient client = connect().get("/lazy/" + kind);
    probe.gate.awaitArrivals(1);
    advance(BUDGET);

    Response response = client.read();
    assertThat(response.status()).isEqualTo(504);
    assertThat(response.body()).startsWith("{\"type\":\"about:blank\"");
    assertThat(ended().outcome()).isEqualTo(Verdict.TIMED_OUT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"body", "view"})
  void oneThatIsInTimeIsWritten(String kind) throws IOException {
    probe.gate.open();

    assertThat(connect().get("/lazy/" + kind).read().body()).contains("done");
    assertThat(ended().outcome()).isEqualTo(Verdict.SUCCESS);
  }

  @Test
  void aPageThatHasBegunCannotPassForComplete() throws IOException {
    RawClient client = connect().get("/lazy/view?padding=50000");
    Response head = client.readHead();
    probe.gate.awaitArrivals(1);
    advance(BUDGET);

    assertThatThrownBy(() -> client.readBody(head))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(SocketTimeoutException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/large/body", "/large/resource", "/lazy/view?padding=" + LARGE})
  void aSlowDownloadIsNeverCut(String path) throws IOException {
    probe.gate.open();
    RawClient client = connect().get(path);
    Response head = client.readHead();
    assertThat(ended().outcome()).isEqualTo(Verdict.SUCCESS);
    advance(BUDGET);

    assertThat(client.readBody(head).length()).isGreaterThanOrEqualTo(LARGE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"redirect:/items/1", "forward:/exports/all/csv"})
  void aViewThatRendersNothingEndsTheScopeToo(String view) throws IOException {
    Response response = connect().get("/view?name=" + view).read();

    assertThat(response.body()).isEqualTo(view.startsWith("forward") ? "none" : "");
    assertThat(ended().outcome()).isEqualTo(Verdict.SUCCESS);
  }

  /** Like an entity with a lazy collection. */
  public static final class Basket {
    private final Probe probe;

    Basket(Probe probe) {
      this.probe = probe;
    }

    public String getItems() throws InterruptedException {
      return probe.work();
    }
  }

  @Controller
  static class Pages {
    private final Probe.Holder probes;

    Pages(Probe.Holder probes) {
      this.probes = probes;
    }

    @Bean
    static View basketPage() {
      return new View() {
        @Override
        public String getContentType() {
          return MediaType.TEXT_HTML_VALUE;
        }

        @Override
        public void render(
            Map<String, ?> model, HttpServletRequest request, HttpServletResponse response)
            throws Exception {
          response.getWriter().print(" ".repeat((Integer) model.get("padding")));
          response.getWriter().print(((Basket) model.get("basket")).getItems());
        }
      };
    }

    @Budget("2s")
    @ResponseBody
    @RequestMapping({"/items/{id:\\d{1,9}}", "/items/new", "/exports/all/csv"})
    String budget() {
      return Curfew.current().remaining().map(Duration::toString).orElse("none");
    }

    @ResponseBody
    @GetMapping("/lazy/body")
    Basket body() {
      return new Basket(probes.current);
    }

    @GetMapping("/lazy/view")
    ModelAndView page(@RequestParam(defaultValue = "10") int padding) {
      return new ModelAndView("basketPage", Map.of("basket", body(), "padding", padding));
    }

    @GetMapping("/view")
    String view(@RequestParam String name) {
      return name;
    }

    @ResponseBody
    @GetMapping("/large/body")
    List<String> largeBody() {
      return Collections.nCopies(LARGE / 1000, "x".repeat(1000));
    }

    @ResponseBody
    @GetMapping("/large/resource")
    InputStreamResource largeResource() {
      return DroppedValueTest.resource("x".repeat(LARGE), () -> {});
    }
  }
}
