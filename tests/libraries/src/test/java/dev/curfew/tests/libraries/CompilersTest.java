package dev.curfew.tests.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same source is judged alike, whether javac, kotlinc or scalac compiled it. */
@ParameterizedClass
@ValueSource(strings = {"Shapes", "KotlinShapes", "ScalaShapes"})
@SuppressWarnings("UnnecessaryLambda") // their types pick the arguments of a reflective call
class CompilersTest extends LibraryFixture {
  private static final Callable<?> SUCCEEDS = () -> "done";
  private static final Callable<?> FAILS =
      () -> {
        throw new IOException("broken");
      };

  @Parameter String shapes;

  private final Callable<?> waits = () -> slow.pass("done");
  private final Runnable onInterrupt = () -> events.add("interrupted");
  private final AtomicBoolean released = new AtomicBoolean();
  private final BooleanSupplier done = released::get;

  @ParameterizedTest
  @ValueSource(
      strings = {"inCatch", "inFinally", "inFinallyAfterReturn", "inNestedFinally", "inResource"})
  void cleanUpAfterAFailureIsSpared(String shape) {
    assertThat(interruptsAtTheGate(() -> run(shape, FAILS, waits))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"inFinally", "inFinallyAfterReturn", "inNestedFinally", "inResource"})
  void cleanUpAfterASuccessIsSpared(String shape) {
    assertThat(interruptsAtTheGate(() -> run(shape, SUCCEEDS, waits))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"inCatch", "inFinally", "inFinallyAfterReturn", "inNestedFinally", "inResource"})
  void theBodyOfATryIsInterrupted(String shape) {
    assertEndsWhenStoppedIn("Gate.pass", () -> run(shape, waits, SUCCEEDS));
  }

  @Test
  void codeAfterATryIsInterrupted() {
    assertEndsWhenStoppedIn("Gate.pass", () -> run("afterTry", SUCCEEDS, waits));
    assertEndsWhenStoppedIn("Gate.pass", () -> run("afterTry", FAILS, waits));
  }

  @Test
  void aBackOffIsInterrupted() {
    assertEndsWhenStoppedIn("Thread.sleep", () -> run("backOffLoop", FAILS));
    assertEndsWhenStoppedIn("Thread.sleep", () -> run("carefulBackOff", FAILS));
    assertEndsWhenStoppedIn(
        "Thread.sleep", () -> run("backOffByRecursion", FAILS, FOR_EVER.toMillis()));
  }

  @Test
  void anAttemptOfARetryIsInterrupted() {
    AtomicInteger attempts = new AtomicInteger();
    Callable<?> failsThenWaits =
        () -> attempts.incrementAndGet() == 1 ? FAILS.call() : waits.call();

    assertEndsWhenStoppedIn("Gate.pass", () -> run("backOffByRecursion", failsThenWaits, 0L));
    assertEndsWhenStoppedIn("Gate.pass", () -> run("carefulBackOff", waits));
  }

  @Test
  void aLoopThatSwallowsTheInterruptGetsAnother() {
    Job job = start(() -> run("swallowingLoop", done, onInterrupt)).blockedIn("Thread.sleep");

    stop();

    eventually(() -> events.size() >= 2);
    released.set(true);
    job.endsUnharmed();
  }

  @ParameterizedTest
  @ValueSource(strings = {"restoringLoop", "loopThatRestoresLater", "loopThatRestoresInHelpers"})
  void aLoopThatWouldRestoreTheFlagAndGoOnIsLeftAlone(String shape) {
    Job job = start(() -> run(shape, done, onInterrupt)).blockedIn("Thread.sleep");

    stop();

    released.set(true);
    job.endsUnharmed();
    assertThat(events).isEmpty();
  }

  @Test
  void aLoopThatPollsTheFlagEnds() {
    Runnable step = () -> released.set(true);
    Job job = start(() -> run("pollingLoop", step));
    eventually(released::get);

    stop();

    job.endsUnharmed();
  }

  @Test
  void clearingTheFlagIsNotAPoll() {
    BooleanSupplier flag = () -> Thread.currentThread().isInterrupted();
    Runnable work =
        () -> {
          events.add("begun");
          while (!released.get()) {
            Thread.onSpinWait();
          }
          events.add("flag " + flag.getAsBoolean());
        };
    Job job = start(() -> run("clearsTheFlagAfterwards", work));
    eventually(() -> !events.isEmpty());

    stop();

    released.set(true);
    job.endsUnharmed();
    assertThat(events).containsExactly("begun", "flag false");
  }

  /** By reflection, since javac runs before the other two compilers. */
  private void run(String shape, Object... arguments) throws ReflectiveOperationException {
    Class<?> type = Class.forName(getClass().getPackageName() + "." + shapes);
    Method method =
        Stream.of(type.getMethods()).filter(m -> m.getName().equals(shape)).findAny().orElseThrow();
    method.invoke(type.getConstructor().newInstance(), arguments);
  }
}
