package dev.curfew.internal.scope;

import dev.curfew.ContextCarrier;
import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.CurfewClock;
import dev.curfew.internal.base.ElasticPool;
import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.base.WorkThreads;
import dev.curfew.internal.stack.SparedLibraries;
import dev.curfew.internal.stack.WarmUp;
import dev.curfew.internal.timer.Alarm;
import dev.curfew.internal.timer.Stripe;
import dev.curfew.internal.timer.Timer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a set of scopes share: the clock, the timer, the threads and the settings. */
public final class ScopeRuntime {
  /**
   * A runtime's settings. Times are in nanoseconds.
   *
   * @param clock null for the system's, which is then read without a virtual call
   * @param realTime for waits on real threads and resources, if the clock is not real
   * @param pools makes the threads of each lane
   */
  public record Settings(
      @Nullable CurfewClock clock,
      @Nullable Timer realTime,
      Function<Lane, Executor> pools,
      long gracePeriod,
      long cleanUpTime,
      long shutdownWait,
      boolean observeOnly,
      SparedLibraries sparedLibraries,
      List<ContextCarrier> carriers,
      @Nullable ScopeObserver observer) {}

  private enum State {
    RUNNING,
    CLOSING,
    CLOSED
  }

  private final Settings settings;
  private final Object facade;
  private final @Nullable CurfewClock clock;
  private final long origin;
  private final Timer timer;
  private final Log log;
  private final Map<Lane, Executor> pools = new EnumMap<>(Lane.class);
  private final WorkThreads workThreads = new WorkThreads();
  private final AtomicReference<State> state = new AtomicReference<>(State.RUNNING);

  public ScopeRuntime(Settings settings, Object facade) {
    this.settings = settings;
    this.facade = facade;
    clock = settings.clock;
    origin = clock == null ? System.nanoTime() : clock.nanoTime();
    log = new Log(this::now);

    for (Lane lane : Lane.values()) {
      pools.put(lane, settings.pools.apply(lane));
    }
    timer =
        new Timer(
            this::now,
            clock instanceof CurfewClock.Stepped,
            () -> WarmUp.once(poolOf(Lane.INTERRUPT)));
  }

  /** Nanoseconds since this runtime was made. */
  public long now() {
    return (clock == null ? System.nanoTime() : clock.nanoTime()) - origin;
  }

  public Settings settings() {
    return settings;
  }

  /** The public runtime. */
  public Object facade() {
    return facade;
  }

  public Timer timer() {
    return timer;
  }

  public Log log() {
    return log;
  }

  public WorkThreads workThreads() {
    return workThreads;
  }

  public @Nullable Snapshot captureContext() {
    return settings.carriers.isEmpty() ? null : Carriers.capture(settings.carriers);
  }

  /** Runs a job on another thread, for a caller that holds no lock. */
  public void run(Lane lane, Runnable job) {
    poolOf(lane).execute(clock instanceof CurfewClock.Stepped stepped ? stepped.track(job) : job);
  }

  /** Runs a job at a time on this runtime's clock. */
  public Alarm runAt(long time, Lane lane, Runnable job) {
    return Alarm.at(timer.wheel(Stripe.ofThisThread()), time, due -> run(lane, due), job);
  }

  public Alarm runAfter(long delay, Lane lane, Runnable job) {
    return runAt(Nanos.plus(now(), delay), lane, job);
  }

  /** Runs a job after a pause in real time, even under a manual clock. */
  public Alarm runAfterRealTime(long delay, Lane lane, Runnable job) {
    return afterRealTime(delay, () -> run(lane, job));
  }

  /** The same for an effect that never blocks, which runs on the timer. */
  public Alarm afterRealTime(long delay, Runnable effect) {
    Timer real = settings.realTime == null ? timer : settings.realTime;
    long time = Nanos.plus(real.now(), delay);
    return Alarm.at(real.wheel(Stripe.ofThisThread()), time, Runnable::run, effect);
  }

  private Executor poolOf(Lane lane) {
    return Objects.requireNonNull(pools.get(lane));
  }

  /** Whether work may no longer start. Some work may while the runtime waits for it to close. */
  boolean refuses(boolean outlastsShutdown) {
    State now = state.get();
    return now == State.CLOSED || (now == State.CLOSING && !outlastsShutdown);
  }

  /** Returns false if somebody else has begun already. */
  boolean beginClosing() {
    return state.compareAndSet(State.RUNNING, State.CLOSING);
  }

  void finishClosing() {
    state.set(State.CLOSED);
  }

  /** From now on threads leave as soon as they are idle. Returns those that are leaving now. */
  List<Thread> dismissThreads() {
    List<Thread> leaving = new ArrayList<>(timer.dismiss());
    leaving.addAll(workThreads.dismiss());
    for (Executor threads : pools.values()) {
      if (threads instanceof ElasticPool pool) {
        leaving.addAll(pool.dismiss());
      }
    }
    return leaving;
  }
}
