package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import com.zaxxer.hikari.HikariDataSource;
import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.spring.Coverage;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.io.ManagedHttpClientConnection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.context.WebApplicationContext;

class WiringTest extends WebFixture {
  private static final Curfew CALL = Curfew.of("call", BUDGET);

  @BeforeEach
  void start() {
    use(App.shared(App.VIRTUAL + false));
  }

  @Test
  void theDeadlineCancelsAStatementAndItsConnectionComesBack() {
    JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
    String endless =
        "select sum(a.x * b.x) from system_range(1, 1000000) a, system_range(1, 1000000) b";
    Task<Object> query =
        CALL.withoutInterrupt().fork(() -> jdbc.queryForObject(endless, Object.class));
    String running =
        "select count(*) from information_schema.sessions where executing_statement like 'select sum%'";
    eventually(() -> jdbc.queryForObject(running, Integer.class) == 1);
    advance(BUDGET);

    eventually(() -> query.ended().toCompletableFuture().isDone());
    assertThat(jdbc.queryForObject(running, Integer.class)).isZero();
    assertThat(app.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections())
        .isZero();
  }

  @Test
  void thePoolKeepsItsTypeItsMetricsAndItsHealth() throws Exception {
    HikariDataSource pool = app.bean(HikariDataSource.class);
    MeterRegistry meters = app.bean(MeterRegistry.class);
    try (Connection held = pool.getConnection()) {
      assertThat(meters.get("jdbc.connections.active").gauge().value()).isOne();
    }
    assertThat(meters.get("hikaricp.connections.max").gauge().value())
        .isEqualTo(pool.getMaximumPoolSize());
    assertThat(connect().get("/actuator/health/db").read().body()).contains("UP", "H2");
  }

  static Stream<Arguments> clients() {
    return Stream.of("RestClient", "RestTemplate")
        .flatMap(
            api ->
                Stream.of("default", "jdk", "apache", "jetty")
                    .flatMap(
                        factory ->
                            Stream.of(Reply.STALL_BEFORE_HEADERS, Reply.STALL_IN_BODY)
                                .map(reply -> Arguments.of(api, factory, reply))));
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aClientFromBootsBuilderSendsTheHeaderAndIsClosedAtTheDeadline(
      String api, String factory, Reply reply) throws Exception {
    ClientHttpRequestFactory own = factory(factory);
    Function<URI, String> client = api.equals("RestClient") ? restClient(own) : restTemplate(own);
    try (StallingServer server = StallingServer.start()) {
      assertThat(client.apply(server.uri(Reply.OK))).isEqualTo(StallingServer.BODY);
      Task<String> call = CALL.fork(() -> client.apply(server.uri(reply)));
      server.awaitRequests(2);
      advance(BUDGET);

      server.awaitHangUps(1);
      eventually(() -> call.ended().toCompletableFuture().isDone());
      assertThat(server.requests())
          .extracting(request -> request.header("Expect-Within").map(Double::valueOf).orElse(null))
          .containsExactly(null, 1.0);
    } finally {
      if (own instanceof DisposableBean pooled) {
        pooled.destroy();
      }
    }
  }

  @Test
  void anApacheCallThatIsStoppedInItsNameLookupSendsNothingAndLeavesNoSocket() throws Exception {
    var lookup =
        new SystemDefaultDnsResolver() {
          @Override
          public InetAddress[] resolve(String host) throws UnknownHostException {
            advance(BUDGET); // returns once the stop's first cancel has been made
            return super.resolve(host);
          }
        };
    var sockets = new ConcurrentLinkedQueue<ManagedHttpClientConnection>();
    var pool =
        PoolingHttpClientConnectionManagerBuilder.create()
            .setDnsResolver(lookup)
            .setConnectionFactory(
                socket -> {
                  var connection =
                      ManagedHttpClientConnectionFactory.INSTANCE.createConnection(socket);
                  sockets.add(connection); // or a collection could close a socket that has leaked
                  return connection;
                })
            .build();
    try (var apache = HttpClients.custom().setConnectionManager(pool).build();
        StallingServer server = StallingServer.start()) {
      var client = restClient(new HttpComponentsClientHttpRequestFactory(apache));
      CALL.attempt(() -> client.apply(server.uri(Reply.OK)));

      eventually(() -> server.connectionsAccepted() == 1 && server.connectionsOpen() == 0);
      assertThat(server.requests()).isEmpty();
      assertThat(sockets).singleElement().matches(connection -> !connection.isOpen());
    }
  }

  @Test
  void norDoesOneThatIsStoppedInItsHandshakeWaitOnTheHostsNextAddress() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    var lookup =
        new SystemDefaultDnsResolver() {
          @Override
          public InetAddress[] resolve(String host) {
            return new InetAddress[] {loopback, loopback};
          }
        };
    var pool = PoolingHttpClientConnectionManagerBuilder.create().setDnsResolver(lookup).build();
    try (var apache = HttpClients.custom().setConnectionManager(pool).build();
        ServerSocket mute = new ServerSocket(0, 2, loopback)) {
      var client = restClient(new HttpComponentsClientHttpRequestFactory(apache));
      URI address = URI.create("https://127.0.0.1:" + mute.getLocalPort());
      Task<String> call = CALL.fork(() -> client.apply(address));
      try (Socket first = mute.accept()) {
        assertThat(first.getInputStream().read()).as("a TLS handshake record").isEqualTo(22);
        advance(BUDGET);

        eventually(() -> call.ended().toCompletableFuture().isDone());
        assertThat(pool.getTotalStats().getLeased()).isZero();
      }
    }
  }

  @Test
  void aClientThatCannotBeCancelledStillSendsTheHeaderAndIsNamed() {
    Function<URI, String> client = restClient(new SimpleClientHttpRequestFactory());
    try (StallingServer server = StallingServer.start()) {
      CALL.call(() -> client.apply(server.uri(Reply.OK)));

      assertThat(server.requests().get(0).header("Expect-Within")).isPresent();
    }
    assertThat(app.bean(Coverage.class).findings())
        .anyMatch(finding -> finding.subject().contains("SimpleClient") && !finding.covered());
  }

  @Test
  void onAnUnknownContainerTheWatcherSaysItIsOffAndDeadlinesStillApply() throws Exception {
    MockMvc mvc = MockMvcBuilders.webAppContextSetup((WebApplicationContext) app.context).build();
    MvcResult started = mvc.perform(get("/styles/deferred/slow")).andReturn();
    advance(BUDGET);
    ended();

    assertThat(mvc.perform(asyncDispatch(started)).andReturn().getResponse().getStatus())
        .isEqualTo(504);
    probe.gate.open();
    MvcResult inTime = mvc.perform(get("/styles/callable/slow")).andReturn();
    assertThat(mvc.perform(asyncDispatch(inTime)).andReturn().getResponse().getContentAsString())
        .isEqualTo("done");
    assertThat(logged)
        .filteredOn(event -> event.getFormattedMessage().contains("the watcher is off"))
        .hasSize(1);
  }

  private static ClientHttpRequestFactory factory(String name) {
    return switch (name) {
      case "jdk" -> new JdkClientHttpRequestFactory();
      case "apache" -> new HttpComponentsClientHttpRequestFactory();
      case "jetty" -> new JettyClientHttpRequestFactory();
      default -> null;
    };
  }

  private Function<URI, String> restClient(ClientHttpRequestFactory own) {
    RestClient.Builder builder = app.bean(RestClient.Builder.class).defaultHeader("A", "b").clone();
    RestClient client = (own == null ? builder : builder.requestFactory(own)).build();
    return uri -> client.get().uri(uri).retrieve().body(String.class);
  }

  /** By reflection, since the builder's package differs between the Boot lines. */
  @SuppressWarnings("removal") // in Spring 7.1
  private Function<URI, String> restTemplate(ClientHttpRequestFactory own) {
    Object builder = app.context.getBean("restTemplateBuilder");
    if (own != null) {
      Supplier<ClientHttpRequestFactory> supplier = () -> own;
      builder = ReflectionTestUtils.invokeMethod(builder, "requestFactory", supplier);
    }
    RestTemplate template = ReflectionTestUtils.invokeMethod(builder, "build");
    return uri -> template.getForObject(uri, String.class);
  }
}
