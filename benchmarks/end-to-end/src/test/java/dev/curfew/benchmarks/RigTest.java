package dev.curfew.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.benchmarks.Answer.Kind;
import dev.curfew.benchmarks.service.Variant;
import dev.curfew.test.DatabaseServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RigTest {
  @Test
  void everyVariantServesThePageAndTheWitnessesSeeWhatOrTimeoutLeaves() throws Exception {
    assumeTrue(DatabaseServer.hasPostgres());
    try (Rig rig = new Rig(10)) {
      for (Variant variant : Variant.values()) {
        try (Customers customers = rig.open(variant, Scenario.HEALTHY)) {
          awaitAnswer(customers, 1, Kind.WHOLE);
        }
      }
      rig.reset();

      try (Customers customers = rig.open(Variant.OR_TIMEOUT, Scenario.HEALTHY)) {
        awaitAnswer(customers, 1, Kind.WHOLE);
        Scenario.STALLED_HTTP.setFault(rig, true);
        awaitAnswer(customers, 4, Kind.DEGRADED);
        await().until(() -> rig.catalog.openRequests().contains(4));

        rig.setServiceTimes(Duration.ofMinutes(1), Duration.ZERO);
        assertThat(customers.fetch(5)).isEqualTo(Kind.ERROR);
        await().until(() -> rig.runningQueries().contains(5));
        assertThat(rig.service.busyWorkers()).contains(5);
      }
    }
  }

  /** The budgets are real, and a cold service misses them. */
  private static void awaitAnswer(Customers customers, int order, Kind kind) {
    await(customers.variant.title())
        .atMost(Duration.ofSeconds(60))
        .until(() -> customers.fetch(order), kind::equals);
  }
}
