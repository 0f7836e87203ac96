package dev.curfew.test;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CurfewExtension.class)
class ManualClockTest {
  private static final Curfew STOCK = Curfew.of("stock", ofMillis(300));

  @Test
  void itMovesOnlyWhenToldAndNeverBack() {
    ManualClock clock = new ManualClock();
    assertThat(clock.nanoTime()).isZero();
    clock.advance(ofMillis(2));
    clock.advance(Duration.ofNanos(1));
    assertThatThrownBy(() -> clock.advance(ofMillis(-1)))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(clock.nanoTime()).isEqualTo(2_000_001);
    assertThat(clock.elapsed()).isEqualTo(Duration.ofNanos(2_000_001));
  }

  @Test
  void advanceReturnsOnceTasksAreAnsweredActionsHaveRunAndThreadsAreInterrupted(ManualClock clock) {
    for (int round = 0; round < 100; round++) {
      AtomicBoolean ran = new AtomicBoolean();
      AtomicBoolean interrupted = new AtomicBoolean();
      Executor watched =
          job ->
              new Thread(job) {
                @Override
                public void interrupt() {
                  interrupted.set(true);
                  super.interrupt();
                }
              }.start();
      Gate work = Gate.cooperative();
      Task<Void> task = STOCK.withExecutor(watched).forkRun(work::pass);
      task.scope().onStop(() -> ran.set(true));
      work.awaitArrivals(1);

      clock.advance(ofMillis(300));

      assertThat(List.of(task.isDone(), ran.get(), interrupted.get())).containsOnly(true);
    }
  }

  @Test
  void advanceDoesNotWaitForAnActionThatBlocks(ManualClock clock) {
    Gate gate = Gate.stubborn();
    STOCK.callAsync(CompletableFuture::new).scope().onStop(gate::block);
    clock.advance(ofMillis(300));
    assertThat(gate.waiting()).isOne();
    gate.open();
  }

  @Test
  void oneClockDrivesSeveralRuntimes(ManualClock clock) {
    try (CurfewRuntime second = CurfewRuntime.builder().clock(clock).build()) {
      List<Task<Object>> tasks =
          List.of(
              STOCK.callAsync(CompletableFuture::new),
              STOCK.withRuntime(second).callAsync(CompletableFuture::new));
      clock.advance(ofMillis(300));
      assertThat(tasks).allMatch(Task::isCompletedExceptionally);
    }
  }

  @Test
  void eachSleepEndsWhenTheClockHasMovedThatFar(ManualClock clock) throws Exception {
    clock.sleep(Duration.ZERO);
    List<Task<Duration>> sleepers =
        STOCK.forkEach(
            List.of(100, 200),
            millis -> {
              clock.sleep(ofMillis(millis));
              return clock.elapsed();
            });
    clock.awaitSleepers(2);
    clock.advance(ofMillis(100));
    assertThat(sleepers.get(0).await()).isEqualTo(ofMillis(100));
    clock.advance(ofMillis(100));
    assertThat(sleepers.get(1).await()).isEqualTo(ofMillis(200));
  }

  @Test
  void aDeadlineInTheSameJumpComesBeforeTheEndOfASleep(ManualClock clock) {
    Task<Void> task = STOCK.forkRun(() -> clock.sleep(ofMillis(100)));
    clock.awaitSleepers(1);
    clock.advance(ofMillis(300));
    assertThatAnswer(task).isTimedOutBy("stock");
  }
}
