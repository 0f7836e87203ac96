package dev.curfew.internal.base;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ElasticPoolTest {
  private final CompletableFuture<Void> gate = new CompletableFuture<>();
  private final ThreadFactory daemons = job -> Threads.platform("test", job);
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  @Test
  void blockedJobsGetAThreadEachUpToTheBoundAndTheRestWait() throws InterruptedException {
    ElasticPool pool = new ElasticPool(daemons, 5, 100, ElasticPool.Order.OLDEST_FIRST);
    CountDownLatch done = new CountDownLatch(20);
    for (int i = 0; i < 20; i++) {
      pool.execute(() -> block(done));
    }
    await().until(() -> threads.size() == 5);

    gate.complete(null);

    assertThat(done.await(20, SECONDS)).isTrue();
    assertThat(threads).hasSize(5).allMatch(Thread::isDaemon);
    pool.dismiss();
    await().until(() -> threads.stream().noneMatch(Thread::isAlive));
  }

  @Test
  void aJobPastTheBoundIsRejected() throws InterruptedException {
    ElasticPool pool = new ElasticPool(daemons, 2, 2, ElasticPool.Order.OLDEST_FIRST);
    CountDownLatch done = new CountDownLatch(2);
    pool.execute(() -> block(done));
    pool.execute(() -> block(done));

    assertThatThrownBy(() -> pool.execute(() -> {}))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("already has 2 tasks");

    gate.complete(null);
    assertThat(done.await(20, SECONDS)).isTrue();
  }

  @Test
  void oneJobsInterruptDoesNotReachTheNext() {
    ElasticPool pool = new ElasticPool(daemons, 1, 100, ElasticPool.Order.OLDEST_FIRST);
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();

    pool.execute(() -> Thread.currentThread().interrupt());
    pool.execute(() -> interrupted.complete(Thread.currentThread().isInterrupted()));

    assertThat(interrupted).succeedsWithin(20, SECONDS).isEqualTo(false);
  }

  @Test
  void aJobRunsThoughThereWasNoMemoryToMakeItsThreadNorThenToStartIt() {
    AtomicInteger tries = new AtomicInteger();
    ThreadFactory scarce =
        job ->
            switch (tries.incrementAndGet()) {
              case 1 -> throw new OutOfMemoryError("Java heap space");
              case 2 ->
                  new Thread(job) {
                    @Override
                    public synchronized void start() {
                      throw new OutOfMemoryError("unable to create native thread");
                    }
                  };
              default -> daemons.newThread(job);
            };
    ElasticPool pool = new ElasticPool(scarce, 1, 100, ElasticPool.Order.OLDEST_FIRST);

    assertThat(CompletableFuture.supplyAsync(() -> "first", pool)).succeedsWithin(20, SECONDS);
    assertThat(CompletableFuture.supplyAsync(() -> "later", pool)).succeedsWithin(20, SECONDS);
    assertThat(tries).hasValue(3);
  }

  private void block(CountDownLatch done) {
    threads.add(Thread.currentThread());
    gate.join();
    done.countDown();
  }
}
