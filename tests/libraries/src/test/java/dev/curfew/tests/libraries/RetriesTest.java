package dev.curfew.tests.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;

/** A retry library's back-off and attempts are ordinary work, though they run from a catch. */
class RetriesTest extends LibraryFixture {
  enum Library {
    SPRING_RETRY,
    SPRING_FRAMEWORK,
    RESILIENCE4J;

    void tryTwice(Duration pause, Callable<String> attempt) throws Exception {
      switch (this) {
        case SPRING_RETRY ->
            org.springframework.retry.support.RetryTemplate.builder()
                .maxAttempts(2)
                .fixedBackoff(pause)
                .build()
                .execute(context -> attempt.call());
        case SPRING_FRAMEWORK ->
            new RetryTemplate(RetryPolicy.builder().maxRetries(1).delay(pause).build())
                .execute(attempt::call);
        case RESILIENCE4J ->
            Retry.of("stock", RetryConfig.custom().maxAttempts(2).waitDuration(pause).build())
                .executeCallable(attempt);
      }
    }
  }

  private final AtomicInteger attempts = new AtomicInteger();

  @ParameterizedTest
  @EnumSource
  void theBackOffIsInterrupted(Library library) {
    assertEndsWhenStoppedIn("Thread.sleep", () -> library.tryTwice(FOR_EVER, this::failThenWait));

    assertThat(attempts).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource
  void theFirstAttemptIsInterrupted(Library library) {
    assertEndsWhenStoppedIn("Gate.pass", () -> library.tryTwice(FOR_EVER, () -> slow.pass("")));
  }

  @ParameterizedTest
  @EnumSource
  void aLaterAttemptIsInterrupted(Library library) {
    assertEndsWhenStoppedIn(
        "Gate.pass", () -> library.tryTwice(Duration.ofMillis(1), this::failThenWait));
  }

  private String failThenWait() throws IOException, InterruptedException {
    if (attempts.incrementAndGet() == 1) {
      throw new IOException("broken");
    }
    return slow.pass("stock");
  }
}
