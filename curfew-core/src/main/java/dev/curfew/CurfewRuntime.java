package dev.curfew;

import dev.curfew.internal.base.Require;
import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.OpenScopes;
import dev.curfew.internal.scope.ScopeRuntime;
import dev.curfew.internal.scope.Shutdown;
import dev.curfew.internal.scope.Stragglers;
import dev.curfew.internal.stack.SparedLibraries;
import dev.curfew.internal.timer.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The clock, timer, threads, listeners and context carriers behind a set of scopes. Most programs
 * need only the {@link #global()} one.
 *
 * <p>Its threads are daemons that start on demand and leave after five to ten idle seconds: one
 * timer, and separate pools for interrupts, cancels, aborts, answers and the application's
 * callbacks.
 */
public final class CurfewRuntime implements AutoCloseable {
  private static final CurfewRuntime BUILT_IN = builder().build();

  /** Those made global, oldest first. Guarded by itself. */
  private static final List<CurfewRuntime> INSTALLED = new ArrayList<>();

  private static volatile CurfewRuntime global = BUILT_IN;

  private final ScopeRuntime scopes;

  /** {@code realTime} serves the waits that a manual clock must not hold up. */
  CurfewRuntime(Builder builder, Function<Lane, Executor> pools, @Nullable Timer realTime) {
    ScopeRuntime.Settings settings =
        new ScopeRuntime.Settings(
            builder.clock,
            realTime,
            pools,
            builder.grace,
            builder.cleanUpTime,
            builder.shutdownWait,
            builder.observeOnly,
            new SparedLibraries(builder.sparedLibraries),
            List.copyOf(builder.carriers),
            builder.listeners.isEmpty() ? null : new Listeners(List.copyOf(builder.listeners)));
    scopes = new ScopeRuntime(settings, this);
    if (builder.clock instanceof CurfewClock.Stepped stepped) {
      stepped.attach(scopes.timer()::fireDue);
    }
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
    return Duration.ofNanos(scopes.settings().gracePeriod());
  }

  /** How long a stop waits for one thread's clean-up, in all. */
  public Duration cleanUpTime() {
    return Duration.ofNanos(scopes.settings().cleanUpTime());
  }

  /** See {@link Builder#observeOnly}. */
  public boolean isObserveOnly() {
    return scopes.settings().observeOnly();
  }

  /**
   * The work that is still running one grace period after its stop, oldest first, each with its
   * stack now.
   */
  public List<Straggler> stragglers() {
    return Stragglers.describe(OpenScopes.stragglers(scopes));
  }

  /**
   * All work that has not ended, stopped or not, each with its stack now. It takes time in
   * proportion to the work in flight, so it is for tests and diagnosis.
   */
  public List<Straggler> unfinished() {
    return Stragglers.describe(OpenScopes.working(scopes));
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
    Shutdown.run(scopes);
    uninstall();
  }

  ScopeRuntime scopes() {
    return scopes;
  }

  static ScopeRuntime globalScopes() {
    return global.scopes;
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
    private long cleanUpTime = Duration.ofSeconds(2).toNanos();
    private final List<String> sparedLibraries = new ArrayList<>();
    private long shutdownWait = Duration.ofSeconds(5).toNanos();
    private boolean observeOnly;
    private final List<CurfewListener> listeners = new ArrayList<>();
    private final List<ContextCarrier> carriers = new ArrayList<>();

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

    /** See {@link CurfewRuntime#cleanUpTime()}. The default is 2 s. */
    public Builder cleanUpTime(Duration cleanUpTime) {
      this.cleanUpTime = Require.length(cleanUpTime, "cleanUpTime");
      return this;
    }

    /**
     * Adds code that an interrupt damages to the built-in list, so that a stop spares it as it does
     * clean-up.
     *
     * @param code the start of a class name, such as {@code com.acme.index.}, which may be followed
     *     by a method, as in {@code com.acme.Index#write}
     */
    public Builder spareLibrary(String code) {
      sparedLibraries.add(SparedLibraries.check(Require.present(code, "code")));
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
      Timer realTime = clock instanceof CurfewClock.Stepped ? BUILT_IN.scopes.timer() : null;
      return new CurfewRuntime(this, Lane::newPool, realTime);
    }
  }
}
