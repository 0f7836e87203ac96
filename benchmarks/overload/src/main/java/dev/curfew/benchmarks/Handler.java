package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.spring.Budget;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A route's work, under each budget that a scenario uses. All of it can be stopped. */
public final class Handler {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final Route.Kind kind;
  private final Pool pool;

  Handler(Route.Kind kind, Pool pool) {
    this.kind = kind;
    this.pool = pool;
  }

  @Budget("200ms")
  public void within200(HttpServletRequest request, HttpServletResponse response)
      throws InterruptedException {
    work(request);
  }

  @Budget("500ms")
  public void within500(HttpServletRequest request, HttpServletResponse response)
      throws InterruptedException {
    work(request);
  }

  @Budget("1s")
  public void within1000(HttpServletRequest request, HttpServletResponse response)
      throws InterruptedException {
    work(request);
  }

  private void work(HttpServletRequest request) throws InterruptedException {
    long micros = Long.parseLong(request.getParameter("micros"));
    switch (kind) {
      case SLEEP -> TimeUnit.MICROSECONDS.sleep(micros);
      case POOL -> pool.sleepIn(Integer.parseInt(request.getParameter("slots")), micros);
      case CPU -> {
        long end = THREADS.getCurrentThreadCpuTime() + 1000 * micros;
        while (THREADS.getCurrentThreadCpuTime() < end) {
          Curfew.current().checkpoint();
        }
      }
    }
  }

  /** Stands for a connection pool. It takes the size that the latest request gives it. */
  static final class Pool extends Semaphore {
    private static final long serialVersionUID = 1;

    private int size;

    Pool() {
      super(0, true);
    }

    void sleepIn(int slots, long micros) throws InterruptedException {
      resize(slots);
      acquire();
      try {
        TimeUnit.MICROSECONDS.sleep(micros);
      } finally {
        release();
      }
    }

    private synchronized void resize(int slots) {
      if (slots > size) {
        release(slots - size);
      } else {
        reducePermits(size - slots);
      }
      size = slots;
    }
  }
}
