package dev.curfew.tests.agent;

import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static dev.curfew.tests.agent.LocalServer.HOST;
import static dev.curfew.tests.agent.Stops.BUDGET;
import static dev.curfew.tests.agent.Stops.CALL;
import static dev.curfew.tests.agent.Stops.ON_PLATFORM_THREAD;
import static dev.curfew.tests.agent.Stops.timeOut;
import static dev.curfew.tests.agent.Stops.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import io.lettuce.core.RedisURI;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;

@ExtendWith(CurfewExtension.class)
class RedisTest {
  private static LocalServer server;

  @AutoClose private final Jedis witness = new Jedis(HOST, server.port());
  @AutoClose private final RedisClient redis = pooled(new ConnectionPoolConfig());

  @BeforeAll
  static void startServer(@TempDir Path folder) throws IOException {
    server = LocalServer.redis(folder);
  }

  @AfterAll
  static void stopServer() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void aThousandBlockedCommandsEndAtTheServerAndLeakNothing(ManualClock clock) {
    for (int i = 0; i < 1000; i++) {
      Task<?> task = (i % 2 == 0 ? CALL : ON_PLATFORM_THREAD).fork(() -> redis.blpop(0, "none"));
      awaitBlocked(1);
      timeOut(clock, task);
      awaitBlocked(0);
    }

    assertThat(redis.getPool().getNumActive()).isZero();
    assertThat(CALL.call(redis::ping)).isEqualTo("PONG");
    until(() -> witness.clientList().lines().count() == 1 + redis.getPool().getNumIdle());
  }

  @Test
  void aStopAtAnyMomentLeavesThePoolHealthy() {
    for (int i = 0; i < 1000; i++) {
      CALL.withBudget(Duration.ofNanos(100_000 + 1000L * i))
          .attempt(
              () -> {
                while (true) {
                  assertThat(redis.echo("stopped")).isEqualTo("stopped");
                }
              });

      assertThat(redis.echo("next")).isEqualTo("next");
    }
  }

  @Test
  void anUnlockInAFinallyGetsItsReply(ManualClock clock) {
    AtomicReference<Long> unlocked = new AtomicReference<>();
    Task<?> task =
        ON_PLATFORM_THREAD.fork(
            () -> {
              redis.set("lock", "mine");
              try {
                return redis.blpop(0, "none");
              } finally {
                unlocked.set(redis.del("lock"));
              }
            });
    awaitBlocked(1);

    timeOut(clock, task);

    assertThat(unlocked).hasValue(1L);
    awaitBlocked(0);
  }

  @Test
  void cleanUpThatHangsIsCutAfterItsTime(ManualClock clock, CurfewRuntime runtime) {
    Task<?> task =
        ON_PLATFORM_THREAD.fork(
            () -> {
              try {
                Curfew.current().cancel("enough");
                return null;
              } finally {
                redis.blpop(0, "none");
              }
            });
    awaitBlocked(1);

    // Its time counts from when the read begins, which may be after the server has the command.
    until(
        () -> {
          clock.advance(runtime.cleanUpTime());
          return task.ended().toCompletableFuture().isDone();
        });

    awaitBlocked(0);
    assertThat(task.ended().toCompletableFuture().join().cleanUpCut()).isTrue();
  }

  @Test
  void aStopDoesNotEmptyAPoolThatTestsOnBorrow(ManualClock clock) {
    ConnectionPoolConfig config = new ConnectionPoolConfig();
    config.setTestOnBorrow(true);
    try (RedisClient tested = pooled(config)) {
      tested.getPool().addObjects(5);
      int idle = tested.getPool().getNumIdle();

      CALL.attempt(
          () -> {
            Curfew.current().cancel("enough");
            return tested.get("key");
          });

      assertThat(tested.getPool().getDestroyedCount()).isEqualTo(1);
      assertThat(tested.getPool().getNumIdle()).isGreaterThanOrEqualTo(idle - 1);
    }
  }

  @Test
  void anAdaptersOwnCancelWinsAndKeepsTheConnection(ManualClock clock) {
    try (Jedis one = new Jedis(HOST, server.port());
        Jedis canceller = new Jedis(HOST, server.port())) {
      long id = one.clientId();
      Task<List<String>> task =
          ON_PLATFORM_THREAD.fork(
              () ->
                  AdapterScope.current()
                      .call(
                          () -> canceller.clientUnblock(id), () -> {}, () -> one.blpop(0, "none")));
      awaitBlocked(1);

      timeOut(clock, task);

      assertThat(one.clientId()).isEqualTo(id);
    }
  }

  @Test
  void lettucesSharedConnectionIsNeverClosed(ManualClock clock) {
    try (var lettuce = io.lettuce.core.RedisClient.create(RedisURI.create(HOST, server.port()));
        var shared = lettuce.connect()) {
      long id = shared.sync().clientId();
      Task<?> task = ON_PLATFORM_THREAD.fork(() -> shared.sync().blpop(0, "none"));
      awaitBlocked(1);

      clock.advance(BUDGET);

      assertThatEnd(task).isConfirmed();
      assertThat(witness.clientUnblock(id)).isEqualTo(1);
      assertThat(shared.sync().clientId()).isEqualTo(id);
    }
  }

  private static RedisClient pooled(ConnectionPoolConfig config) {
    return RedisClient.builder().hostAndPort(HOST, server.port()).poolConfig(config).build();
  }

  private void awaitBlocked(int clients) {
    until(() -> witness.info("clients").contains("\nblocked_clients:" + clients + "\r"));
  }
}
