package dev.curfew.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.example.backend.Faults;
import dev.curfew.example.demo.Demo;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class DemoTest {
  @Test
  void theDemoCountsEachVariantsAnswersAndTheWorkThatOrTimeoutLeaves() throws Exception {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    // Generous, since the service is cold. Only stock's budget is shorter than a stall.
    try (ConfigurableApplicationContext service =
        SpringApplication.run(
            OrderPageApplication.class,
            "--curfew.curfews.page.budget=60s",
            "--curfew.curfews.orders.budget=60s",
            "--curfew.curfews.price.budget=60s",
            "--curfew.curfews.reviews.budget=60s",
            "--curfew.curfews.stock.budget=1s")) {
      new Demo(service, new PrintStream(output, true, UTF_8)).brownout(Faults.BROWNOUT_ONE_IN);
    }

    assertThat(output.toString(UTF_8))
        .containsPattern("orTimeout +orTimeout, tuned +Curfew")
        .containsPattern("degraded answers +[1-4] +[1-4] +[1-4]")
        .containsPattern("errors and late answers +0 +0 +0")
        .containsPattern("locks left held +0 +0 +0")
        .containsPattern("still busy after the last answer +1 ");
  }
}
