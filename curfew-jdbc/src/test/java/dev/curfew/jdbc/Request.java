package dev.curfew.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Action;
import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.DeadlineExceededException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Work under {@code Curfew.run} on a thread of its own, which is virtual where the JVM has them.
 */
final class Request {
  static final Duration BUDGET = Duration.ofHours(1);
  static final Duration GRACE = Duration.ofMillis(500);
  static final Duration CLEAN_UP = Duration.ofSeconds(2);
  static final Duration COMMIT_TIME = Duration.ofSeconds(30);
  static final Curfew CURFEW = Curfew.of("request", BUDGET);

  final Thread thread;
  private final CompletableFuture<CurfewScope> scope = new CompletableFuture<>();
  private final CompletableFuture<Throwable> thrown = new CompletableFuture<>();

  private Request(Action<?> work) {
    Runnable body =
        () ->
            thrown.complete(
                catchThrowable(
                    () ->
                        CURFEW.run(
                            () -> {
                              scope.complete(Curfew.current());
                              work.run();
                            })));
    thread = Curfew.current().threadFactory().newThread(body);
  }

  static Request start(Action<?> work) {
    Request request = new Request(work);
    request.thread.start();
    request.scope.join();
    return request;
  }

  CurfewScope scope() {
    return scope.join();
  }

  boolean isIn(String method) {
    return stack().contains(method);
  }

  String stack() {
    return Arrays.toString(thread.getStackTrace());
  }

  boolean isParked() {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  boolean isOver() {
    return thrown.isDone();
  }

  /** What the caller got, or null. */
  Throwable error() {
    try {
      return thrown.get(20, TimeUnit.SECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      throw new AssertionError("The request is still in " + stack(), e);
    }
  }

  DeadlineExceededException timeout() {
    assertThat(error()).isInstanceOf(DeadlineExceededException.class);
    return (DeadlineExceededException) error();
  }
}
