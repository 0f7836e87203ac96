package dev.curfew.tests.libraries;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RSemaphore;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The round trip that may take a lock is spared. The wait between two attempts is not. */
class RedissonTest extends RedisFixture {
  private static RedissonClient redis;

  enum Kind {
    LOCK,
    LOCK_INTERRUPTIBLY,
    TIMED_LOCK,
    FAIR_LOCK,
    WRITE_LOCK,
    SPIN_LOCK,
    SEMAPHORE,
    TIMED_SEMAPHORE,
    EXPIRING_PERMIT,
    TIMED_EXPIRING_PERMIT;

    void create(String key) {
      switch (this) {
        case SEMAPHORE, TIMED_SEMAPHORE -> redis.getSemaphore(key).trySetPermits(1);
        case EXPIRING_PERMIT, TIMED_EXPIRING_PERMIT ->
            redis.getPermitExpirableSemaphore(key).trySetPermits(1);
        default -> {}
      }
    }

    /** Returns what gives it back. */
    @SuppressWarnings("LockNotBeforeTry")
    Runnable take(String key) throws InterruptedException {
      RSemaphore semaphore = redis.getSemaphore(key);
      RPermitExpirableSemaphore expiring = redis.getPermitExpirableSemaphore(key);
      RLock lock =
          switch (this) {
            case FAIR_LOCK -> redis.getFairLock(key);
            case WRITE_LOCK -> redis.getReadWriteLock(key).writeLock();
            case SPIN_LOCK -> redis.getSpinLock(key);
            default -> redis.getLock(key);
          };
      switch (this) {
        case LOCK, FAIR_LOCK, WRITE_LOCK, SPIN_LOCK -> lock.lock();
        case LOCK_INTERRUPTIBLY -> lock.lockInterruptibly();
        case TIMED_LOCK -> assertThat(lock.tryLock(1, HOURS)).isTrue();
        case SEMAPHORE, TIMED_SEMAPHORE -> {
          if (this == SEMAPHORE) {
            semaphore.acquire();
          } else {
            assertThat(semaphore.tryAcquire(FOR_EVER)).isTrue();
          }
          return semaphore::release;
        }
        case EXPIRING_PERMIT, TIMED_EXPIRING_PERMIT -> {
          String permit =
              this == EXPIRING_PERMIT ? expiring.acquire() : expiring.tryAcquire(1, HOURS);
          return () -> expiring.release(permit);
        }
      }
      return lock::unlock;
    }
  }

  @BeforeAll
  static void connect() {
    Config config = new Config().setLockWatchdogTimeout(FOR_EVER.toMillis());
    config
        .useSingleServer()
        .setAddress("redis://127.0.0.1:" + link.port())
        .setConnectionMinimumIdleSize(2)
        .setTimeout(60_000);
    redis = Redisson.create(config);
  }

  @AfterAll
  static void disconnect() {
    if (redis != null) {
      redis.shutdown(0, 5, SECONDS);
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatWasGrantedAfterTheStopIsHandedOverAndGivenBack(Kind kind) throws InterruptedException {
    kind.create(key);

    assertRoundTripIsSpared(
        () -> {
          try (AutoCloseable ignored = kind.take(key)::run) {
            events.add("held");
          }
        });

    assertThat(events).containsExactly("held");
    kind.take(key).run();
  }

  @ParameterizedTest
  @EnumSource
  void theWaitBetweenTwoAttemptsIsInterrupted(Kind kind) throws InterruptedException {
    kind.create(key);
    Runnable giveBack = kind.take(key);

    assertEndsWhenStoppedIn(
        kind == Kind.SPIN_LOCK ? "Thread.sleep" : "java.util.concurrent.Semaphore.",
        () -> kind.take(key));

    giveBack.run();
  }

  @Test
  void aReadAndARateLimitersWaitAreOrdinaryWork() {
    RRateLimiter limiter = redis.getRateLimiter(key);
    limiter.trySetRate(RateType.OVERALL, 1, FOR_EVER);
    limiter.acquire();
    assertEndsWhenStoppedIn("CompletableFuture.get", limiter::acquire);

    link.freeze();
    assertEndsWhenStoppedIn("CompletableFuture.get", () -> redis.getBucket("price").get());
  }
}
