package dev.curfew.example;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.stereotype.Component;

/** Counts the threads inside a call to a dependency, without Curfew and for every page alike. */
@Component
public class Workers {
  private final Map<Thread, Integer> busy = new ConcurrentHashMap<>();
  private final LongAdder nanos = new LongAdder();

  /** One thread's time inside one call. */
  interface Shift extends AutoCloseable {
    @Override
    void close();
  }

  /** How many threads are inside a call. */
  public int busy() {
    return busy.size();
  }

  /** The order, or its article, that each of those threads is asking about. */
  public List<Integer> subjects() {
    return List.copyOf(busy.values());
  }

  /** The time spent inside the calls that have returned. */
  public Duration spent() {
    return Duration.ofNanos(nanos.sum());
  }

  Shift begin(int subject) {
    long start = System.nanoTime();
    busy.put(Thread.currentThread(), subject);
    return () -> {
      nanos.add(System.nanoTime() - start);
      busy.remove(Thread.currentThread());
    };
  }
}
