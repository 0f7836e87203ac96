package dev.curfew.example;

import dev.curfew.example.backend.CatalogServer;
import dev.curfew.example.backend.Faults;
import dev.curfew.http.CurfewHttp;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.format.FormatterRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The service. {@code ./demo --serve} starts here. */
@SpringBootApplication
public class OrderPageApplication implements WebMvcConfigurer {
  /** Serves until the process is stopped. */
  public static void main(String[] args) throws IOException, InterruptedException {
    URI address = address(SpringApplication.run(OrderPageApplication.class, args));
    // A first request loads the classes, so that the visitor's does not spend its budget on that.
    HttpClient.newBuilder()
        .proxy(HttpClient.Builder.NO_PROXY)
        .build()
        .send(
            HttpRequest.newBuilder(address.resolve("or-timeout/orders/1")).build(),
            BodyHandlers.discarding());
    System.out.printf(
        """

        Controls:    %1$s
        Order page:  %1$sorders/1
        Timeline:    %1$sactuator/curfew

        Ctrl-C stops the service.
        """,
        address);
  }

  /** Outside a curfew, as on the orTimeout page, the wrapped client is the plain one. */
  @Bean
  Catalog catalog(CatalogServer server, Faults faults, Workers workers) {
    return new Catalog(server.address(), CurfewHttp::wrap, faults, workers);
  }

  /** Lets a path say {@code slow} for {@code SLOW}. */
  @Override
  public void addFormatters(FormatterRegistry registry) {
    ApplicationConversionService.addApplicationConverters(registry);
  }

  /** Where a started service listens. */
  public static URI address(ApplicationContext service) {
    String port = service.getEnvironment().getRequiredProperty("local.server.port");
    return URI.create("http://127.0.0.1:" + port + "/");
  }
}
