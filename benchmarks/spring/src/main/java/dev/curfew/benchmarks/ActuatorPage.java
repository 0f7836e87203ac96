package dev.curfew.benchmarks;

import static dev.curfew.benchmarks.SpringApp.quantile;

import dev.curfew.Curfew;
import dev.curfew.test.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** How long {@code /actuator/curfew} takes with a full timeline, for trees of each size. */
public final class ActuatorPage {
  private static final int TREES = 50;
  private static final int SAMPLES = 9;
  private static final Curfew PART = Curfew.of("part", Duration.ofSeconds(10));
  private static final Curfew EXPIRED = Curfew.of("expired", Duration.ZERO);

  private ActuatorPage() {}

  public static void main(String[] args) throws IOException {
    try (SpringApp app = new SpringApp("tomcat", true, true);
        RawClient client = RawClient.connect(app.port)) {
      for (String pass : List.of("warm-up", "measured")) {
        for (int size : List.of(6, 60, 600)) {
          for (boolean deep : List.of(true, false)) {
            for (int i = 0; i < TREES; i++) {
              PART.withTag("order", "42").run(() -> grow(size - 2, deep));
            }
            System.out.printf(
                "%s, %s trees of %d: page %s, JSON %s%n",
                pass,
                deep ? "deep" : "wide",
                size,
                time(client, "text/html"),
                time(client, "application/json"));
          }
        }
      }
    }
  }

  /** So many scopes that succeed, and one that times out. */
  private static void grow(int scopes, boolean deep) {
    if (deep && scopes > 0) {
      PART.run(() -> grow(scopes - 1, true));
      return;
    }
    for (int i = 0; i < scopes; i++) {
      PART.run(() -> {});
    }
    EXPIRED.attempt(() -> scopes);
  }

  private static String time(RawClient client, String type) throws IOException {
    List<Double> samples = new ArrayList<>();
    int length = 0;
    for (int i = 0; i < SAMPLES; i++) {
      long start = System.nanoTime();
      RawClient.Response response = client.get("/actuator/curfew", "Accept: " + type).read();
      samples.add((System.nanoTime() - start) / 1e6);
      if (!response.body().contains("expired")) {
        throw new IOException("the endpoint answered " + response.status() + " with no timeout");
      }
      length = response.body().length();
    }
    return "%.1f ms (%.1f to %.1f) for %d kB"
        .formatted(
            quantile(samples, 0.5), quantile(samples, 0), quantile(samples, 1), length / 1000);
  }
}
