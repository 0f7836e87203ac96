package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.test.ManualClock;
import dev.curfew.test.RawClient;
import jakarta.servlet.DispatcherType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.EnableAsync;

/** A real application on a free loopback port, under a manual clock. */
final class App implements AutoCloseable {
  private static final Map<List<?>, App> SHARED = new ConcurrentHashMap<>();
  private static final Path KEYS = Path.of("target", "test-keys.p12");
  private static final String PASSWORD = "changeit";

  /** Threads are virtual in the second run of a suite, on a JDK that has them. */
  static final String VIRTUAL = "spring.threads.virtual.enabled=";

  static final String TLS = "server.ssl.key-store=" + KEYS;

  /** Spring Security is on the class path, but only an application with this property uses it. */
  static final String SECURED = "spring.security.user.password=" + PASSWORD;

  final ConfigurableApplicationContext context;
  final int port;
  private final SSLContext tls;

  private App(List<String> properties, Class<?>... extras) {
    tls = properties.contains(TLS) ? trustOwnKey() : null;
    context =
        new SpringApplicationBuilder(Beans.class)
            .sources(extras)
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "server.http2.enabled=" + (tls == null),
                "server.ssl.enabled=" + (tls != null),
                "server.ssl.key-store-password=" + PASSWORD,
                "server.shutdown=immediate",
                "server.tomcat.max-keep-alive-requests=-1",
                "spring.main.banner-mode=off",
                "logging.level.root=warn",
                "management.endpoint.health.show-details=always",
                "spring.datasource.hikari.maximum-pool-size=3",
                "spring.autoconfigure.exclude="
                    + (properties.contains(SECURED) ? "" : autoConfigurations("\\.security\\.")),
                "shop.budget=PT1S",
                "curfew.curfews.narrow.budget=1s",
                "curfew.curfews.narrow.bulkhead=one",
                "curfew.curfews.audit.budget=9s",
                "curfew.curfews.audit.detached=true",
                "curfew.bulkheads.one.max-running=1",
                "curfew.bulkheads.one.max-queued=1")
            .properties(properties.toArray(String[]::new))
            .run();
    port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  /** One that stays up for the other tests that ask for the same properties. */
  static App shared(String... properties) {
    return shared(List.of(properties));
  }

  static App shared(List<String> properties, Class<?>... extras) {
    return SHARED.computeIfAbsent(
        List.of(properties, List.of(extras)), key -> new App(properties, extras));
  }

  static App start(List<String> properties, Class<?>... extras) {
    return new App(properties, extras);
  }

  static Stream<Boolean> threadKinds() {
    return Runtime.version().feature() >= 21 ? Stream.of(false, true) : Stream.of(false);
  }

  static boolean isTomcat() {
    return System.getProperty("container").equals("tomcat");
  }

  RawClient connect() throws IOException {
    return tls == null ? RawClient.connect(port) : RawClient.connect(port, tls);
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  @Override
  public void close() {
    context.close();
  }

  /** Those whose names have this pattern, as a property's value. */
  static String autoConfigurations(String pattern) {
    return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
        .filter(Pattern.compile(pattern).asPredicate())
        .collect(Collectors.joining(","));
  }

  private static SSLContext trustOwnKey() {
    try {
      if (!Files.exists(KEYS)) {
        String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", KEYS.toString()));
        String options = "-genkeypair -keyalg EC -dname CN=localhost -validity 3650 -storepass ";
        command.addAll(List.of((options + PASSWORD).split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
      }
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(KeyStore.getInstance(KEYS.toFile(), PASSWORD.toCharArray()));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @EnableAsync
  @Import({
    Styles.class,
    Corners.class,
    Corners.Background.class,
    Corners.Handled.class,
    Echo.class,
    BeanBudgetTest.Stock.class,
    DocsTest.Orders.class
  })
  static class Beans {
    @Bean
    ManualClock clock() {
      return new ManualClock();
    }

    /** It also starts the pool, without which Boot registers no gauge of its connections. */
    @Bean
    InitializingBean schema(JdbcTemplate jdbc) {
      return () -> jdbc.execute("create table reserved(id int)");
    }

    @Bean
    Probe.Holder probes() {
      return new Probe.Holder();
    }

    @Bean
    FilterRegistrationBean<Probe.Holder> witness(Probe.Holder probes) {
      FilterRegistrationBean<Probe.Holder> witness = new FilterRegistrationBean<>(probes);
      witness.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
      return witness;
    }
  }
}
