package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.Work;
import dev.curfew.spi.Operation;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Work with no thread, in the adapters' interface. */
class OperationTest extends CoreFixture {
  @Test
  void theApplicationHearsSignalsThenTheStopThenNothing(ManualClock clock) {
    Operation call = Operation.open(STOCK);
    call.onStop(
        stop -> events.add("cancel"), stop -> events.add("told " + Curfew.current().name()));
    Caller<Boolean> signal =
        ThreadKind.PLATFORM.start(
            () ->
                call.signal(
                    () -> {
                      stuck.block();
                      events.add("signal");
                    }));
    stuck.awaitArrivals(1);

    clock.advance(ms(300));
    assertThat(call.signal(() -> events.add("late signal"))).isFalse();
    assertThat(call.succeed()).isFalse();
    stuck.open();

    assertThatAnswer(signal).isSuccess(true);
    assertThatEnd(call.scope()).hasOutcome(Verdict.TIMED_OUT);
    assertThat(events).containsExactly("cancel", "signal", "told stock");
    assertThat(stuck.interrupts()).isZero();
  }

  @Test
  void theFirstOfSucceedAndFailIsTheOutcomeAndNoStopIsHeardAfterIt(ManualClock clock) {
    Operation call = Operation.open(STOCK);
    call.onStop(stop -> events.add("cancel"));

    assertThat(call.fail(broken)).isTrue();
    assertThat(call.succeed()).isFalse();
    clock.advance(ms(300));

    assertThatEnd(call.scope()).hasOutcome(Verdict.FAILED);
    assertThat(events).isEmpty();
  }

  @Test
  void theBudgetCountsFromTheArrivalAndARequestThatIsTooLateNeverStarts(ManualClock clock) {
    clock.advance(ms(1000));
    Operation inTime = Operation.open(STOCK, ms(100));
    Operation late = Operation.open(STOCK, ms(300));

    assertThat(inTime.scope().remaining()).contains(ms(200));
    assertThat(late.started()).isFalse();
    assertThat(late.stop()).isInstanceOf(DeadlineExceededException.class);
    assertThat(List.of(inTime.succeed(), late.succeed())).containsExactly(true, false);
  }

  @Test
  void aRefusedOperationLeavesNothingOpen() {
    Curfew limited = STOCK.withBulkhead(Bulkhead.of("one", 1, 0));
    Operation first = Operation.open(limited);

    assertThatThrownBy(() -> Operation.open(limited))
        .isInstanceOf(RejectedExecutionException.class);
    first.succeed();

    assertThat(Operation.open(limited).succeed()).isTrue();
  }

  @Test
  void aLimitStopsItAsATimeout(ManualClock clock) {
    Operation call = Operation.open(PAGE);
    call.onStop(stop -> events.add(stop.getClass().getSimpleName()));
    call.limit(ms(10));

    clock.advance(ms(10));

    assertThat(events).containsExactly("DeadlineExceededException");
  }

  @Test
  void anOperationOfCleanUpIsStoppedOnlyWhenThatIsOver(ManualClock clock) {
    List<Supplier<Operation>> kinds =
        List.of(() -> Operation.open(PART), () -> Operation.join(Curfew.current()));
    for (Supplier<Operation> kind : kinds) {
      events.clear();
      Work<Object, RuntimeException> cleanUp =
          () -> {
            Operation call = kind.get();
            call.onStop(stop -> events.add("cancel"));
            clock.advance(ms(300));
            compute();
            return events.add("spared " + (call.stop() == null));
          };

      timeoutOf(() -> STOCK.call(() -> Curfew.current().shielded(cleanUp)));

      eventually(() -> events.size() == 2);
      assertThat(events).containsExactly("spared true", "cancel");
    }
  }

  @Test
  void aBodyThatIsBeingClosedUnreadIsCancelledAndNotDrained(ManualClock clock) {
    List<Supplier<Operation>> kinds =
        List.of(() -> Operation.open(PART), () -> Operation.join(Curfew.current()));
    for (Supplier<Operation> kind : kinds) {
      Gate draining = Gate.stubborn();
      Task<Void> task =
          STOCK.forkRun(
              () -> {
                Operation reading = kind.get();
                reading.onStop(stop -> draining.open());
                reading
                    .guard(
                        new ByteArrayInputStream(new byte[0]) {
                          @Override
                          public void close() {
                            draining.block();
                          }
                        })
                    .close();
              });
      draining.awaitArrivals(1);

      clock.advance(ms(300));

      assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
    }
  }

  @Test
  void aGuardedBodyThatIsCutDoesNotLookAsIfItHadEnded(ManualClock clock) {
    InputStream body =
        new InputStream() {
          @Override
          public int read() {
            stuck.block();
            return -1;
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            return read();
          }
        };
    Operation reading = STOCK.call(() -> Operation.join(Curfew.current()));
    reading.onStop(stop -> stuck.open());
    Caller<Throwable> reader =
        ThreadKind.PLATFORM.start(() -> catchThrowable(reading.guard(body)::read));
    stuck.awaitArrivals(1);

    clock.advance(ms(300));

    assertThat(reader.join())
        .isInstanceOf(InterruptedIOException.class)
        .hasCauseInstanceOf(DeadlineExceededException.class);
  }
}
