package dev.curfew.example;

import dev.curfew.example.backend.Dependency;
import dev.curfew.example.backend.Faults;
import dev.curfew.example.backend.Mode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.function.UnaryOperator;

/** The blocking HTTP client for stock, price and reviews. It does not mention Curfew. */
public final class Catalog {
  /** The kind of timeout that a client is given once, for all of its uses. */
  static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

  private final HttpClient plain =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final HttpClient http;
  private final URI server;
  private final Faults faults;
  private final Workers workers;

  /** A client of the server at this address, which sends through what {@code adapter} returns. */
  public Catalog(URI server, UnaryOperator<HttpClient> adapter, Faults faults, Workers workers) {
    this.http = adapter.apply(plain);
    this.server = server;
    this.faults = faults;
    this.workers = workers;
  }

  /** What a service says about an article. */
  public String get(Dependency dependency, int sku) throws IOException, InterruptedException {
    return get(dependency, sku, REQUEST_TIMEOUT);
  }

  /** The same, with a timeout for this request. */
  public String get(Dependency dependency, int sku, Duration timeout)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(server.resolve(dependency + "?" + sku)).timeout(timeout).build();
    try (Workers.Shift ignored = workers.begin(sku)) {
      HttpResponse<String> response =
          faults.mode(dependency) == Mode.STUBBORN
              ? sendStubbornly(request)
              : http.send(request, BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw new IOException(dependency + " answered " + response.statusCode());
      }
      return response.body();
    }
  }

  /** Stands for a client library that cannot be stopped: {@code join} ignores interrupts. */
  private HttpResponse<String> sendStubbornly(HttpRequest request) {
    return plain.sendAsync(request, BodyHandlers.ofString()).join();
  }
}
