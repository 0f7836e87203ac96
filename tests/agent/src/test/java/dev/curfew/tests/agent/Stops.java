package dev.curfew.tests.agent;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.awaitility.Awaitility.await;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import java.util.concurrent.Callable;

/** The steps that every client's test shares. */
final class Stops {
  static final Duration BUDGET = Duration.ofSeconds(1);

  /** On virtual threads, where the JDK has them. */
  static final Curfew CALL = Curfew.of("call", BUDGET);

  /** An interrupt does not end a socket's read here, so only the agent can. */
  static final Curfew ON_PLATFORM_THREAD = CALL.withExecutor(job -> new Thread(job).start());

  private Stops() {}

  /** Lets the deadline pass, and waits for the end of the work. */
  static void timeOut(ManualClock clock, Task<?> task) {
    clock.advance(BUDGET);
    assertThatAnswer(task).isTimedOutBy("call");
    assertThatEnd(task).isConfirmed();
  }

  static void until(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofSeconds(30))
        .until(condition);
  }
}
