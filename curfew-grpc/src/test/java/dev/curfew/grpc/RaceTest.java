package dev.curfew.grpc;

import static dev.curfew.test.CurfewAssertions.assertAllEnded;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Outcome;
import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import io.grpc.Status.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Closing the {@link Loopback} checks that no stream is left on either side. */
@ExtendWith(CurfewExtension.class)
class RaceTest {
  private final Random random = new Random(5);

  @Test
  void aThousandCancelsAtRandomMomentsLeaveNothingBehind(CurfewRuntime runtime) throws Exception {
    Gate gate = Gate.cooperative();
    Bulkhead bulkhead = Bulkhead.of("api", 1, 1000);
    Loopback.Handler handler =
        (request, out) -> Loopback.reply(out, request.equals("hang") ? gate.pass("") : request);
    var interceptor = CurfewGrpc.serverInterceptor(Curfew.inherit("api").withBulkhead(bulkhead));
    try (var peer = Loopback.unary(handler, interceptor)) {
      peer.connect();
      for (int i = 0; i < 1000; i++) {
        String request = random.nextBoolean() ? "hang" : "quick";
        Task<String> task = Curfew.of("stock", ofHours(1)).fork(() -> peer.ask(request));
        LockSupport.parkNanos(random.nextInt(1_500_000)); // the moment, not a wait for anything
        task.cancel(true);
        assertThat(task.awaitOutcome())
            .isInstanceOfAny(Outcome.Cancelled.class, Outcome.Success.class);
      }
      assertThat(peer.ask("still works")).isEqualTo("still works");
    }
    assertAllEnded(runtime);
    assertThat(gate.arrivals()).isPositive();
    assertThat(gate.waiting() + bulkhead.running() + bulkhead.queued()).isZero();
  }

  @Test
  void aStreamThatRacesItsDeadlineIsEitherWholeOrATimeout() throws Exception {
    Loopback.Handler hundredUnlessInterrupted =
        (request, out) -> {
          for (int i = 0; i < 100 && !Thread.currentThread().isInterrupted(); i++) {
            out.onNext("" + i);
          }
          out.onCompleted();
        };
    var interceptor =
        CurfewGrpc.serverInterceptor(m -> Curfew.of("api", ofNanos(random.nextInt(2_000_000))));
    try (var peer = Loopback.streaming(hundredUnlessInterrupted, interceptor)) {
      List<Code> codes = new ArrayList<>();
      for (int i = 0; i < 300; i++) {
        Replies replies = peer.send("");
        codes.add(replies.code());
        if (replies.code() == Code.OK) {
          assertThat(replies.messages).hasSize(100);
        }
      }
      assertThat(codes)
          .contains(Code.DEADLINE_EXCEEDED)
          .isSubsetOf(Code.OK, Code.DEADLINE_EXCEEDED);
    }
  }
}
