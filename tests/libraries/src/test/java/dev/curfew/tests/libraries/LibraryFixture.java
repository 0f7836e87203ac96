package dev.curfew.tests.libraries;

import static dev.curfew.test.CurfewAssertions.assertThatEnd;

import dev.curfew.Action;
import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Starts work, and stops it where a test has seen it wait. The clock then stands still, so the time
 * for clean-up never runs out: work that is wrongly spared never ends, and fails its test.
 */
abstract class LibraryFixture {
  static final Duration FOR_EVER = Duration.ofHours(1);

  private static final Duration BUDGET = Duration.ofMillis(300);
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  final ManualClock clock = new ManualClock();

  @RegisterExtension
  final CurfewExtension curfew = new CurfewExtension(builder -> builder.clock(clock), PATIENCE);

  final Gate slow = Gate.cooperative();
  final List<String> events = new CopyOnWriteArrayList<>();

  /** Work under a curfew, on a thread of its own. */
  record Job(Task<Void> task, Thread thread) {
    /** Waits until the thread is blocked below a frame whose text has this in it. */
    Job blockedIn(String frame) {
      eventually(
          () ->
              Arrays.toString(thread.getStackTrace()).contains(frame)
                  && thread.getState() != Thread.State.RUNNABLE);
      return this;
    }

    void endsTimedOut() {
      assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
    }

    /** It ran to its end, and threw nothing. */
    void endsUnharmed() {
      assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT).lateErrors().isEmpty();
    }
  }

  static Job start(Action<?> work) {
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    Task<Void> task =
        Curfew.of("job", BUDGET)
            .withExecutor(job -> daemon(job).start())
            .forkRun(
                () -> {
                  thread.complete(Thread.currentThread());
                  work.run();
                });
    return new Job(task, thread.join());
  }

  /** Lets every job's deadline pass, and runs on while the stop looks at them many times. */
  void stop() {
    clock.advance(BUDGET);
    long end = System.nanoTime() + Duration.ofMillis(30).toNanos();
    while (System.nanoTime() < end) {
      Thread.onSpinWait();
    }
  }

  /** Stops work that waits at {@link #slow}, and says whether that wait was interrupted. */
  boolean interruptsAtTheGate(Action<?> work) {
    Job job = start(work).blockedIn("Gate.pass");
    stop();
    slow.open();
    job.endsTimedOut();
    return slow.interrupts() > 0;
  }

  /** Stops work that would wait in this frame for ever, and sees it end. */
  void assertEndsWhenStoppedIn(String frame, Action<?> work) {
    Job job = start(work).blockedIn(frame);
    stop();
    job.endsTimedOut();
  }

  static void eventually(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(PATIENCE)
        .until(condition);
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private static Thread daemon(Runnable body) {
    Thread thread = new Thread(body);
    thread.setDaemon(true);
    return thread;
  }
}
