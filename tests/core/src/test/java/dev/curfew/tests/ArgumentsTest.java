package dev.curfew.tests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.CurfewScope;
import dev.curfew.Hedge;
import dev.curfew.Retry;
import dev.curfew.Tasks;
import dev.curfew.spi.AdapterScope;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;

/** Bad input is refused at once, by name, and leaves nothing open. */
class ArgumentsTest extends CoreFixture {
  @Test
  void aNullSettingIsRefusedByName() {
    isNull("name", () -> Curfew.of(null, ms(1)));
    isNull("name", () -> Bulkhead.of(null, 1, 1));
    isNull("budget", () -> Curfew.of("stock", null));
    isNull("reserve", () -> PART.withReserve(null));
    isNull("executor", () -> PART.withExecutor(null));
    isNull("bulkhead", () -> PART.withBulkhead(null));
    isNull("discard", () -> PART.withDiscard(null));
    isNull("key", () -> PART.withTag(null, "value"));
    isNull("runtime", () -> PART.withRuntime(null));
    isNull("clock", () -> CurfewRuntime.builder().clock(null));
    isNull("listener", () -> CurfewRuntime.builder().listener(null));
    isNull("carrier", () -> CurfewRuntime.builder().contextCarrier(null));
    isNull("delay", () -> Hedge.after(null));
    isNull("retryable", () -> Retry.of(1).when(null));
  }

  @Test
  void nullWorkIsRefusedByName() {
    isNull("work", () -> PART.call(null));
    isNull("action", () -> PART.run(null));
    isNull("work", () -> PART.attempt(null));
    isNull("work", () -> PART.fork(null));
    isNull("action", () -> PART.forkRun(null));
    isNull("items", () -> PART.forkEach(null, item -> item));
    isNull("work", () -> PART.forkEach(List.of(1), 1, null));
    isNull("start", () -> PART.callAsync(null));
    isNull("tasks", () -> Tasks.all(null));
    isNull("tasks", () -> Tasks.any(null));
    isNull("one of the tasks", () -> Tasks.settle(Arrays.asList(new CompletableFuture<>(), null)));
    isNull("function", () -> INLINE.fork(() -> 1).thenApply(null));
    isNull("work", () -> Retry.of(1).call(null));
    isNull("work", () -> Hedge.after(ms(1)).fork(PART, null));
  }

  @Test
  void aScopeRefusesNullsAlikeInsideAndOutsideACurfew() {
    for (CurfewScope scope : List.of(Curfew.current(), PART.call(Curfew::current))) {
      isNull("reason", () -> scope.cancel(null));
      isNull("key", () -> scope.tag(null, "value"));
      isNull("value", () -> scope.tag("key", null));
      isNull("action", () -> scope.onStop(null));
      isNull("resource", () -> scope.own(null));
      isNull("executor", () -> scope.wrap((Executor) null));
      isNull("cancel", () -> scope.cancellable(null, () -> {}, () -> 1));
      isNull("abort", () -> scope.cancellable(() -> {}, null, () -> 1));
      isNull("work", () -> scope.shielded(null));
      isNull("why", () -> AdapterScope.of(scope).unconfirmed(null));
    }
  }

  @Test
  void aValueOutOfRangeIsRefusedWithWhatToChange() {
    isIllegal("name is blank; name it", () -> Curfew.inherit(" \t"));
    isIllegal("reserve is PT-0.001S; pass zero or more", () -> PART.withReserve(ms(-1)));
    isIllegal("gracePeriod is", () -> CurfewRuntime.builder().gracePeriod(ms(-1)));
    isIllegal(
        "maxConcurrent is 0; pass 1 or more", () -> PART.forkEach(List.of(1), 0, item -> item));
    isIllegal("maxRunning is 0", () -> Bulkhead.of("stock", 0, 1));
    isIllegal("maxQueued is -1", () -> Bulkhead.of("stock", 1, -1));
    isIllegal("needed is 0", () -> Tasks.quorum(0, List.of(new CompletableFuture<>())));
    isIllegal("pass at least 2", () -> Tasks.quorum(2, List.of(new CompletableFuture<>())));
    isIllegal("maxAttempts is 0", () -> Retry.of(0));
    isIllegal("first is longer than longest", () -> Retry.of(2).withBackoff(ms(2), ms(1)));
    isIllegal("jitter is NaN", () -> Retry.of(2).withJitter(Double.NaN));
    isIllegal("extraLoad is 1.5", () -> Hedge.after(ms(1)).withExtraLoad(1.5));
  }

  @Test
  void aDetachedCurfewNeedsABudget() {
    assertThatThrownBy(PART::detached)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("part", "give it a budget");
  }

  private static void isNull(String name, ThrowableAssert.ThrowingCallable code) {
    assertThatThrownBy(code)
        .isInstanceOf(NullPointerException.class)
        .hasMessageStartingWith(name + " is null");
  }

  private static void isIllegal(String message, ThrowableAssert.ThrowingCallable code) {
    assertThatThrownBy(code)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }
}
