package dev.curfew.tests.libraries;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.integration.redis.util.RedisLockRegistry;

/** Locks that are built on Lettuce: by hand, with Spring Data and with Spring Integration. */
class LettuceTest extends RedisFixture {
  private static RedisClient client;
  private static RedisCommands<String, String> redis;
  private static LettuceConnectionFactory connections;
  private static StringRedisTemplate template;

  @BeforeAll
  static void connect() {
    client = RedisClient.create("redis://127.0.0.1:" + link.port());
    redis = client.connect().sync();
    connections = new LettuceConnectionFactory("127.0.0.1", link.port());
    connections.afterPropertiesSet();
    template = new StringRedisTemplate(connections);
    template.hasKey("connects");
  }

  @AfterAll
  static void disconnect() {
    if (client != null) {
      connections.destroy();
      client.shutdown(0, 5, SECONDS);
    }
  }

  @Test
  void anUnlockInAFinallyRunsAfterTheWorkWasInterrupted() {
    redis.set(key, "mine");
    link.freeze();
    Job job =
        start(
                () -> {
                  try {
                    slow.pass();
                  } finally {
                    if ("mine".equals(redis.get(key))) {
                      redis.del(key);
                    }
                  }
                })
            .blockedIn("Gate.pass");

    stop();
    job.blockedIn("CompletableFuture.get");
    stop();
    link.thaw();

    job.endsTimedOut();
    assertThat(redis.exists(key)).isZero();
  }

  @Test
  void aReadIsInterrupted() {
    link.freeze();

    assertEndsWhenStoppedIn("CompletableFuture.get", () -> redis.get(key));
  }

  @Test
  @SuppressWarnings("deprecation") // SETNX is still what many locks send
  void aLockThatWasGrantedAfterTheStopIsHandedOver() {
    assertRoundTripIsSpared(() -> events.add("" + redis.setnx(key, "mine")));
    assertRoundTripIsSpared(
        () -> events.add("" + template.opsForValue().setIfAbsent(key + 2, "mine", FOR_EVER)));
    assertRoundTripIsSpared(() -> events.add("" + integrationLock().tryLock()));

    assertThat(events).containsExactly("true", "true", "true");
  }

  /** Its {@code lock()} swallows each interrupt and asks Redis again at once. */
  @Test
  void springIntegrationsLockLoopDoesNotBecomeBusy() {
    redis.set("locks:" + key, "somebody else's");
    Lock lock = integrationLock();
    Job job =
        start(
                () -> {
                  lock.lock();
                  try {
                    events.add("held");
                  } finally {
                    lock.unlock();
                  }
                })
            .blockedIn("Thread.sleep");
    long start = System.nanoTime();
    long before = attempts();

    stop();
    eventually(() -> attempts() >= before + 12);

    // The gaps between interrupts double from 1 ms. A slow machine can only make them longer.
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(250));
    redis.del("locks:" + key);
    job.endsUnharmed();
    assertThat(events).containsExactly("held");
    assertThat(redis.exists("locks:" + key)).isZero();
  }

  private Lock integrationLock() {
    return new RedisLockRegistry(connections, "locks").obtain(key);
  }

  private static long attempts() {
    return Long.parseLong(
        redis.info("commandstats").replaceAll("(?s).*cmdstat_evalsha:calls=(\\d+).*", "$1"));
  }
}
