package dev.curfew.example.demo;

import dev.curfew.example.ArticleLocks;
import dev.curfew.example.Workers;
import dev.curfew.example.demo.Customers.Answer;
import dev.curfew.example.demo.Customers.Kind;
import java.time.Duration;
import java.util.List;

/**
 * What one variant did with one load.
 *
 * @param stillBusy the workers that were inside a call just after the last answer
 * @param drain the time from the last answer until there were none
 * @param spent the time that all workers together were inside calls
 * @param locksLeft the locks that are still held after all the work
 */
record Round(List<Answer> answers, int stillBusy, Duration drain, Duration spent, int locksLeft) {
  private static final Duration LONGEST_DRAIN = Duration.ofSeconds(30);
  private static final Duration LONGEST_RELEASE = Duration.ofSeconds(2);

  /** Call it as soon as the last answer is in. It returns when all the work has ended. */
  static Round after(
      List<Answer> answers, Workers workers, Duration spentBefore, ArticleLocks locks)
      throws InterruptedException {
    int stillBusy = workers.busy();
    long last = answers.stream().mapToLong(Answer::atNanos).max().orElseThrow();
    while (workers.busy() > 0) {
      if (System.nanoTime() - last > LONGEST_DRAIN.toNanos()) {
        throw new IllegalStateException(
            "workers are still busy " + LONGEST_DRAIN.toSeconds() + " s after the last answer");
      }
      Thread.sleep(1);
    }
    Duration drain = stillBusy == 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - last);
    return new Round(
        answers, stillBusy, drain, workers.spent().minus(spentBefore), locksLeft(locks));
  }

  /** A lock is released just after its worker's call, so the last ones are given a moment. */
  private static int locksLeft(ArticleLocks locks) throws InterruptedException {
    long start = System.nanoTime();
    while (locks.held() > 0 && System.nanoTime() - start < LONGEST_RELEASE.toNanos()) {
      Thread.sleep(1);
    }
    return locks.held();
  }

  long count(Kind kind) {
    return answers.stream().filter(answer -> answer.kind() == kind).count();
  }

  Duration p99() {
    List<Duration> latencies = answers.stream().map(Answer::latency).sorted().toList();
    return latencies.get((int) Math.ceil(latencies.size() * 0.99) - 1);
  }
}
