package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Action;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Retry;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.Verdict;
import dev.curfew.Work;
import dev.curfew.spi.AdapterScope;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A stop waits for clean-up, within a bound, and applies again once the thread is out of it. */
class CleanUpTest extends CoreFixture {
  private static final Duration CLEAN_UP_TIME = ms(2000);

  private final Gate unlock = Gate.cooperative();

  @Override
  CurfewRuntime.Builder configure(CurfewRuntime.Builder builder) {
    return builder.spareLibrary(Index.class.getName() + "#write");
  }

  /** The ways to be in clean-up. Each runs an action there. */
  enum Place {
    CATCH,
    FINALLY_AFTER_FAILURE,
    FINALLY_AFTER_SUCCESS,
    CLOSE,
    LAMBDA_RESOURCE,
    METHOD_REFERENCE_RESOURCE,
    SHIELDED,
    LISTED_LIBRARY;

    void run(Action<Exception> action) throws Exception {
      switch (this) {
        case CATCH -> inCatch(action);
        case FINALLY_AFTER_FAILURE ->
            assertThatThrownBy(() -> inFinally(true, action)).isInstanceOf(IOException.class);
        case FINALLY_AFTER_SUCCESS -> inFinally(false, action);
        case CLOSE -> closing(new Resource(action));
        case LAMBDA_RESOURCE -> closing(() -> action.run());
        case METHOD_REFERENCE_RESOURCE -> closing(action::run);
        case SHIELDED -> Curfew.current().shielded(() -> perform(action));
        case LISTED_LIBRARY -> Index.write(action);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWaitInCleanUpIsSparedAndTheNextWaitIsNot(Place place, ManualClock clock) {
    for (ThreadKind threads : ThreadKind.available()) {
      events.clear();
      Task<Void> task =
          STOCK
              .withExecutor(threads.executor())
              .forkRun(
                  () -> {
                    place.run(
                        () -> {
                          clock.advance(ms(300));
                          events.add("in it " + briefWaitIsInterrupted());
                        });
                    events.add("after " + waitIsInterrupted());
                  });

      assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
      assertThat(events).containsExactly("in it false", "after true");
      assertThat(task.scope().report().cleanUpCut()).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource
  void nothingIsRefusedInCleanUp(Place place, ManualClock clock) {
    Action<Exception> release =
        () -> {
          CurfewScope scope = Curfew.current();
          scope.checkpoint();
          events.add(scope.cancellable(() -> events.add("cancel"), () -> {}, () -> "section"));
          events.add(PAGE.call(() -> "call " + remaining().toMillis()));
          events.add(PART.attempt(() -> "attempt " + remaining().toMillis()).orThrow());
          events.add(Tasks.any(List.of(PART.fork(() -> "fork"))).awaitOutcome().orThrow());
          events.add(Retry.of(2).call(() -> "retry"));
        };

    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  clock.advance(ms(300));
                  place.run(release);
                  PAGE.run(() -> events.add("ordinary work"));
                }));

    assertThat(events).containsExactly("section", "call 1000", "attempt 2000", "fork", "retry");
  }

  @Test
  void aCallInFlightInCleanUpAtTheStopGivesItsOwnResult(ManualClock clock) {
    Work<String, RuntimeException> slowUnlock =
        () -> {
          clock.advance(ms(300));
          return "unlocked, interrupted " + briefWaitIsInterrupted();
        };
    Work<String, RuntimeException> section =
        () -> Curfew.current().cancellable(() -> events.add("cancel"), () -> {}, slowUnlock);

    for (Work<String, RuntimeException> call : List.of(section, () -> PAGE.call(slowUnlock))) {
      timeoutOf(() -> STOCK.run(() -> inFinally(false, () -> events.add(call.run()))));
    }

    assertThat(events).hasSize(2).containsOnly("unlocked, interrupted false");
  }

  @Test
  void aCurfewInCleanUpStillKeepsItsOwnBudget(ManualClock clock) {
    Task<Void> task =
        STOCK.forkRun(
            () ->
                inFinally(
                    false, () -> events.add("" + catchThrowable(() -> PAGE.run(unlock::pass)))));
    unlock.awaitArrivals(1);

    clock.advance(ms(1000));

    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
    assertThat(unlock.interrupts()).isOne();
    assertThat(task.scope().report().cleanUpCut()).isFalse();
  }

  @OnEachThreadKind
  void cleanUpThatNeverEndsIsCutAfterItsTimeAndTheReportSaysSo(
      ThreadKind threads, ManualClock clock) {
    for (Place place : List.of(Place.CATCH, Place.FINALLY_AFTER_SUCCESS, Place.SHIELDED)) {
      Gate endless = Gate.cooperative();
      Task<Void> task =
          STOCK.withExecutor(threads.executor()).forkRun(() -> place.run(endless::pass));
      endless.awaitArrivals(1);
      clock.advance(ms(300));

      clock.advance(CLEAN_UP_TIME.minusNanos(1));
      compute();
      assertThat(endless.interrupts()).isZero();
      clock.advance(Duration.ofNanos(1));

      assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
      assertThat(task.scope().report().cleanUpCut()).isTrue();
      assertThat(task.scope().report()).asString().contains("its clean-up was cut");
    }
  }

  @Test
  void aSectionInCleanUpIsCancelledOnceTheTimeIsSpent(ManualClock clock) {
    Action<Exception> query =
        () -> Curfew.current().cancellable(stuck::open, () -> {}, () -> stuck.pass("rows"));
    Task<Void> task = STOCK.forkRun(() -> inFinally(false, query));
    stuck.awaitArrivals(1);
    clock.advance(ms(300));
    assertThat(stuck.waiting()).isOne();

    clock.advance(CLEAN_UP_TIME);

    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
    assertThat(task.scope().report().confirmed()).isTrue();
  }

  @Test
  void onlyTimeInCleanUpCountsTowardsTheBound(ManualClock clock) {
    Action<Exception> ask =
        () -> events.add("refused " + (AdapterScope.current().refusal() != null));

    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  clock.advance(ms(300));
                  inCatch(ask);
                  ask.run();
                  clock.advance(ms(60_000));
                  inCatch(ask);
                }));

    assertThat(events).containsExactly("refused false", "refused true", "refused false");
  }

  @Test
  void cleanUpAroundTheScopeDoesNotSpareItsWork(ManualClock clock) throws Exception {
    Action<Exception> waits =
        () -> {
          clock.advance(ms(300));
          events.add("interrupted " + waitIsInterrupted());
        };

    inCatch(() -> timeoutOf(() -> STOCK.run(waits)));
    inCatch(
        () -> {
          try (Registration ignored = STOCK.callAsync(CompletableFuture::new).scope().enter()) {
            waits.run();
          }
        });

    assertThat(events).containsExactly("interrupted true", "interrupted true");
  }

  @Test
  void aCheckpointInTheCatchItselfStillThrows(ManualClock clock) {
    timeoutOf(
        () ->
            STOCK.run(
                () -> {
                  clock.advance(ms(300));
                  try {
                    slow.pass();
                  } catch (InterruptedException swallowed) {
                    Curfew.current().checkpoint();
                  }
                  events.add("went on");
                }));

    assertThat(events).isEmpty();
  }

  @Test
  void aBackOffInACatchIsInterrupted(ManualClock clock) {
    Task<Void> task =
        STOCK.forkRun(
            () -> {
              while (true) {
                try {
                  events.add(raise(broken));
                } catch (IOException e) {
                  unlock.open();
                  unlock.pass();
                  Thread.sleep(60_000);
                }
              }
            });
    unlock.awaitDepartures(1);

    clock.advance(ms(300));

    assertThatEnd(task).lateErrors().singleElement().isInstanceOf(InterruptedException.class);
  }

  @Test
  void waitingForTheStoppedWorkIsNotCleanUp(ManualClock clock) {
    ExecutorService pool = pool(1, ThreadKind.PLATFORM);
    pool.execute(stuck::block);
    pool.shutdown();

    Task<Void> task =
        STOCK.forkRun(
            () ->
                inFinally(
                    false,
                    () -> {
                      clock.advance(ms(300));
                      pool.awaitTermination(1, TimeUnit.HOURS);
                    }));

    assertThatEnd(task).lateErrors().singleElement().isInstanceOf(InterruptedException.class);
  }

  @Test
  void theHeaderOfATryWithResourcesIsOrdinaryWork(ManualClock clock) {
    Callable<AutoCloseable> connect = () -> slow.pass(() -> {});
    Task<Void> task =
        STOCK.forkRun(
            () -> {
              try (AutoCloseable ignored = connect.call()) {
                events.add("connected");
              }
            });
    slow.awaitArrivals(1);

    clock.advance(ms(300));

    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
  }

  @Test
  void aClassInitialiserIsNeverCut(ManualClock clock) {
    Task<String> task = STOCK.fork(() -> Lazy.CONFIG);
    LOADING.awaitArrivals(1);

    clock.advance(ms(300));
    clock.advance(ms(60_000));
    compute();
    LOADING.open();

    assertThatEnd(task).lateErrors().isEmpty();
    assertThat(Lazy.CONFIG).isEqualTo("interrupts: 0");
  }

  @Test
  void aLibraryThatNamesNoCodeIsRefused() {
    assertThatThrownBy(() -> CurfewRuntime.builder().spareLibrary("com/acme/*"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("com.acme.index.");
  }

  private static final Gate LOADING = Gate.cooperative();

  private static final class Lazy {
    static final String CONFIG = load();

    private static String load() {
      LOADING.block();
      return "interrupts: " + LOADING.interrupts();
    }
  }

  private static final class Index {
    static void write(Action<Exception> action) throws Exception {
      action.run();
    }
  }

  private record Resource(Action<Exception> action) implements AutoCloseable {
    @Override
    public void close() throws Exception {
      action.run();
    }
  }

  private static Object perform(Action<Exception> action) throws Exception {
    action.run();
    return null;
  }

  private static void inCatch(Action<Exception> action) throws Exception {
    try {
      failIf(true);
    } catch (IOException e) {
      action.run();
    }
  }

  private static void inFinally(boolean fails, Action<Exception> action) throws Exception {
    try {
      failIf(fails);
    } finally {
      action.run();
    }
  }

  private static void closing(AutoCloseable resource) throws Exception {
    try (resource) {
      failIf(false);
    }
  }

  private static void failIf(boolean fails) throws IOException {
    if (fails) {
      throw new IOException();
    }
  }
}
