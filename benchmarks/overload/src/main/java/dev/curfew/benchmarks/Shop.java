package dev.curfew.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.coyote.AbstractProtocol;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/**
 * One variant's Spring Boot application on Tomcat. Each scenario gets new routes, so that no
 * limiter starts with what it learned in the last.
 */
public final class Shop {
  /** By path. The paths are the same in every shop, so each has a map of its own. */
  private final Map<String, Limiter> limiters = new ConcurrentHashMap<>();

  private final String variant;
  private final ConfigurableApplicationContext context;

  private Shop(String variant) {
    this.variant = variant;
    this.context =
        new SpringApplicationBuilder(Beans.class)
            .initializers(app -> app.getBeanFactory().registerSingleton("shop", this))
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "server.tomcat.accept-count=1000",
                "server.tomcat.threads.min-spare=1",
                "server.tomcat.max-keep-alive-requests=-1",
                "spring.main.banner-mode=off",
                "logging.level.root=off",
                "curfew.web.admission.enabled=" + variant.equals("curfew"))
            .run();
  }

  /**
   * Starts a shop for each variant and prints their ports. Then it sets up the scenario named on
   * each line of its input, and prints a line when that is done.
   */
  public static void main(String[] variants) throws Exception {
    List<Shop> shops = Arrays.stream(variants).map(Shop::new).toList();
    System.out.println(
        shops.stream().map(shop -> "" + shop.server().getPort()).collect(Collectors.joining(" ")));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    int cell = 0;
    for (String name = input.readLine(); name != null; name = input.readLine(), cell++) {
      for (Shop shop : shops) {
        shop.setUp(Scenario.named(name), cell);
      }
      System.out.println("ready");
    }
    Runtime.getRuntime().halt(0);
  }

  static String path(int cell, int route) {
    return "/" + cell + "/" + route;
  }

  private void setUp(Scenario scenario, int cell) throws NoSuchMethodException {
    ((AbstractProtocol<?>) server().getTomcat().getConnector().getProtocolHandler())
        .setMaxThreads(scenario.workers());
    RequestMappingHandlerMapping mappings = context.getBean(RequestMappingHandlerMapping.class);
    Handler.Pool pool = new Handler.Pool();
    for (int i = 0; i < scenario.routes().size(); i++) {
      Route route = scenario.routes().get(i);
      String path = path(cell, i);
      Method method =
          Handler.class.getMethod(
              "within" + route.budgetMillis(), HttpServletRequest.class, HttpServletResponse.class);
      mappings.registerMapping(
          RequestMappingInfo.paths(path).options(mappings.getBuilderConfiguration()).build(),
          new Handler(route.kind(), pool),
          method);
      limiters.put(path, Limiter.of(variant, path, scenario, route));
    }
  }

  private TomcatWebServer server() {
    return (TomcatWebServer) requireNonNull(((WebServerApplicationContext) context).getWebServer());
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class Beans {
    @Bean
    Filter limit(Shop shop) {
      return (request, plainResponse, chain) -> {
        HttpServletResponse response = (HttpServletResponse) plainResponse;
        String path = ((HttpServletRequest) request).getRequestURI();
        Optional<Limiter.Pass> pass = requireNonNull(shop.limiters.get(path)).enter();
        if (pass.isEmpty()) {
          response.setStatus(503);
          return;
        }
        try {
          chain.doFilter(request, response);
        } finally {
          pass.get().end(response.getStatus() == 200);
        }
      };
    }
  }
}
