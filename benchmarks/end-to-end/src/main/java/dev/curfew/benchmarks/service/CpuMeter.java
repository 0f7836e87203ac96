package dev.curfew.benchmarks.service;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The CPU time of this JVM's Java threads, in user and kernel mode, with virtual threads counted on
 * their carriers. The process's own clock would not do: it ticks every 10 ms, and it includes the
 * compiler, whose bursts are larger than the differences to be measured.
 */
final class CpuMeter {
  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private Map<Long, Long> last = Map.of();

  /** The time since the last lap, of the threads that are alive now, apart from the caller. */
  Duration lap() {
    Map<Long, Long> now = new HashMap<>();
    long sum = 0;
    for (long id : threads.getAllThreadIds()) {
      long nanos = threads.getThreadCpuTime(id);
      if (nanos >= 0 && id != Thread.currentThread().threadId()) {
        now.put(id, nanos);
        sum += nanos - last.getOrDefault(id, 0L);
      }
    }
    last = now;
    return Duration.ofNanos(sum);
  }
}
