package dev.curfew.tests;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What every test here shares: a runtime of its own, the log, and checks that it left no work, no
 * scope and no interrupt behind.
 */
abstract class CoreFixture {
  static final Duration GRACE = ms(500);
  static final Curfew PAGE = Curfew.of("page", ms(1000));
  static final Curfew STOCK = Curfew.of("stock", ms(300));
  static final Curfew PART = Curfew.inherit("part");

  /** Has finished by the time that {@code fork} returns. */
  static final Curfew INLINE = PART.withExecutor(Runnable::run);

  /** With no listener, so that scopes take the short cuts that they take in production. */
  @RegisterExtension
  final CurfewExtension curfew =
      new CurfewExtension(this::configure, Duration.ofSeconds(10)).withoutTimeline();

  final Gate slow = Gate.cooperative();
  final Gate stuck = Gate.stubborn();
  final IOException broken = new IOException("broken");
  final List<String> events = new CopyOnWriteArrayList<>();
  final CapturedLog log = new CapturedLog();

  private final List<ExecutorService> pools = new ArrayList<>();

  CurfewRuntime.Builder configure(CurfewRuntime.Builder builder) {
    return builder;
  }

  /** Only the stubborn gate is opened: work left at the other was not stopped, and is a failure. */
  @AfterEach
  void leaveNothingBehind() {
    stuck.open();
    pools.forEach(ExecutorService::shutdown);
    log.close();
    assertThat(Thread.interrupted()).as("an interrupt left on the test's thread").isFalse();
    assertThat(Curfew.current().isOutside()).as("no scope is current").isTrue();
  }

  ThreadPoolExecutor pool(int size, ThreadFactory threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(size, size, 0, SECONDS, new LinkedBlockingQueue<>(), threads);
    pools.add(pool);
    return pool;
  }

  static Duration ms(long millis) {
    return Duration.ofMillis(millis);
  }

  /** Lets a lambda that only fails be an expression of any type. */
  @SuppressWarnings({"DoNotCallSuggester", "TypeParameterUnusedInFormals"})
  static <T> T raise(Exception error) throws Exception {
    throw error;
  }

  static Duration remaining() {
    return Curfew.current().remaining().orElseThrow();
  }

  static boolean interrupted() {
    return Thread.currentThread().isInterrupted();
  }

  /** Waits in a way that only an interrupt ends, and says so. */
  static boolean waitIsInterrupted() {
    try {
      return new CountDownLatch(1).await(20, SECONDS);
    } catch (InterruptedException e) {
      return true;
    }
  }

  /** Runs for long enough that the stop has looked at this thread many times. */
  static void compute() {
    long end = System.nanoTime() + ms(30).toNanos();
    while (System.nanoTime() < end) {
      Thread.onSpinWait();
    }
  }

  /** Gives a stop many chances to interrupt a wait, and says whether it did. */
  static boolean briefWaitIsInterrupted() {
    try {
      return new CountDownLatch(1).await(30, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      return true;
    }
  }

  static boolean hasEnded(CurfewScope scope) {
    return scope.ended().toCompletableFuture().isDone();
  }

  static DeadlineExceededException timeoutOf(ThrowableAssert.ThrowingCallable code) {
    Throwable thrown = catchThrowable(code);
    assertThat(thrown).isInstanceOf(DeadlineExceededException.class);
    return (DeadlineExceededException) thrown;
  }

  static void eventually(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(ms(1))
        .atMost(Duration.ofSeconds(20))
        .until(condition);
  }

  /** Waits until a thread is parked inside a method of this name. */
  static void awaitParkedIn(Thread thread, String method) {
    eventually(
        () ->
            thread.getState() == Thread.State.WAITING
                && Arrays.stream(thread.getStackTrace())
                    .anyMatch(line -> line.getMethodName().equals(method)));
  }

  /** Runs code as a scope's work on this thread. */
  static <T> T inside(CurfewScope scope, Supplier<T> code) {
    try (Registration ignored = scope.enter()) {
      return code.get();
    }
  }
}
