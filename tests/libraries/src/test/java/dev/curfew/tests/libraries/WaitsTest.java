package dev.curfew.tests.libraries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.curfew.test.Gate;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;

/** Waits that must be left alone, and waits in {@code close()} that must not. */
class WaitsTest extends LibraryFixture {
  @SuppressWarnings("UnnecessaryLambda") // a direct call would count as a poll
  private final BooleanSupplier flag = () -> Thread.currentThread().isInterrupted();

  @Test
  void guavasUninterruptibleWaitIsLeftAlone() {
    CountDownLatch latch = new CountDownLatch(1);
    Job job =
        start(
                () -> {
                  Uninterruptibles.awaitUninterruptibly(latch);
                  events.add("flag " + flag.getAsBoolean());
                })
            .blockedIn("CountDownLatch.await");

    stop();
    latch.countDown();

    job.endsUnharmed();
    assertThat(events).containsExactly("flag false");
  }

  @Test
  @EnabledForJreRange(minVersion = 19)
  void closingAnExecutorIsInterruptedAndSoAreItsJobs() {
    assertEndsWhenStoppedIn(
        "awaitTermination",
        () -> {
          ExecutorService pool = Executors.newSingleThreadExecutor();
          try (AutoCloseable ignored = (AutoCloseable) pool) {
            pool.execute(slow::block);
            slow.awaitArrivals(1);
          }
        });

    assertThat(slow.interrupts()).isOne();
  }

  /** By reflection, since it is a preview API. Its close waits on, and then sets the flag. */
  @Test
  @EnabledForJreRange(minVersion = 25)
  void joiningAndClosingAStructuredTaskScopeAreInterrupted() throws Exception {
    Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
    Gate stuck = Gate.stubborn();
    Runnable subtask = stuck::block;
    Job job =
        start(
                () -> {
                  try (AutoCloseable scope = (AutoCloseable) type.getMethod("open").invoke(null)) {
                    type.getMethod("fork", Runnable.class).invoke(scope, subtask);
                    stuck.awaitArrivals(1);
                    Throwable thrown = catchThrowable(() -> type.getMethod("join").invoke(scope));
                    events.add(thrown.getCause().getClass().getSimpleName());
                  }
                  events.add("flag " + flag.getAsBoolean());
                })
            .blockedIn("ThreadFlock.awaitAll");

    stop();
    job.blockedIn("ThreadFlock.close");
    stop();
    stuck.open();

    job.endsTimedOut();
    assertThat(events).containsExactly("InterruptedException", "flag true");
  }
}
