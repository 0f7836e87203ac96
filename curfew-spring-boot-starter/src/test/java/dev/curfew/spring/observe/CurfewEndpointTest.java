package dev.curfew.spring.observe;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.curfew.CurfewRuntime;
import io.micrometer.core.instrument.MeterRegistry;
import java.awt.image.BufferedImage;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Looks at a service whose stock lookup timed out at 300 ms and is still stuck 600 ms later. */
class CurfewEndpointTest {
  private static final int RUNNING = 0x3b82c4;
  private static final int OVERRUN = 0xe8590c;

  private static Shop shop;
  private static JsonNode json;

  @BeforeAll
  static void getStuck() throws Exception {
    shop = new Shop(Shop.EXPOSED, "curfew.bulkheads.unused.max-running=3");
    CompletableFuture<HttpResponse<String>> response = shop.order(4711);
    shop.clock.advance(ofMillis(300));
    assertThat(response.join().body()).isEqualTo("unknown");
    shop.clock.advance(ofMillis(600));
    await().until(() -> shop.context.getBean(CurfewRuntime.class).stragglers().size() == 1);
    json = new ObjectMapper().readTree(shop.endpoint("application/json").body());
  }

  @AfterAll
  static void stop() {
    shop.close();
  }

  @Test
  void itSaysWhichDependencyTimedOutAndWhereItIsStuck() {
    assertThat(json.get("timeouts"))
        .hasToString(
            """
            [{"name":"stock","count":1,"stillRunning":1,"unconfirmed":0,"longestOverrunMs":600.0}]""");
    assertThat(json.get("stragglerCount").asInt()).isEqualTo(1);
    assertThat(json.at("/stragglers/0/path").asText()).isEqualTo("GET /orders/{id} > stock");
    assertThat(json.at("/stragglers/0/stack").toString()).contains("Gate.pass");
  }

  @Test
  void aRequestIsNamedByItsRouteAndListsItsScopesWithTheirMoments() {
    JsonNode request = json.at("/requests/0");
    assertThat(request.get("name").asText()).isEqualTo("GET /orders/{id}");
    assertThat(request.toString()).doesNotContain("/4711");
    assertThat(request.at("/scopes/0/outcome").asText()).isEqualTo("success");
    assertThat(request.at("/scopes/1/name").asText()).isEqualTo(Shop.MARKUP);

    JsonNode stock = request.at("/scopes/2");
    assertThat(stock.get("outcome").asText()).isEqualTo("timed_out");
    assertThat(stock.get("deadlineMs").asDouble()).isEqualTo(300);
    assertThat(stock.get("answeredMs").asDouble()).isEqualTo(300);
    assertThat(stock.get("overrunMs").asDouble()).isEqualTo(600);
    assertThat(stock.hasNonNull("endedMs")).isFalse();
  }

  @Test
  void itListsBulkheadsFromConstantsRoutesAndProperties() {
    JsonNode bulkheads = json.get("bulkheads");
    assertThat(bulkheads.findValuesAsText("name"))
        .containsExactly(Shop.MARKUP, "GET /orders/{id}", "unused");
    assertThat(bulkheads.findValuesAsText("running")).containsExactly("1", "1", "0");
    assertThat(bulkheads.get(1).path("maxRunning").isNumber()).as("no limit now").isFalse();
    assertThat(bulkheads.get(1).get("refused").toString())
        .isEqualTo("{\"full\":0,\"too_late\":0,\"backlog\":0}");
  }

  @Test
  void itSaysWhatCanAndCannotBeStopped() {
    assertThat(json.get("coverage").toString())
        .contains("\"subject\":\"Client disconnects\",\"covered\":true")
        .contains("\"subject\":\"Computation and synchronized\",\"covered\":false");
  }

  @Test
  void theMetersTellTheSameStory() {
    MeterRegistry meters = shop.context.getBean(MeterRegistry.class);

    assertThat(
            meters
                .get("curfew.scopes")
                .tags("name", "stock", "outcome", "timed_out")
                .timer()
                .count())
        .isEqualTo(1);
    await().until(() -> meters.get("curfew.stragglers").tag("name", "stock").gauge().value() == 1);
    assertThat(meters.get("curfew.late.results").functionCounter().count()).isZero();
  }

  @Test
  void aClientWithNoPreferenceGetsJson() {
    assertThat(shop.endpoint("*/*").body()).startsWith("{\"observeOnly\":false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST", "PUT", "DELETE"})
  void itIsReadOnly(String method) {
    assertThat(shop.send(method, "/actuator/curfew", "*/*").join().statusCode()).isEqualTo(405);
  }

  @Test
  void aBrowserDrawsTheOverrunToScaleAndShowsMarkupAsText(
      @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws Exception {
    Chromium.Rendering page = Chromium.onPath().render(shop.address("/actuator/curfew"), directory);

    assertThat(page.dom())
        .contains("<h3>GET /orders/{id}</h3>", "still running 600 ms after its stop", "Gate.pass")
        .contains("&lt;b id=\"injected\" onclick='x'&gt;100%s é&lt;/b&gt;")
        .doesNotContain("<b ", "<script", "src=", "http://", "https://");
    int[] stock = rowWithTheLongestBars(page.screenshot());
    assertThat(bar(stock, OVERRUN) / bar(stock, RUNNING)).isCloseTo(600.0 / 300, within(0.1));
  }

  private static int[] rowWithTheLongestBars(BufferedImage picture) {
    int width = picture.getWidth();
    return IntStream.range(0, picture.getHeight())
        .mapToObj(y -> picture.getRGB(0, y, width, 1, null, 0, width))
        .max(Comparator.comparingDouble(row -> bar(row, RUNNING) * bar(row, OVERRUN)))
        .orElseThrow();
  }

  /** The longest unbroken stretch of a colour, so that words in the same colour do not count. */
  private static double bar(int[] pixels, int colour) {
    int longest = 0;
    int stretch = 0;
    for (int pixel : pixels) {
      stretch = (pixel & 0xffffff) == colour ? stretch + 1 : 0;
      longest = Math.max(longest, stretch);
    }
    return longest;
  }
}
