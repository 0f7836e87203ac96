package dev.curfew;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The clock, timer, threads, listeners and context carriers behind a set of scopes. Most programs
 * need only the {@link #global()} one.
 *
 * <p>Its threads are daemons that start on demand and leave after five to ten idle seconds: one
 * timer, and up to 512 <i>stop threads</i>, which interrupt work, run stop actions and answer tasks
 * that time out.
 */
public final class CurfewRuntime implements AutoCloseable {
  private static final int MAX_STOP_THREADS = 512;
  private static final int MAX_PLATFORM_TASKS = 10_000;

  private static final CurfewRuntime BUILT_IN = builder().build();

  /** Those made global, oldest first. Guarded by itself. */
  private static final List<CurfewRuntime> INSTALLED = new ArrayList<>();

  private static volatile CurfewRuntime global = BUILT_IN;

  final long grace;
  final boolean observeOnly;
  final @Nullable Listeners listener;
  final Timer timer;
  final Log log;

  /** Its queue needs no bound of its own: it holds a few jobs for each scope that is stopping. */
  final Executor stopThreads;

  final Executor workThreads =
      Threads.HAVE_VIRTUAL
          ? job -> Threads.forWork(job).start()
          : new ElasticPool("curfew-work", MAX_PLATFORM_TASKS, MAX_PLATFORM_TASKS);

  /** Null for the system's, which is then read without a virtual call. */
  private final @Nullable CurfewClock clock;

  private final boolean threadless;
  private final long origin;
  private final List<ContextCarrier> carriers;
  private final Shutdown shutdown;

  private CurfewRuntime(Builder builder) {
    grace = builder.grace;
    threadless = builder.threadless;
    stopThreads =
        threadless
            ? Runnable::run
            : new ElasticPool("curfew-stop", MAX_STOP_THREADS, Integer.MAX_VALUE);
    observeOnly = builder.observeOnly;
    listener = builder.listeners.isEmpty() ? null : new Listeners(List.copyOf(builder.listeners));
    carriers = List.copyOf(builder.carriers);
    clock = builder.clock;
    origin = clock == null ? System.nanoTime() : clock.nanoTime();
    log = new Log(this::now);
    timer = new Timer(this, clock instanceof CurfewClock.Stepped);
    shutdown = new Shutdown(this, builder.shutdownWait);
  }

  /** The runtime of scopes that neither name one nor have a parent. */
  public static CurfewRuntime global() {
    return global;
  }

  /** Starts on a runtime with the system's clock and no listener. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Makes this the {@link #global()} runtime, so that curfews kept in constants use its clock,
   * listeners and carriers. The one before comes back when the result or this runtime is closed.
   */
  public Registration makeGlobal() {
    synchronized (INSTALLED) {
      INSTALLED.remove(this);
      INSTALLED.add(this);
      global = this;
    }
    return this::uninstall;
  }

  /** How long stopped work has to end before it is a straggler and its resource is aborted. */
  public Duration gracePeriod() {
    return Duration.ofNanos(grace);
  }

  /** See {@link Builder#observeOnly}. */
  public boolean isObserveOnly() {
    return observeOnly;
  }

  /**
   * The work that is still running one grace period after its stop, oldest first, each with its
   * stack now.
   */
  public List<Straggler> stragglers() {
    return Stragglers.describe(Census.stragglers(this));
  }

  /**
   * All work that has not ended, stopped or not, each with its stack now. It takes time in
   * proportion to the work in flight, so it is for tests and diagnosis.
   */
  public List<Straggler> unfinished() {
    return Stragglers.describe(Census.working(this));
  }

  /**
   * Refuses new work and cancels the rest, then waits a bounded time for it to end. Detached work,
   * and work past its point of no return, may go on and start more during that wait. What is left
   * is reported to the log and the listeners as stragglers.
   *
   * @throws IllegalStateException for the built-in global runtime, which everyone shares
   */
  @Override
  public void close() {
    if (this == BUILT_IN) {
      throw new IllegalStateException(
          "the built-in runtime is shared and needs no closing; build your own to close it");
    }
    shutdown.run();
    uninstall();
  }

  /** Nanoseconds since this runtime was made. */
  long now() {
    return (clock == null ? System.nanoTime() : clock.nanoTime()) - origin;
  }

  boolean refuses(Scope scope) {
    return shutdown.refuses(scope);
  }

  ContextCarrier.@Nullable Snapshot capture() {
    return carriers.isEmpty() ? null : Carriers.capture(carriers);
  }

  Runnable track(Runnable job) {
    return clock instanceof CurfewClock.Stepped stepped ? stepped.track(job) : job;
  }

  /** Runs a job on a stop thread, for a caller that holds no stripe. */
  void deliver(Runnable job) {
    stopThreads.execute(track(job));
  }

  Wheel localWheel() {
    return timer.wheel(Stripe.indexOfThisThread());
  }

  Wheel realTimeWheel(Stripe stripe) {
    return (clock instanceof CurfewClock.Stepped && !threadless ? BUILT_IN : this)
        .timer.wheel(stripe.index);
  }

  private void uninstall() {
    synchronized (INSTALLED) {
      INSTALLED.remove(this);
      global = INSTALLED.isEmpty() ? BUILT_IN : INSTALLED.get(INSTALLED.size() - 1);
    }
  }

  /** The settings of a runtime. Not safe for several threads. */
  public static final class Builder {
    private @Nullable CurfewClock clock;
    private long grace = Duration.ofMillis(500).toNanos();
    private long shutdownWait = Duration.ofSeconds(5).toNanos();
    private boolean observeOnly;
    private final List<CurfewListener> listeners = new ArrayList<>();
    private final List<ContextCarrier> carriers = new ArrayList<>();

    /** For exploring interleavings: stops are delivered by the thread that causes them. */
    boolean threadless;

    private Builder() {}

    /** The default is {@link System#nanoTime()}. */
    public Builder clock(CurfewClock clock) {
      this.clock = Require.present(clock, "clock");
      return this;
    }

    /** See {@link CurfewRuntime#gracePeriod()}. The default is 500 ms. */
    public Builder gracePeriod(Duration gracePeriod) {
      this.grace = Require.length(gracePeriod, "gracePeriod");
      return this;
    }

    /** The longest that {@link CurfewRuntime#close()} waits, in real time. The default is 5 s. */
    public Builder shutdownWait(Duration shutdownWait) {
      this.shutdownWait = Require.length(shutdownWait, "shutdownWait");
      return this;
    }

    /**
     * Turns enforcement off, to try budgets on real traffic. Scopes have no deadline and bulkheads
     * admit everything; a budget that runs out is reported to {@link CurfewListener#overdue}. What
     * the program itself asks for, such as a cancel or a task's {@code orTimeout}, still happens.
     */
    public Builder observeOnly(boolean observeOnly) {
      this.observeOnly = observeOnly;
      return this;
    }

    /** Adds a listener. They are called in the order added. */
    public Builder listener(CurfewListener listener) {
      listeners.add(Require.present(listener, "listener"));
      return this;
    }

    /** Adds a context carrier. They are restored in the order added. */
    public Builder contextCarrier(ContextCarrier carrier) {
      carriers.add(Require.present(carrier, "carrier"));
      return this;
    }

    /** Makes the runtime. It starts no thread until it is used. */
    public CurfewRuntime build() {
      CurfewRuntime runtime = new CurfewRuntime(this);
      if (clock instanceof CurfewClock.Stepped stepped) {
        stepped.attach(runtime.timer::fireDue);
      }
      return runtime;
    }
  }
}
