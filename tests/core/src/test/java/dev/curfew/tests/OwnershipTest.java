package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Action;
import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Straggler;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.Verdict;
import dev.curfew.test.ManualClock;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A stop reaches only what its scope owns, and stages behave as the JDK's do. */
class OwnershipTest extends CoreFixture {
  private final List<Runnable> queue = new ArrayList<>();

  @Test
  void aStageStopsItsSourceOnlyOnceNobodyElseWantsIt() {
    Task<String> user = PART.fork(() -> slow.pass("user"));
    Task<String> ads = user.thenApply(name -> "ads");
    Task<String> orders = user.thenApply(name -> "orders").exceptionally(error -> "none");

    ads.complete("no ads");
    assertThat(user.scope().isStopped()).isFalse();
    orders.cancel(true);

    assertThatAnswer(user).is(Verdict.CANCELLED);
  }

  @Test
  void aWaiterACopyAndAForeignDependentEachWantTheSource() {
    List<Consumer<Task<String>>> others =
        List.of(
            task -> ThreadKind.PLATFORM.start(task::join).parkedIn("join"),
            task -> ThreadKind.PLATFORM.start(task::await).parkedIn("await"),
            Task::copy,
            Task::shared,
            task -> CompletableFuture.allOf(task),
            task -> Tasks.all(List.of(task)));
    for (Consumer<Task<String>> other : others) {
      Task<String> source = PART.fork(() -> slow.pass("value"));
      other.accept(source);

      source.thenApply(value -> value).cancel(true);

      assertThat(source.scope().isStopped()).isFalse();
    }
    slow.open();
  }

  @Test
  void anEitherThatHasItsAnswerNeitherStopsNorKeepsItsLoser() {
    for (Task<String> first :
        List.of(INLINE.fork(() -> "first"), INLINE.<String>fork(() -> raise(broken)))) {
      Task<String> loser = PART.fork(() -> slow.pass("second"));
      loser.thenApply(value -> value).applyToEither(first, value -> value);
      assertThat(loser.scope().isStopped()).isFalse();

      loser.thenApply(value -> value).cancel(true);

      assertThatAnswer(loser).is(Verdict.CANCELLED);
    }
  }

  @Test
  void aStageThatWasGivenUpCanBeWantedAgain() {
    Task<String> source = PART.fork(() -> slow.pass("value"));
    Task<String> keeper = source.thenApply(value -> value);
    Task<String> middle = source.thenApply(value -> value);
    middle.thenApply(value -> value).cancel(true);

    Task<String> again = middle.thenApply(value -> value + "!");
    keeper.cancel(true);
    slow.open();

    assertThatAnswer(again).isSuccess("value!");
  }

  @Test
  void detachedAndSharedTasksSurviveEveryWayThatTheirUsersStop(ManualClock clock) {
    Task<String> detached = PAGE.withBudget(ms(60_000)).detached().fork(() -> slow.pass("value"));
    Task<String> shared = PART.fork(() -> slow.pass("value")).shared();
    for (Task<String> cached : List.of(detached, shared)) {
      cached.thenApply(value -> value).cancel(true);
      INLINE.fork(() -> 1).thenCompose(one -> cached).cancel(true);
      Tasks.all(List.of(cached)).cancel(true);
      Task<String> user = STOCK.callAsync(() -> cached);
      clock.advance(ms(300));
      assertThatEnd(user).hasOutcome(Verdict.TIMED_OUT);
    }
    assertThat(shared.cancel(true)).isFalse();
    assertThat(shared.complete("forged")).isFalse();
    Task<String> hasty = shared.orTimeout(1, TimeUnit.MILLISECONDS);
    clock.advance(ms(1));
    assertThatAnswer(hasty).is(Verdict.TIMED_OUT);

    slow.open();

    assertThatAnswer(detached).isSuccess("value");
    assertThatAnswer(shared).isSuccess("value");
  }

  @Test
  void aCombinatorLeavesAnotherScopesTaskToThoseWhoWantIt() {
    Task<String> wanted = PART.call(() -> PART.fork(() -> slow.pass("value")));
    Task<String> unwanted = PART.call(() -> PART.fork(() -> slow.pass("value")));
    Task<String> reader = wanted.thenApply(value -> value);

    PAGE.call(() -> Tasks.any(List.of(wanted, unwanted, INLINE.fork(() -> "first"))).await());

    assertThatAnswer(unwanted).is(Verdict.CANCELLED);
    slow.open();
    assertThatAnswer(reader).isSuccess("value");
  }

  @Test
  void combinatorsLeaveNoMoreThanOneDependentOnAFutureThatLivesLong() {
    CompletableFuture<String> shutdown = new CompletableFuture<>();

    for (int i = 0; i < 100; i++) {
      Tasks.race(List.of(shutdown, INLINE.fork(() -> "work"))).await();
    }

    assertThat(shutdown).isNotDone();
    assertThat(shutdown.getNumberOfDependents()).isLessThan(2);
  }

  @Test
  void aChildThatJoinsItsAncestorsTaskDoesNotKeepThatFromEnding() {
    Bulkhead one = Bulkhead.of("one", 1, 0);
    CompletableFuture<Task<String>> cache = new CompletableFuture<>();
    Task<String> task =
        PAGE.withBulkhead(one)
            .fork(
                () -> {
                  PART.forkRun(() -> events.addAll(Tasks.all(List.of(cache.get())).await()));
                  PART.forkRun(() -> events.add(PART.callAsync(cache::get).await()));
                  return "value";
                });
    cache.complete(task);

    assertThatEnd(task).isClean();
    assertThat(events).containsExactly("value", "value");
    assertThat(one.running()).isZero();
  }

  @Test
  void aCombinatorsEndCoversAComposedForkThatHadTimedOutAlready(ManualClock clock) {
    Task<String> composed =
        INLINE
            .fork(() -> "token")
            .thenCompose(token -> STOCK.fork(() -> stuck.pass("late")))
            .exceptionally(error -> "fallback");
    stuck.awaitArrivals(1);
    clock.advance(ms(300));

    Task<List<String>> all = Tasks.all(List.of(composed));

    assertThatAnswer(all).isSuccess(List.of("fallback"));
    assertThat(hasEnded(all.scope())).isFalse();
    stuck.open();
    assertThatEnd(all).isClean();
  }

  @Test
  void aQueuedFunctionIsSkippedOnceItsStageIsCompleteUnlessItSeesFailures() {
    Task<String> order = INLINE.fork(() -> "order");

    order.thenAcceptAsync(events::add, queue::add).cancel(true);
    order.thenComposeAsync(id -> INLINE.fork(() -> events.add(id)), queue::add).cancel(true);
    order.thenCombineAsync(order, (a, b) -> events.add(a), queue::add).cancel(true);
    order.whenCompleteAsync((id, error) -> events.add("cleaned up"), queue::add).cancel(true);
    queue.forEach(Runnable::run);

    assertThat(events).containsExactly("cleaned up");
  }

  @Test
  void completeReturnsAfterItsCallbacks() {
    for (int round = 0; round < 200; round++) {
      Task<String> stage = PART.<String>callAsync(CompletableFuture::new).thenApply(value -> value);
      AtomicInteger ran = new AtomicInteger();
      for (int i = 0; i < 150; i++) {
        stage.thenRun(ran::incrementAndGet);
      }

      stage.complete("value");

      assertThat(ran).hasValue(150);
    }
  }

  @Test
  void aStagesFunctionIsStoppedHoldsThePermitAndCanStraggle(
      ManualClock clock, CurfewRuntime runtime) {
    Bulkhead one = Bulkhead.of("one", 1, 0);
    STOCK
        .withBulkhead(one)
        .call(() -> PART.withExecutor(queue::add).fork(() -> 1).thenRun(stuck::block));
    ThreadKind.PLATFORM.newThread(queue.get(0)).start();
    stuck.awaitArrivals(1);

    clock.advance(ms(300));
    stuck.awaitInterrupts(1);
    clock.advance(GRACE);

    assertThat(runtime.stragglers()).extracting(Straggler::name).containsExactly("stock");
    assertThat(one.running()).isOne();
    stuck.open();
    eventually(() -> one.running() == 0);
  }

  @Test
  void aQueuedFunctionKeepsItsScopeOpenUntilItRunsOrIsSkipped() {
    Task<Integer> stage = PAGE.call(() -> INLINE.fork(() -> 1).thenApplyAsync(n -> n, queue::add));
    CurfewScope page = stage.scope().parent().orElseThrow();
    assertThat(hasEnded(page)).isFalse();

    stage.cancel(true);

    assertThat(hasEnded(page)).isTrue();
  }

  @Test
  void whenCompleteIsCleanUpAndSoRunsInAStoppedScope(ManualClock clock) {
    Task<Void> stage =
        STOCK.call(
            () ->
                PART.forkRun(slow::pass)
                    .whenComplete((value, error) -> PAGE.run(() -> events.add("released"))));

    clock.advance(ms(300));

    assertThatAnswer(stage).isTimedOutBy("stock");
    assertThat(events).containsExactly("released");
  }

  @Test
  void aLoopThroughHandlersEndsOnceTheScopesTimeForCleanUpIsSpent(ManualClock clock) {
    Runnable poll =
        new Runnable() {
          @Override
          public void run() {
            Task<Integer> round = PART.withExecutor(queue::add).fork(() -> 1);
            if (!round.isDone()) {
              round.whenComplete((value, error) -> run());
            }
          }
        };
    STOCK.run(poll::run);
    clock.advance(ms(300));

    for (int round = 0; round < 10 && !queue.isEmpty(); round++) {
      queue.remove(0).run();
      clock.advance(ms(500));
    }

    assertThat(queue).isEmpty();
  }

  @Test
  void aFailureHandlerHoldsItsScopesPermitToo() {
    Bulkhead one = Bulkhead.of("one", 1, 0);
    PAGE.withBulkhead(one)
        .call(
            () ->
                PART.withExecutor(queue::add)
                    .fork(() -> raise(broken))
                    .exceptionally(error -> events.add("held " + one.running())));

    queue.get(0).run();

    assertThat(events).containsExactly("held 1");
    assertThat(one.running()).isZero();
  }

  @Test
  void aSharedValueIsNotDiscardedThroughAHandlerThatPassesItOn() {
    Task<Lease> shared = INLINE.fork(Lease::new).shared();

    Task<Void> all =
        Tasks.allOf(shared.exceptionally(error -> null), CompletableFuture.failedFuture(broken));

    assertThatEnd(all).hasOutcome(Verdict.FAILED);
    assertThat(shared.await().closes()).isZero();
  }

  @Test
  void aLongChainOfDetachedCallsIsAnswered(ManualClock clock) {
    CompletableFuture<String> first = new CompletableFuture<>();
    CompletableFuture<String> last = first;
    for (int i = 0; i < 5000; i++) {
      CompletableFuture<String> previous = last;
      last = PAGE.detached().callAsync(() -> previous);
    }

    first.complete("value");

    assertThatAnswer(last).isSuccess("value");
  }

  @Test
  void aStageOfADetachedTaskIsDetachedToo(ManualClock clock) {
    Curfew load = Curfew.of("load", ms(10_000)).detached();
    Task<String> cached =
        STOCK.call(
            () ->
                load.fork(() -> slow.pass("key"))
                    .thenCompose(key -> PART.fork(() -> key + " " + remaining().toMillis())));

    clock.advance(ms(300));
    slow.open();

    assertThatAnswer(cached).isSuccess("key 10000");
  }

  @Test
  void aFailureStopsWrappedJobsAsItDoesForks() {
    Executor pool = pool(1, ThreadKind.PLATFORM);

    PAGE.attempt(
        () -> {
          Curfew.current().wrap(pool).execute(slow::block);
          Curfew.current().wrap(pool).execute(slow::block);
          slow.awaitArrivals(1);
          throw broken;
        });

    slow.awaitInterrupts(2);
  }

  @Test
  void aForkHasItsCallersContextClassLoaderAndThePoolGetsItsOwnBack() throws Exception {
    ExecutorService pool = pool(1, ThreadKind.PLATFORM);
    Callable<ClassLoader> which = () -> Thread.currentThread().getContextClassLoader();
    ClassLoader pools = pool.submit(which).get();
    ClassLoader application = new ClassLoader() {};

    Caller<List<ClassLoader>> seen =
        ThreadKind.PLATFORM.start(
            () -> {
              Thread.currentThread().setContextClassLoader(application);
              return List.of(PART.fork(which).await(), PART.withExecutor(pool).fork(which).await());
            });

    assertThat(seen.join()).containsExactly(application, application);
    assertThat(pool.submit(which).get()).isSameAs(pools);
  }

  @Test
  void backgroundWorkThatItsParentsDeadlineStopsIsLogged(ManualClock clock) {
    STOCK.run(() -> Curfew.of("audit", ms(10_000)).forkRun(slow::pass));

    clock.advance(ms(300));

    assertThat(log.messages()).singleElement().asString().contains("stock > audit", "detached()");
  }

  @Test
  void aPollerThatForksItsNextRoundKeepsNoneOfTheFinishedOnes() {
    Curfew round = PART.withExecutor(queue::add).withTag("job", "poller");
    List<WeakReference<CurfewScope>> rounds = new ArrayList<>();
    Action<RuntimeException> poll =
        new Action<>() {
          @Override
          public void run() {
            rounds.add(new WeakReference<>(Curfew.current()));
            round.forkRun(this);
          }
        };
    Task<Void> first = round.forkRun(poll);

    for (int i = 0; i < 1000; i++) {
      queue.remove(0).run();
    }

    eventually(
        () -> {
          System.gc();
          return rounds.stream().filter(kept -> kept.get() != null).count() < 100;
        });
    assertThat(hasEnded(first.scope())).isFalse();
    first.scope().cancel("no more rounds");
    assertThatEnd(first).hasOutcome(Verdict.SUCCESS);
  }

  @Test
  void aListenerThatUsesACurfewDoesNotDisturbTheCurrentScope() {
    Curfew audit = PART.withRuntime(CurfewRuntime.global());
    CurfewListener auditing =
        new CurfewListener() {
          @Override
          public CurfewListener opened(CurfewScope scope) {
            return audit.call(() -> this);
          }
        };
    try (CurfewRuntime runtime = CurfewRuntime.builder().listener(auditing).build()) {
      Curfew work = PART.withRuntime(runtime);
      for (int i = 0; i < 20_000; i++) {
        assertThat(work.call(() -> Curfew.current().runtime())).isSameAs(runtime);
      }
    }
  }
}
