package dev.curfew.http;

import static dev.curfew.test.CurfewAssertions.assertThatAnswer;
import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What only the JDK's client has. The rest is in the contract that every client passes. */
@ExtendWith(CurfewExtension.class)
class CurfewHttpTest {
  private static final Duration BUDGET = ofMillis(800);
  private static final Curfew CALL = Curfew.of("call", BUDGET);

  private final StallingServer server = StallingServer.start();
  private final HttpClient bare = HttpClient.newHttpClient();
  private final HttpClient client = CurfewHttp.wrap(bare);

  @AfterEach
  void closeServer() {
    server.close();
  }

  @Test
  void aStreamOfLinesFailsAtTheDeadline(ManualClock clock) throws Exception {
    Iterator<String> lines =
        CALL.call(() -> client.send(get(Reply.STALL_IN_UNFRAMED_BODY), BodyHandlers.ofLines()))
            .body()
            .iterator();
    clock.advance(BUDGET);
    assertThatThrownBy(lines::next)
        .isInstanceOf(UncheckedIOException.class)
        .hasRootCauseInstanceOf(DeadlineExceededException.class);
    server.awaitHangUps(1);
  }

  @Test
  void aPublisherThatNobodySubscribesToIsClosedAtTheDeadline(ManualClock clock) throws Exception {
    CALL.call(() -> client.send(get(Reply.STALL_IN_BODY), BodyHandlers.ofPublisher()));
    clock.advance(BUDGET);
    server.awaitHangUps(1);
  }

  @Test
  void everyHandlerThatWaitsForTheWholeBodyGetsItOrIsStopped(
      @TempDir Path folder, ManualClock clock) throws Exception {
    Path file = folder.resolve("body");
    ByteArrayOutputStream chunks = new ByteArrayOutputStream();
    BodyHandler<Void> fromSubscriber =
        head -> BodySubscribers.fromSubscriber(BodySubscribers.discarding());
    int stalls = 0;
    for (BodyHandler<?> handler :
        List.<BodyHandler<?>>of(
            BodyHandlers.ofFile(file),
            BodyHandlers.ofByteArrayConsumer(chunk -> chunk.ifPresent(chunks::writeBytes)),
            BodyHandlers.buffering(BodyHandlers.ofString(), 2),
            fromSubscriber)) {
      Task<?> stalled = CALL.fork(() -> client.send(get(Reply.STALL_IN_BODY), handler));
      server.awaitRequests(2 * stalls + 1);
      clock.advance(BUDGET);
      assertThatAnswer(stalled).isTimedOutBy("call");
      assertThatEnd(stalled).isConfirmed();
      server.awaitHangUps(++stalls);

      Task<?> whole = CALL.fork(() -> client.send(get(Reply.OK), handler));
      whole.await();
      assertThatEnd(whole).isClean();
    }
    assertThat(file).hasContent(StallingServer.BODY);
    assertThat(chunks.toString(UTF_8)).endsWith(StallingServer.BODY);
  }

  @Test
  void aHandlerThatFailsGivesItsOwnErrorAndLetsGoOfTheScope(
      @TempDir Path folder, ManualClock clock) {
    for (BodyHandler<?> handler :
        List.<BodyHandler<?>>of(
            BodyHandlers.ofFile(folder.resolve("no such folder/body")),
            BodyHandlers.ofByteArrayConsumer(
                chunk -> {
                  throw new ArithmeticException();
                }))) {
      Throwable plain = catchThrowable(() -> bare.send(get(Reply.STALL_IN_BODY), handler));
      Task<?> task = CALL.fork(() -> client.send(get(Reply.STALL_IN_BODY), handler));
      assertThatAnswer(task).error().hasRootCauseInstanceOf(plain.getCause().getClass());
      assertThatEnd(task).isConfirmed();
    }
  }

  @Test
  void aResponseThatIsWholeIsReturnedEvenIfTheStopCameMeanwhile(ManualClock clock) {
    Gate whole = Gate.stubborn();
    BodyHandler<String> slowToDecode =
        head ->
            BodySubscribers.mapping(
                BodySubscribers.ofString(UTF_8),
                text -> {
                  whole.block();
                  return text;
                });
    CompletableFuture<String> returned = new CompletableFuture<>();
    CALL.fork(() -> returned.complete(client.send(get(Reply.OK), slowToDecode).body()));
    whole.awaitArrivals(1);
    clock.advance(BUDGET);
    whole.open();
    assertThatAnswer(returned).isSuccess(StallingServer.BODY);
  }

  @Test
  void aCallComposedOnAnotherKeepsTheDeadline(ManualClock clock) {
    CompletableFuture<?> second =
        CALL.call(
            () ->
                client
                    .sendAsync(get(Reply.OK), BodyHandlers.ofString())
                    .thenCompose(
                        first ->
                            client.sendAsync(get(Reply.STALL_IN_BODY), BodyHandlers.ofString())));
    server.awaitRequests(2);
    clock.advance(BUDGET);
    assertThatAnswer(second).isTimedOutBy("call");
    server.awaitHangUps(1);
  }

  @Test
  void theInterruptThatCancelsASendDoesNotOutliveIt(ManualClock clock) {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    Task<?> task =
        CALL.withoutInterrupt()
            .fork(
                () -> {
                  try {
                    return client.send(get(Reply.STALL_BEFORE_HEADERS), BodyHandlers.ofString());
                  } finally {
                    interrupted.complete(Thread.currentThread().isInterrupted());
                  }
                });
    server.awaitRequests(1);
    clock.advance(BUDGET);
    assertThatEnd(task).isConfirmed();
    assertThat(interrupted).isCompletedWithValue(false);
  }

  @Test
  void aSendDoesNotWaitForTheCommonPool(ManualClock clock) {
    Gate busy = Gate.stubborn();
    int workers = ForkJoinPool.getCommonPoolParallelism();
    try {
      for (int i = 0; i < workers; i++) {
        ForkJoinPool.commonPool().execute(busy::block);
      }
      busy.awaitArrivals(workers);
      assertThatAnswer(CALL.fork(() -> client.send(get(Reply.OK), BodyHandlers.ofString()).body()))
          .isSuccess(StallingServer.BODY);
    } finally {
      busy.open();
    }
  }

  @Test
  void wrappingAgainReplacesThePropagation(ManualClock clock) throws Exception {
    HttpClient again = CurfewHttp.wrap(client, Propagation.of(DeadlineHeader.CONNECT));
    CALL.call(() -> again.send(get(Reply.OK), BodyHandlers.discarding()));
    assertThat(server.requests().get(0).headers())
        .containsKey("connect-timeout-ms")
        .doesNotContainKey("expect-within");
  }

  @Test
  void everyMethodOfThisJdksClientIsOverridden() throws Exception {
    for (Method method : HttpClient.class.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers()) && !Modifier.isStatic(method.getModifiers())) {
        Method own = client.getClass().getMethod(method.getName(), method.getParameterTypes());
        assertThat(own.getDeclaringClass()).as("%s", method).isNotEqualTo(HttpClient.class);
      }
    }
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void closingTheViewClosesTheClient() throws Exception {
    Method isTerminated = HttpClient.class.getMethod("isTerminated");
    Method awaitTermination = HttpClient.class.getMethod("awaitTermination", Duration.class);
    assertThat(isTerminated.invoke(client)).isEqualTo(false);
    assertThat(awaitTermination.invoke(client, ofMillis(1))).isEqualTo(false);

    ((AutoCloseable) client).close();
    assertThat(isTerminated.invoke(client)).isEqualTo(true);
    assertThatThrownBy(() -> bare.send(get(Reply.OK), BodyHandlers.discarding()))
        .isInstanceOf(IOException.class);
  }

  private HttpRequest get(Reply reply) {
    return HttpRequest.newBuilder(server.uri(reply)).build();
  }
}
