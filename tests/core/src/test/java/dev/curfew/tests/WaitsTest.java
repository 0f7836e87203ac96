package dev.curfew.tests;

import static dev.curfew.test.CurfewAssertions.assertThatEnd;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Action;
import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Task;
import dev.curfew.Verdict;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An interrupt ends a wait. It is not left on a running thread, and makes no loop busy. */
class WaitsTest extends CoreFixture {
  /** A direct call would count as a poll of the flag. */
  private final BooleanSupplier flag = CoreFixture::interrupted;

  private volatile boolean released;

  @OnEachThreadKind
  void aRunningThreadIsLeftAloneUntilItWaits(
      ThreadKind threads, ManualClock clock, @TempDir Path dir) throws IOException {
    try (FileChannel shared = FileChannel.open(dir.resolve("log"), CREATE, WRITE)) {
      stopAndEnd(
          threads,
          clock,
          () -> {
            compute();
            shared.write(ByteBuffer.allocate(1));
            events.add("then " + waitIsInterrupted());
          });

      assertThat(shared.isOpen()).isTrue();
      assertThat(events).containsExactly("then true");
    }
  }

  @OnEachThreadKind
  void aLoopThatPollsTheFlagEnds(ThreadKind threads, ManualClock clock) {
    stopAndEnd(
        threads,
        clock,
        () -> {
          while (!Thread.currentThread().isInterrupted()) {
            compute();
          }
        });
    stopAndEnd(
        threads,
        clock,
        () -> {
          while (!isCancelled()) {
            compute();
          }
        });
  }

  @Test
  void theImmediateInterruptReachesAPollThatCannotBeSeen(ManualClock clock) {
    Task<Void> task =
        STOCK
            .withImmediateInterrupt()
            .forkRun(
                () -> {
                  clock.advance(ms(300));
                  while (!interrupted()) {
                    compute();
                  }
                });

    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
  }

  @OnEachThreadKind
  void codeThatSwallowsTheInterruptIsInterruptedAtItsNextWait(
      ThreadKind threads, ManualClock clock) {
    stopAndEnd(
        threads,
        clock,
        () -> {
          for (int i = 0; i < 3; i++) {
            events.add("" + waitIsInterrupted());
          }
        });

    assertThat(events).containsExactly("true", "true", "true");
  }

  @Test
  void aWaitThatComesBackIsInterruptedLessAndLessOften(ManualClock clock) {
    long start = System.nanoTime();
    Task<Void> task = STOCK.forkRun(stuck::pass);
    stuck.awaitArrivals(1);
    clock.advance(ms(300));

    stuck.awaitInterrupts(9);

    // The gaps double from 1 ms. A slow machine can only make them longer.
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(ms(250));
    stuck.open();
    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
  }

  @Test
  void aLoopThatRestoresTheFlagAndGoesOnIsLeftAsAStraggler(
      ManualClock clock, CurfewRuntime runtime) {
    Action<RuntimeException> inline =
        () -> {
          while (!released) {
            try {
              Thread.sleep(2);
            } catch (InterruptedException e) {
              events.add("interrupted");
              Thread.currentThread().interrupt();
            }
          }
        };
    Action<RuntimeException> throughAHelper =
        () -> {
          while (!released) {
            pauseQuietly();
          }
        };
    List<Task<Void>> tasks = List.of(started(inline), started(throughAHelper));

    clock.advance(ms(300));
    compute();
    clock.advance(GRACE);

    assertThat(runtime.stragglers()).hasSize(2);
    released = true;
    tasks.forEach(task -> assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT));
    assertThat(events).isEmpty();
  }

  @Test
  void aLoopThatRestoresTheFlagAndThenLeavesIsInterrupted(ManualClock clock) {
    stopAndEnd(
        ThreadKind.PLATFORM,
        clock,
        () -> {
          boolean running = true;
          while (running) {
            try {
              Thread.sleep(60_000);
            } catch (InterruptedException e) {
              Thread.currentThread().interrupt();
              running = false;
            }
          }
        });
    stopAndEnd(
        ThreadKind.PLATFORM,
        clock,
        () -> {
          while (!Thread.currentThread().isInterrupted()) {
            slow.block();
          }
        });
  }

  @OnEachThreadKind
  void aWaitThatIgnoresInterruptsIsNotSentOne(ThreadKind threads, ManualClock clock) {
    ReentrantLock lock = new ReentrantLock();
    CompletableFuture<Object> future = new CompletableFuture<>();
    Semaphore permits = new Semaphore(0);
    lock.lock();
    try {
      Curfew curfew = STOCK.withExecutor(threads.executor());
      for (Runnable wait :
          List.<Runnable>of(lock::lock, future::join, permits::acquireUninterruptibly)) {
        curfew.forkRun(
            () -> {
              stuck.pass();
              wait.run();
              events.add("flag " + flag.getAsBoolean());
            });
      }
      stuck.open();
      stuck.awaitDepartures(3);
      clock.advance(ms(300));
      compute();
    } finally {
      lock.unlock();
    }
    future.complete(null);
    permits.release();

    eventually(() -> events.size() == 3);
    assertThat(events).containsOnly("flag false");
  }

  @OnEachThreadKind
  void aBareParkEndsWithNoFlagLeft(ThreadKind threads, ManualClock clock) {

    stopAndEnd(
        threads,
        clock,
        () -> {
          LockSupport.parkNanos(ms(60_000).toNanos());
          events.add("flag " + flag.getAsBoolean());
        });

    assertThat(events).containsExactly("flag false");
  }

  @OnEachThreadKind
  void aReadOfAChannelEndsButABlockedWriteIsSpared(ThreadKind threads, ManualClock clock)
      throws Exception {
    try (ServerSocketChannel server =
            ServerSocketChannel.open()
                .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        SocketChannel reading = SocketChannel.open(server.getLocalAddress());
        SocketChannel ignored = server.accept();
        SocketChannel writing = SocketChannel.open(server.getLocalAddress());
        SocketChannel peer = server.accept()) {
      stopAndEnd(threads, clock, () -> reading.read(ByteBuffer.allocate(1)));
      assertThat(reading.isOpen()).isFalse();

      ByteBuffer upload = ByteBuffer.allocate(32 << 20);
      Task<Void> write =
          STOCK
              .withExecutor(threads.executor())
              .forkRun(
                  () -> {
                    while (upload.hasRemaining()) {
                      writing.write(upload);
                    }
                  });
      ByteBuffer received = ByteBuffer.allocate(upload.capacity());
      peer.read(received);
      clock.advance(ms(300));
      compute();
      while (received.hasRemaining()) {
        assertThat(peer.read(received)).isPositive();
      }

      assertThatEnd(write).lateErrors().isEmpty();
      assertThat(writing.isOpen()).isTrue();
    }
  }

  private Task<Void> started(Action<?> work) {
    Gate begun = Gate.cooperative();
    begun.open();
    Task<Void> task =
        STOCK.forkRun(
            () -> {
              begun.pass();
              work.run();
            });
    begun.awaitDepartures(1);
    return task;
  }

  private void pauseQuietly() {
    try {
      Thread.sleep(2);
    } catch (InterruptedException e) {
      events.add("interrupted");
      Thread.currentThread().interrupt();
    }
  }

  private static boolean isCancelled() {
    return Thread.interrupted();
  }

  /** Runs work in a scope that has just stopped, and waits for its end. */
  private static void stopAndEnd(ThreadKind threads, ManualClock clock, Action<?> work) {
    Gate begun = Gate.cooperative();
    begun.open();
    Task<Void> task =
        STOCK
            .withExecutor(threads.executor())
            .forkRun(
                () -> {
                  begun.pass();
                  while (!Curfew.current().isStopped()) {
                    Thread.onSpinWait();
                  }
                  work.run();
                });
    begun.awaitDepartures(1);
    clock.advance(ms(300));
    assertThatEnd(task).hasOutcome(Verdict.TIMED_OUT);
  }
}
