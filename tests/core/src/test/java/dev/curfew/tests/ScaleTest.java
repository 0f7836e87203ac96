package dev.curfew.tests;

import static dev.curfew.Verdict.REJECTED;
import static dev.curfew.Verdict.SUCCESS;
import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Outcome;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.Tasks;
import dev.curfew.Verdict;
import dev.curfew.Work;
import dev.curfew.test.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Sizes at which recursion would overflow the stack, and quadratic cost would outlast the test's
 * patience.
 */
class ScaleTest extends CoreFixture {
  private static final int MANY = 100_000;
  private static final List<Integer> ITEMS = IntStream.range(0, MANY).boxed().toList();

  @Test
  void allAndSettleJoinAHundredThousandInputs() {
    List<CompletableFuture<Integer>> inputs = futures();
    Task<List<Integer>> all = Tasks.all(inputs);
    Task<List<Outcome<Integer>>> settle = Tasks.settle(inputs);
    for (int i = MANY - 1; i >= 0; i--) {
      inputs.get(i).complete(i);
    }
    assertThatAnswer(all).isSuccess(ITEMS);
    assertThat(settle.await().stream().map(Outcome::orThrow).toList()).isEqualTo(ITEMS);
  }

  @Test
  void anyKeepsAHundredThousandFailures() {
    List<CompletableFuture<Integer>> inputs = futures();
    Task<Integer> any = Tasks.any(inputs);
    inputs.forEach(input -> input.completeExceptionally(new Stackless()));
    assertThat(any.awaitOutcome().failure().orElseThrow().getSuppressed().length)
        .isEqualTo(MANY - 1);
  }

  @Test
  void aBatchOfAHundredThousandGoesThroughItsQueue() {
    List<Task<Integer>> tasks = PART.forkEach(ITEMS, 8, item -> item);
    assertThatAnswer(Tasks.all(tasks)).isSuccess(ITEMS);
  }

  @Test
  void oneFailureStopsAHundredThousandQueuedTasks() {
    List<CompletableFuture<Integer>> inputs =
        new ArrayList<>(PART.<Integer, Integer>forkEach(ITEMS, 8, slow::pass));
    CompletableFuture<Integer> failing = new CompletableFuture<>();
    inputs.add(failing);
    Task<List<Integer>> all = Tasks.all(inputs);
    ThreadKind.PLATFORM.start(
        () -> failing.completeExceptionally(broken)); // a short stack to record
    assertThatAnswer(all).isFailedWith(broken);
    assertThatEnd(all).isClean();
    eventually(() -> inputs.stream().filter(CompletableFuture::isCancelled).count() == MANY);
  }

  @Test
  void aTreeAHundredThousandDeepIsStoppedAndEnded(ManualClock clock) {
    AtomicInteger closed = new AtomicInteger();
    List<Registration> holds = new ArrayList<>();
    Work<CurfewScope, RuntimeException> level =
        () -> {
          Curfew.current().own(closed::incrementAndGet);
          holds.add(Curfew.current().hold());
          return Curfew.current();
        };
    CurfewScope root = PAGE.call(level);
    CurfewScope leaf = root;
    for (int i = 0; i < MANY; i++) {
      leaf = inside(leaf, () -> PART.call(level));
    }
    clock.advance(ms(1000));
    assertThat(timeoutOf(leaf::checkpoint).scopeName()).isEqualTo("page");
    holds.forEach(Registration::close);
    assertThatEnd(root).isClean();
    assertThat(closed).hasValue(MANY + 1);
  }

  @Test
  void aChainOfAHundredThousandStagesIsCancelledFromItsEnd() {
    Task<Integer> head = PART.callAsync(CompletableFuture::new);
    Task<Integer> chain = head;
    for (int i = 0; i < MANY; i++) {
      chain =
          i % 2 == 0
              ? chain.thenApply(n -> n + 1)
              : chain.thenCompose(CompletableFuture::completedFuture);
    }
    Task<Integer> last = chain.exceptionally(error -> -1);
    last.cancel(true);

    assertThat(head).isCancelled();
    assertThat(chain).isCompletedExceptionally();
  }

  @Test
  void tenThousandQueuedRefusalsAreHandedOnWithoutRecursion() {
    CompletableFuture<Object> holder = new CompletableFuture<>();
    Curfew limited = PART.withBulkhead(Bulkhead.of("one", 1, 10_000));
    limited.callAsync(() -> holder);
    RuntimeException refusal = new RejectedExecutionException();
    Task<List<Outcome<Integer>>> settle =
        Tasks.settle(
            limited
                .withExecutor(
                    job -> {
                      throw refusal;
                    })
                .<Integer, Integer>forkEach(ITEMS.subList(0, 10_000), item -> item));
    holder.complete(null);
    assertThat(settle.await().stream().map(Verdict::of).distinct()).containsExactly(REJECTED);
  }

  @Test
  void combinatorsNestedTenThousandDeepAreAnswered() {
    CompletableFuture<Object> first = new CompletableFuture<>();
    CompletableFuture<?> folded = first;
    for (int i = 0; i < 10_000; i++) {
      folded = Tasks.allOf(folded, CompletableFuture.completedFuture(i));
    }
    first.complete("go");
    assertThatAnswer(folded).is(SUCCESS);
  }

  @Test
  void anAsynchronousLoopOfTenThousandCallsIsAnswered() {
    assertThatAnswer(poll(10_000)).isSuccess("ready");
  }

  @Test
  void combinatorsNestedTenThousandDeepAreCancelledFromTheOutermost() {
    CompletableFuture<Object> first = new CompletableFuture<>();
    Task<?> folded = Tasks.allOf(first);
    for (int i = 0; i < 10_000; i++) {
      Task<?> inner = folded;
      folded = i % 2 == 0 ? Tasks.allOf(inner) : PART.callAsync(() -> inner);
    }
    folded.cancel(true);
    assertThatEnd(folded).isUnconfirmed();
    assertThat(first).isNotDone();
  }

  @Test
  void runawayRecursionThroughACurfewLeavesTheRuntimeWorking(ManualClock clock) {
    for (int padding = 0; padding < 40; padding++) {
      int frames = padding; // moves the overflow to another place in the core
      Caller<Boolean> caller =
          new Caller<>(
              body -> new Thread(null, body, "recursing", 256 * 1024),
              () -> {
                assertThatThrownBy(() -> recurse(frames)).isInstanceOf(StackOverflowError.class);
                return Curfew.current().isOutside();
              });
      assertThatAnswer(caller).isSuccess(true);
    }
    Task<Object> task = STOCK.callAsync(CompletableFuture::new);
    clock.advance(ms(300));
    assertThatAnswer(task).isTimedOutBy("stock");
  }

  private static int recurse(int padding) {
    return padding > 0 ? recurse(padding - 1) : PAGE.call(() -> recurse(0));
  }

  private static Task<String> poll(int left) {
    return PART.callAsync(
        () ->
            PART.fork(() -> left == 0)
                .thenComposeAsync(
                    ready -> ready ? CompletableFuture.completedFuture("ready") : poll(left - 1),
                    ForkJoinPool.commonPool()));
  }

  private static List<CompletableFuture<Integer>> futures() {
    return Stream.generate(CompletableFuture<Integer>::new).limit(MANY).toList();
  }

  private static final class Stackless extends Exception {
    Stackless() {
      super(null, null, true, false);
    }
  }
}
