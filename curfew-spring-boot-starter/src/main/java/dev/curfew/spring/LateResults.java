package dev.curfew.spring;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts the results that handlers produced after their request was stopped. It is a bean. */
public final class LateResults {
  private final LongAdder count = new LongAdder();

  LateResults() {}

  /** How many have been refused since start-up. Errors and null are not results. */
  public long count() {
    return count.sum();
  }

  /** Counts a result that was refused. The starter calls this. */
  public void add(@Nullable Object result) {
    if (result != null && !(result instanceof Throwable)) {
      count.increment();
    }
  }
}
