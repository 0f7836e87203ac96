package dev.curfew.benchmarks;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.benchmarks.service.Variant;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** Takes a newly started variant through one fault. */
final class Trial {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(200);

  private Trial() {}

  static Score run(Rig rig, Scenario scenario, Variant variant, Duration period)
      throws IOException, InterruptedException, ExecutionException {
    List<Visit> visits = scenario.load(period);
    try (Customers customers = rig.open(variant, scenario);
        ScheduledExecutorService director = Executors.newScheduledThreadPool(3)) {
      customers.fetch(1); // the first request initialises Spring MVC
      long start = System.nanoTime();
      Future<?> begun =
          director.schedule(
              () -> scenario.setFault(rig, true), Scenario.LEAD_IN.toNanos(), NANOSECONDS);
      Future<?> ended =
          director.schedule(
              () -> scenario.setFault(rig, false),
              scenario.faultEnd(period).toNanos(),
              NANOSECONDS);
      Future<List<Answer>> answers = director.submit(() -> customers.send(visits, start));
      LeftRunning most = LeftRunning.NONE;
      Thread.sleep(Scenario.LEAD_IN);
      while (!answers.isDone()) {
        most = most.max(LeftRunning.now(rig, customers));
        Thread.sleep(BETWEEN_LOOKS);
      }
      begun.get();
      ended.get();
      return Score.of(scenario, period, answers.get(), most);
    } finally {
      rig.reset();
    }
  }
}
