package dev.curfew.grpc;

import static dev.curfew.grpc.CurfewGrpc.serverInterceptor;
import static dev.curfew.grpc.Loopback.reply;
import static java.time.Duration.ofHours;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Status.Code;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A handler's own call to another service, which gRPC would tie to the handler's context. */
@ExtendWith(CurfewExtension.class)
class HandlersCallTest {
  private static final Curfew AUDIT = Curfew.of("audit", ofHours(1)).detached();

  private final Gate paying = Gate.cooperative();
  private final CompletableFuture<Replies> payment = new CompletableFuture<>();
  private final CompletableFuture<Void> contextCancelled = new CompletableFuture<>();
  private volatile StreamObserver<String> shopsAnswer;
  private Loopback bank;
  private Loopback shop;

  @BeforeEach
  void openTheBank() throws Exception {
    bank =
        Loopback.unary(
            (request, replies) -> {
              var left = Curfew.current().remaining();
              reply(
                  replies, paying.pass(left.map(t -> Math.round(t.toSeconds() / 60.0)).orElse(0L)));
            },
            serverInterceptor());
  }

  @AfterEach
  void close() throws InterruptedException {
    shop.close();
    bank.close();
  }

  /** Returns once the bank has the handler's call. The shop's caller allows ten minutes. */
  private ClientCall<String, String> order(boolean answered, Supplier<Replies> pay)
      throws Exception {
    shop =
        Loopback.unary(
            (request, replies) -> {
              shopsAnswer = replies;
              payment.complete(pay.get());
              Context.current().addListener(c -> contextCancelled.complete(null), Runnable::run);
              if (answered) {
                paying.awaitArrivals(1);
                reply(replies, "ordered");
              }
            },
            serverInterceptor());
    var call =
        shop.channel.newCall(shop.method, CallOptions.DEFAULT.withDeadlineAfter(10, MINUTES));
    Loopback.send(call, "");
    paying.awaitArrivals(1);
    payment.get(20, SECONDS);
    return call;
  }

  private void assertPaidWithMinutesLeft(String minutes) throws Exception {
    contextCancelled.get(20, SECONDS);
    paying.open();
    assertThat(payment.join().code()).isEqualTo(Code.OK);
    assertThat(payment.join().next()).isEqualTo(minutes);
  }

  @Test
  void itStopsWhenTheCallerGivesUp() throws Exception {
    order(false, () -> bank.send("")).cancel("gave up", null);
    assertThat(payment.join().code()).isEqualTo(Code.CANCELLED);
    paying.awaitInterrupts(1);
  }

  @Test
  void itStopsWhenTheHandlerHasAnswered() throws Exception {
    order(true, () -> bank.send(""));
    assertThat(payment.join().code()).isEqualTo(Code.CANCELLED);
  }

  private Replies commitAndPay() {
    Curfew.current().pointOfNoReturn();
    return bank.send("");
  }

  @Test
  void pastThePointOfNoReturnItOutlivesTheCaller() throws Exception {
    order(false, this::commitAndPay).cancel("gave up", null);
    assertPaidWithMinutesLeft("0");
  }

  @Test
  void havingOutlivedTheCallerItStillStopsWhenTheHandlerAnswers() throws Exception {
    order(false, this::commitAndPay).cancel("gave up", null);
    contextCancelled.get(20, SECONDS);
    shopsAnswer.onCompleted();
    assertThat(payment.join().code()).isEqualTo(Code.CANCELLED);
  }

  @Test
  void detachedItOutlivesTheHandlerOnItsOwnBudget() throws Exception {
    order(true, () -> AUDIT.call(() -> bank.send("")));
    assertPaidWithMinutesLeft("60");
  }

  @Test
  void aContextOfTheHandlersOwnStillLimitsIt() throws Exception {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    try {
      order(false, () -> sendIn(Context.current().withDeadlineAfter(5, MINUTES, timer)));
      paying.open();
      assertThat(payment.join().next()).isEqualTo("5");
    } finally {
      shop.server.shutdownNow();
      timer.shutdownNow();
    }
  }

  @Test
  void aContextOfTheHandlersOwnStillCancelsIt() throws Exception {
    CompletableFuture<Context.CancellableContext> own = new CompletableFuture<>();
    var call =
        order(
            false,
            () -> {
              own.complete(Context.current().withCancellation());
              return sendIn(own.join());
            });
    own.join().close();
    assertThat(payment.join().code()).isEqualTo(Code.CANCELLED);
    call.cancel("over", null);
  }

  @Test
  void aForkOfTheContextStillCancelsItOnceTheHandlerHasAnswered() throws Exception {
    CompletableFuture<Context.CancellableContext> own = new CompletableFuture<>();
    order(
        true,
        () -> {
          own.complete(Context.current().fork().withCancellation());
          return AUDIT.call(() -> sendIn(own.join()));
        });
    contextCancelled.get(20, SECONDS);
    own.join().close();
    assertThat(payment.join().code()).isEqualTo(Code.CANCELLED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCallFromItsCallbackFaresAsItDoes(boolean detached) throws Exception {
    CompletableFuture<Replies> second = new CompletableFuture<>();
    Replies first =
        new Replies() {
          @Override
          public void onError(Throwable error) {
            second.complete(bank.send(""));
          }
        };
    var unknown = bank.method.toBuilder().setFullMethodName("No/Such").build();
    Supplier<Replies> chain =
        () -> {
          ClientCalls.asyncUnaryCall(bank.channel.newCall(unknown, CallOptions.DEFAULT), "", first);
          return second.join();
        };
    order(true, detached ? () -> AUDIT.call(chain::get) : chain);
    if (detached) {
      assertPaidWithMinutesLeft("60");
    } else {
      assertThat(payment.join().code()).isEqualTo(Code.CANCELLED);
    }
  }

  private Replies sendIn(Context context) {
    Context previous = context.attach();
    try {
      return bank.send("");
    } finally {
      context.detach(previous);
    }
  }
}
