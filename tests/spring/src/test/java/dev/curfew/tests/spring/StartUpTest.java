package dev.curfew.tests.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.curfew.ContextCarrier;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.spring.Budget;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.client.CurfewHttpClientAutoConfiguration;
import dev.curfew.spring.jdbc.CurfewJdbcAutoConfiguration;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.test.context.support.TestPropertySourceUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

class StartUpTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          curfew.web.budget=soon               | curfew.web.budget
          curfew.web.budget=0                  | curfew.web.budget is PT0S
          curfew.web.timeout-status=200        | curfew.web.timeout-status is 200
          curfew.web.caller-may-stop=GOT       | curfew.web.caller-may-stop is [GOT]
          curfew.grace-period=-1s              | curfew.grace-period is PT-1S
          curfew.curfews.stock.budget=-5ms     | curfew.curfews.stock.budget
          curfew.curfews.stock.bulkhead=absent | curfew.curfews.stock.bulkhead
          curfew.bulkheads.stock.max-queued=1  | curfew.bulkheads.stock.max-running
          curfew.curfews.stock.detached=true   | curfew.curfews.stock.budget is missing
          curfew.web.min-caller-budget=-1ms    | curfew.web.min-caller-budget
          curfew.web.routes[0].budget=1s       | in curfew.web.routes, a pattern is null
          curfew.web.routes[0].pattern=/a      | the budget of /a is missing
          curfew.http.headers=X-Soon           | curfew.http.headers: "X-Soon"
          """)
  void aBadPropertyStopsStartUpByName(String property, String message) {
    assertThatThrownBy(() -> start(Object.class, property).close())
        .hasStackTraceContaining(message);
  }

  static Stream<Arguments> badAnnotations() {
    return Stream.of(
        arguments(Unparsable.class, "Unparsable.get: 'soon' is not a valid duration"),
        arguments(Unresolved.class, "Unresolved: Could not resolve placeholder 'absent'"),
        arguments(Unknown.class, "Unknown.get: there is no \"absent\" in curfew.curfews"),
        arguments(Empty.class, "Empty.get: give it a duration"),
        arguments(Unreachable.class, "Unreachable.get would have no effect"));
  }

  @ParameterizedTest
  @MethodSource("badAnnotations")
  void aBadAnnotationStopsStartUpByName(Class<?> bean, String message) {
    assertThatThrownBy(() -> start(bean).close()).hasMessageContaining(message);
  }

  @Test
  void theRuntimeIsGlobalHasTheCarrierBeansAndSurvivesAPause() {
    CurfewRuntime runtime;
    try (ConfigurableApplicationContext context =
        start(Carrier.class, "curfew.grace-period=2s", "curfew.clean-up-time=3s")) {
      runtime = context.getBean(CurfewRuntime.class);
      context.stop();
      context.start();
      Carrier.USER.set("ada");

      assertThat(CurfewRuntime.global()).isSameAs(runtime);
      assertThat(runtime.gracePeriod()).hasSeconds(2);
      assertThat(runtime.cleanUpTime()).hasSeconds(3);
      assertThat(Curfew.inherit("fork").fork(Carrier.USER::get).await()).isEqualTo("ada");
    } finally {
      Carrier.USER.remove();
    }
    assertThatThrownBy(() -> Curfew.inherit("late").withRuntime(runtime).run(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "FALSE", "off", "no", "0", "false "})
  void aSwitchIsOffHoweverBootLetsThatBeWritten(String off) {
    try (var context = start(Client.class, "curfew.http.enabled=" + off)) {
      assertThat(AopUtils.isAopProxy(context.getBean(RestClient.Builder.class))).isFalse();
    }
    try (var context = start(Client.class)) {
      assertThat(AopUtils.isAopProxy(context.getBean(RestClient.Builder.class))).isTrue();
    }
  }

  @Test
  void thePropertiesHaveMetadataForAnIde() throws IOException {
    List<String> files = new ArrayList<>();
    for (Resource file :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
      files.add(file.getContentAsString(UTF_8));
    }

    assertThat(files)
        .anyMatch(
            json ->
                json.contains("\"curfew.web.budget\"") && json.contains("Budget of every handler"));
  }

  private static ConfigurableApplicationContext start(Class<?> bean, String... properties) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    TestPropertySourceUtils.addInlinedPropertiesToEnvironment(context, properties);
    context.register(
        bean,
        CurfewAutoConfiguration.class,
        CurfewJdbcAutoConfiguration.class,
        CurfewHttpClientAutoConfiguration.class);
    context.refresh();
    return context;
  }

  static class Client {
    @Bean
    RestClient.Builder builder() {
      return RestClient.builder();
    }
  }

  static class Carrier {
    static final ThreadLocal<String> USER = new ThreadLocal<>();

    @Bean
    ContextCarrier user() {
      return ContextCarrier.of(USER);
    }
  }

  @RestController
  static class Unparsable {
    @Budget("soon")
    @GetMapping
    void get() {}
  }

  @Budget("${absent}")
  static class Unresolved {}

  static class Unknown {
    @Budget(curfew = "absent")
    void get() {}
  }

  static class Empty {
    @Budget
    void get() {}
  }

  static class Unreachable {
    @Budget("1s")
    final void get() {}
  }
}
