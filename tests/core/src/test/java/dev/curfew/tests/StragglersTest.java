package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Straggler;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.Work;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Work that outlives its stop, and failures that nobody asked for. */
class StragglersTest extends CoreFixture {
  @OnEachThreadKind
  void workStillRunningAGracePeriodAfterItsStopIsListedAndReportedAgainAtItsEnd(
      ThreadKind threads, ManualClock clock, CurfewRuntime runtime) {
    Task<Void> task = STOCK.withExecutor(threads.executor()).forkRun(this::ignoreTheStop);
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    clock.advance(GRACE.minusNanos(1));
    assertThat(runtime.stragglers()).isEmpty();
    clock.advance(Duration.ofNanos(1));
    assertThat(runtime.stragglers())
        .singleElement()
        .satisfies(
            straggler -> {
              assertThat(straggler.name()).isEqualTo("stock");
              assertThat(straggler.overrun()).isEqualTo(GRACE);
              assertThat(straggler.stack())
                  .extracting(StackTraceElement::getMethodName)
                  .contains("ignoreTheStop");
            });
    clock.advance(ms(250));
    stuck.open();
    assertThatEnd(task).hasOverrun(ms(750));
    assertThat(runtime.stragglers()).isEmpty();
    assertThat(log.messages())
        .satisfiesExactly(
            first -> assertThat(first).contains("stock", "500 ms", "ignoreTheStop"),
            last -> assertThat(last).contains("stock", "ended", "750 ms"));
  }

  @Test
  void theStragglerIsTheScopeThatIsWorkingAndNotThoseThatWaitForIt(
      ManualClock clock, CurfewRuntime runtime) {
    STOCK.run(() -> PART.forkRun(this::ignoreTheStop));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    clock.advance(GRACE);
    assertThat(runtime.stragglers()).extracting(Straggler::path).containsExactly("stock > part");
  }

  @Test
  void theGracePeriodIsTheRuntimesSetting() {
    ManualClock clock = new ManualClock();
    try (CurfewRuntime runtime = CurfewRuntime.builder().clock(clock).gracePeriod(ms(10)).build()) {
      Task<Void> task = PART.withRuntime(runtime).forkRun(this::ignoreTheStop);
      stuck.awaitArrivals(1);
      task.cancel(true);
      clock.advance(ms(10));
      assertThat(runtime.stragglers()).hasSize(1);
      stuck.open();
    }
  }

  @Test
  void aFailureThatNobodyWaitedForIsLoggedWhenTheParentEnds() {
    PART.run(
        () -> {
          INLINE.fork(() -> raise(broken));
          assertThat(log.errors()).isEmpty();
        });
    assertThat(log.errors()).containsExactly(broken);
  }

  @Test
  void withNoParentItIsLoggedOneGracePeriodLater(ManualClock clock) {
    INLINE.fork(() -> raise(broken));
    clock.advance(GRACE.minusNanos(1));
    assertThat(log.errors()).isEmpty();
    clock.advance(Duration.ofNanos(1));
    assertThat(log.errors()).containsExactly(broken);
  }

  @Test
  void aFailureWithAWaiterOrADependentIsNotLogged(ManualClock clock) {
    List<Consumer<Task<Object>>> readers =
        List.of(
            Task::awaitOutcome,
            Task::copy,
            task -> assertThatThrownBy(task::join).hasCause(broken),
            task -> task.exceptionally(error -> 1),
            task -> Tasks.settle(List.of(task)));
    for (Consumer<Task<Object>> reader : readers) {
      PAGE.run(() -> reader.accept(INLINE.fork(() -> raise(broken))));
      reader.accept(INLINE.fork(() -> raise(broken)));
    }
    clock.advance(GRACE);
    assertThat(log.messages()).isEmpty();
  }

  @Test
  void aParentKeepsOnlyTheFirstFewFailuresAndACount() {
    PART.run(
        () ->
            INLINE.forkEach(
                IntStream.range(0, 1000).boxed().toList(),
                item -> raise(new IOException("" + item))));
    assertThat(log.errors())
        .hasSizeBetween(1, 10)
        .first()
        .extracting(Throwable::getMessage)
        .isEqualTo("0");
    assertThat(log.messages()).last().asString().contains((1000 - log.errors().size()) + " more");
  }

  @Test
  void aFailureIsStillLoggedWhenTheOnlyThingAttachedIsOrTimeout(ManualClock clock) {
    List<Runnable> queue = new ArrayList<>();
    PART.withExecutor(queue::add).fork(() -> raise(broken)).orTimeout(1, SECONDS);
    queue.get(0).run();
    clock.advance(GRACE);
    assertThat(log.errors()).containsExactly(broken);
  }

  @Test
  void workUnderAnEndedScopeIsAStragglerToo(ManualClock clock, CurfewRuntime runtime) {
    STOCK.call(Curfew::current).wrap(ThreadKind.PLATFORM.executor()).execute(stuck::block);
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    clock.advance(GRACE);
    assertThat(runtime.stragglers()).hasSize(1);
  }

  @Test
  void aStragglerThatHasNoThreadShowsNoStackOfOneThatWorkedForItBefore(
      ManualClock clock, CurfewRuntime runtime) {
    Registration body = STOCK.call(() -> Curfew.current().hold());
    Registration stream = STOCK.callAsync(CompletableFuture::new).scope().hold();
    clock.advance(ms(300));
    clock.advance(GRACE);
    List<Straggler> listed = runtime.stragglers();
    body.close();
    stream.close();
    assertThat(listed).extracting(Straggler::stack).containsExactly(List.of(), List.of());
  }

  @Test
  void aResourceThatHangsInCloseAfterAStragglingChildIsAStraggler(
      ManualClock clock, CurfewRuntime runtime) {
    Gate child = Gate.stubborn();
    PAGE.run(
        () -> {
          Curfew.current().own(stuck::block);
          PART.forkRun(child::pass);
        });
    child.awaitArrivals(1);
    clock.advance(ms(1000));
    clock.advance(GRACE);
    child.open();
    stuck.awaitArrivals(1);
    clock.advance(ms(10_000));
    assertThat(runtime.stragglers()).extracting(Straggler::name).containsExactly("page");
  }

  @Test
  void aLoggerThatThrowsDoesNotKeepATaskFromItsAnswer(ManualClock clock) {
    Logger logger = Logger.getLogger("dev.curfew");
    logger.setFilter(
        record -> {
          throw new IllegalStateException("appender failed");
        });
    try {
      Task<String> page =
          PAGE.fork(
              () -> {
                INLINE.fork(() -> raise(broken));
                return "page";
              });
      assertThatAnswer(page).isSuccess("page");
    } finally {
      logger.setFilter(null);
    }
  }

  @Test
  void aFailureThatIsReadAfterItHappenedIsNeitherLoggedNorCounted() {
    List<Work<?, Exception>> reads =
        List.of(
            () -> failedTask().join(),
            () -> failedTask().get(),
            () -> failedTask().get(1, SECONDS),
            () -> failedTask().getNow(null),
            () -> failedTask().toCompletableFuture(),
            () -> failedTask().awaitOutcome());
    PAGE.run(
        () -> {
          for (int i = 0; i < 10; i++) {
            for (Work<?, Exception> read : reads) {
              Throwable unused = catchThrowable(read::run);
            }
          }
        });
    assertThat(log.messages()).isEmpty();
  }

  @Test
  void aRefusalThatNobodyWaitedForIsLoggedAndATimeoutIsNot(ManualClock clock) {
    Curfew refused =
        STOCK.withExecutor(
            job -> {
              throw new RejectedExecutionException();
            });
    PAGE.run(
        () -> {
          refused.fork(() -> 1);
          INLINE.forkRun(() -> STOCK.withBudget(Duration.ZERO).run(() -> {}));
        });
    assertThat(log.errors()).singleElement().isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void aBlockedStopActionIsShownWithItsStackAndTheScopeAboveIsNotLogged(
      ManualClock clock, CurfewRuntime runtime) {
    Task<Object> task = STOCK.call(() -> PART.callAsync(CompletableFuture::new));
    task.exceptionally(error -> "wanted");
    task.scope().onStop(stuck::block);
    clock.advance(ms(300));
    stuck.awaitArrivals(1);
    clock.advance(GRACE);
    assertThat(runtime.stragglers().get(0).stack())
        .anyMatch(line -> line.getMethodName().equals("block"));
    eventually(() -> !log.messages().isEmpty());
    assertThat(log.messages())
        .singleElement()
        .asString()
        .startsWith("stock > part is still running");
  }

  @Test
  void aFailureWaitsForAnOpenParentsEndButUnderAnEndedOneForAGracePeriod(ManualClock clock) {
    CurfewScope ended = Curfew.inherit("ended").call(Curfew::current);
    inside(ended, this::failedTask);
    PAGE.run(
        () -> {
          Task<Object> seen = failedTask();
          failedTask();
          clock.advance(GRACE);
          eventually(() -> !log.messages().isEmpty());
          seen.awaitOutcome();
          events.addAll(log.messages());
        });
    assertThat(events).containsExactly("ended > part failed, and nobody waited for it");
    assertThat(log.messages()).hasSize(2).endsWith("page > part failed, and nobody waited for it");
  }

  @Test
  void theLogTakesTwentyMessagesInTenSecondsAndThenSaysHowManyItLeftOut(ManualClock clock) {
    Runnable failUnseen = () -> PAGE.run(this::failedTask);
    for (int window = 1; window <= 2; window++) {
      clock.advance(Duration.ofSeconds(10));
      for (int i = 0; i < 23; i++) {
        failUnseen.run();
      }
      assertThat(log.messages()).hasSize(20 * window);
    }
    assertThat(log.messages().get(20)).endsWith("(3 earlier messages left out)");
  }

  @Test
  void aListedStragglerHasTheTagsOfTheScopesAboveIt(ManualClock clock, CurfewRuntime runtime) {
    STOCK.withTag("order", "7").run(() -> PART.withTag("sku", "a").forkRun(stuck::pass));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    clock.advance(GRACE);
    assertThat(runtime.stragglers())
        .extracting(Straggler::tags)
        .containsExactly(Map.of("order", "7", "sku", "a"));
  }

  private Task<Object> failedTask() {
    return INLINE.fork(() -> raise(broken));
  }

  private void ignoreTheStop() {
    stuck.block();
  }
}
