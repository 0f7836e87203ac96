package dev.curfew.tests.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.Verdict;
import dev.curfew.spring.Budget;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;

class SecurityTest extends WebFixture {
  private static final String ANN = signedIn("ann");

  /** One thread, so that its next job is sure to follow a request's. */
  private static final ExecutorService THREAD = Executors.newSingleThreadExecutor();

  private static final Curfew PART = Curfew.inherit("part").withExecutor(THREAD);

  private static App secured;

  @BeforeAll
  static void startOnce() {
    secured = App.start(List.of(App.SECURED), Rules.class, Account.class);
  }

  @AfterAll
  static void stop() {
    secured.close();
    THREAD.shutdown();
  }

  @BeforeEach
  void start() {
    use(secured);
  }

  @Test
  void theUserReachesAForkItsStopActionAndItsFallbackAndNotTheThreadsNextJob() throws Exception {
    RawClient client = begin("/account/fallback", ANN);
    advance(BUDGET.minusMillis(50));

    assertThat(client.read().body()).isEqualTo("fallback for ann");
    ended();
    assertThat(probe.events).contains("fork for ann", "stop for ann");
    assertThat(THREAD.submit(SecurityTest::user).get()).isEqualTo("nobody");
  }

  @Test
  void aStageOnASharedTaskHasTheUserWhoAttachedIt() throws IOException {
    RawClient ann = begin("/account/shared", ANN);
    RawClient bob = connect().get("/account/shared", signedIn("bob"));
    eventually(() -> probe.firstDispatches.get() == 2);
    probe.gate.open();

    assertThat(ann.read().body()).isEqualTo("done for ann");
    assertThat(bob.read().body()).isEqualTo("done for bob");
  }

  @Test
  void aTimeoutCallbackHasTheUserAndItsAnswerIsNotToBeStored() throws IOException {
    RawClient client = connect().get("/account/deferred", ANN);
    eventually(() -> probe.firstDispatches.get() == 1);
    advance(BUDGET);

    Response response = client.read();
    assertThat(response.body()).isEqualTo("nothing yet for ann");
    assertThat(response.headers().get("Cache-Control")).contains("no-store");
  }

  @Test
  void aCallableHasTheUserAndSoHaveItsForks() throws IOException {
    assertThat(connect().get("/account/callable", ANN).read().body()).isEqualTo("ann and ann");
  }

  @ParameterizedTest
  @MethodSource("styles")
  void theAnswerToAStopPassesTheFiltersAndHasTheirHeaders(String style) throws IOException {
    RawClient client = begin("/styles/" + style + "/slow", ANN);
    advance(BUDGET);

    Response response = client.read();
    assertThat(response.status()).isEqualTo(504);
    assertThat(response.body()).contains("could not be completed in time");
    assertThat(response.headers()).containsEntry("X-Content-Type-Options", "nosniff");
    assertThat(response.headers().get("Cache-Control")).contains("no-store");
  }

  @ParameterizedTest
  @MethodSource("styles")
  void aDisconnectIsSeenThroughTheWrappers(String style) throws IOException {
    begin("/styles/" + style + "/slow", ANN).reset();

    assertThat(ended().outcome()).isEqualTo(Verdict.CANCELLED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/account/admin", "/account/admin/async"})
  void aDenialIsStillA403(String path) throws IOException {
    assertThat(connect().get(path, ANN).read().status()).isEqualTo(403);
  }

  private static String signedIn(String name) {
    return "Authorization: Basic "
        + Base64.getEncoder().encodeToString((name + ":secret").getBytes(UTF_8));
  }

  private static String user() {
    Authentication user = SecurityContextHolder.getContext().getAuthentication();
    return user == null ? "nobody" : user.getName();
  }

  @EnableMethodSecurity
  static class Rules {
    @Bean
    SecurityFilterChain chain(HttpSecurity http) throws Exception {
      return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
          .httpBasic(Customizer.withDefaults())
          .build();
    }

    @Bean
    UserDetailsService users() {
      return name -> User.withUsername(name).password("{noop}secret").roles("USER").build();
    }
  }

  @RestController
  @Budget("1s")
  static class Account {
    private final Probe.Holder probes;
    private final ObjectProvider<Account> self;
    private Task<String> shared;

    Account(Probe.Holder probes, ObjectProvider<Account> self) {
      this.self = self;
      this.probes = probes;
    }

    @GetMapping("/account/fallback")
    CompletionStage<String> fallback() {
      Probe probe = probes.current;
      Task<String> slow =
          PART.fork(
              () -> {
                probe.events.add("fork for " + user());
                Curfew.current().onStop(() -> probe.events.add("stop for " + user()));
                return probe.work();
              });
      return Tasks.settle(List.of(slow)).thenApply(unused -> "fallback for " + user());
    }

    @GetMapping("/account/shared")
    synchronized CompletionStage<String> shared() {
      shared = shared != null ? shared : PART.fork(probes.current::work);
      return shared.thenApply(value -> value + " for " + user());
    }

    @GetMapping("/account/deferred")
    DeferredResult<String> deferred() {
      DeferredResult<String> result = new DeferredResult<>();
      result.onTimeout(() -> result.setResult("nothing yet for " + user()));
      return result;
    }

    @GetMapping("/account/callable")
    Callable<String> callable() {
      return () -> user() + " and " + PART.fork(SecurityTest::user).await();
    }

    @PreAuthorize("hasRole('ADMIN')")
    @GetMapping("/account/admin")
    String admin() {
      return "secret";
    }

    @GetMapping("/account/admin/async")
    CompletionStage<String> adminAsync() {
      return PART.fork(() -> self.getObject().admin());
    }
  }
}
