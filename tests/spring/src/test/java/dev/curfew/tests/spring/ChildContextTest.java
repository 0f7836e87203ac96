package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.spring.Budget;
import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.mvc.CurfewWebAutoConfiguration;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.AnnotationConfigWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

/** Further dispatcher servlets, each with a context of its own under the application's. */
class ChildContextTest extends WebFixture {
  private static App parent;

  @BeforeAll
  static void startOnce() {
    parent = App.start(List.of(), Servlets.class);
  }

  @AfterAll
  static void stop() {
    parent.close();
  }

  @BeforeEach
  void start() {
    use(parent);
  }

  static Stream<String> paths() {
    return Stream.of("/plain", "/configured")
        .flatMap(servlet -> Stream.of(servlet + "/blocking", servlet + "/callable"));
  }

  @ParameterizedTest
  @MethodSource("paths")
  void aHandlerHasItsOwnServletsConfiguration(String path) throws IOException {
    probe.gate.open();

    assertThat(connect().get(path).read().body()).isEqualTo("done in the child");
  }

  @ParameterizedTest
  @MethodSource("paths")
  void itIsStoppedAtItsDeadline(String path) throws IOException {
    RawClient client = begin(path);
    advance(BUDGET);

    Response response = client.read();
    assertThat(response.status()).isEqualTo(504);
    assertThat(response.body()).contains("could not be completed in time");
    assertThat(ended().confirmed()).isTrue();
    assertThat(probe.opened).hasSize(1);
  }

  @ParameterizedTest
  @MethodSource("paths")
  void itsLateValueIsNotWritten(String path) throws IOException {
    RawClient client = begin("GET", path + "?stubborn=true", probe.stubborn);
    advance(BUDGET);
    probe.stubborn.open();

    assertThat(client.read().status()).isEqualTo(504);
  }

  @Test
  void aBudgetOnAnotherBeanWorksOrIsSaidNotTo() throws IOException {
    assertThat(connect().get("/configured/bean").read().body()).endsWith("Service.scope");
    assertThat(connect().get("/plain/bean").read().body()).isEqualTo("none");
    assertThat(app.bean(Coverage.class).findings())
        .filteredOn(finding -> finding.subject().startsWith("@Budget"))
        .singleElement()
        .satisfies(finding -> assertThat(finding.detail()).contains("CurfewAutoConfiguration"));
  }

  @Test
  void closingAChildLeavesItsParentsRuntimeOpenAndGlobal() {
    try (var child = new AnnotationConfigApplicationContext()) {
      child.setParent(app.context);
      child.register(CurfewAutoConfiguration.class);
      child.refresh();
    }

    assertThat(Curfew.inherit("later").call(() -> Curfew.current().runtime()))
        .isSameAs(app.bean(CurfewRuntime.class));
  }

  static class Servlets {
    @Bean
    ServletRegistrationBean<DispatcherServlet> plain() {
      return servlet("plain", Mvc.class, Api.class, Service.class);
    }

    @Bean
    ServletRegistrationBean<DispatcherServlet> configured() {
      return servlet("configured", Starter.class, Mvc.class, Api.class, Service.class);
    }

    private static ServletRegistrationBean<DispatcherServlet> servlet(
        String name, Class<?>... beans) {
      var context = new AnnotationConfigWebApplicationContext();
      context.register(beans);
      var servlet =
          new ServletRegistrationBean<>(new DispatcherServlet(context), "/" + name + "/*");
      servlet.setName(name);
      return servlet;
    }
  }

  @ImportAutoConfiguration({CurfewAutoConfiguration.class, CurfewWebAutoConfiguration.class})
  static class Starter {}

  /** Only the child's handler adapter knows this advice. */
  @EnableWebMvc
  @ControllerAdvice
  static class Mvc {
    @ModelAttribute("where")
    String where() {
      return " in the child";
    }
  }

  @RestController
  static class Api {
    private final Probe.Holder probes;
    private final Service service;

    Api(Probe.Holder probes, Service service) {
      this.probes = probes;
      this.service = service;
    }

    @Budget("1s")
    @GetMapping("/blocking")
    String blocking(Model model, @RequestParam(defaultValue = "false") boolean stubborn)
        throws Exception {
      return callable(model, stubborn).call();
    }

    @Budget("1s")
    @GetMapping("/callable")
    Callable<String> callable(Model model, @RequestParam(defaultValue = "false") boolean stubborn) {
      Probe probe = probes.current;
      return () -> (stubborn ? probe.stubbornWork() : probe.work()) + model.getAttribute("where");
    }

    @GetMapping("/bean")
    String bean() {
      return service.scope();
    }
  }

  static class Service {
    @Budget("1s")
    String scope() {
      return Curfew.current().name();
    }
  }
}
