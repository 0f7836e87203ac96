package dev.curfew;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jetbrains.lincheck.util.AnalysisSectionsKt.enterIgnoredSection;
import static org.jetbrains.lincheck.util.AnalysisSectionsKt.leaveIgnoredSection;

import dev.curfew.internal.scope.Lane;
import dev.curfew.internal.scope.OpenScopes;
import dev.curfew.internal.thread.Handshake;
import java.io.File;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jetbrains.lincheck.Lincheck;
import org.jetbrains.lincheck.jvm.agent.LincheckInstrumentation;

/**
 * One run of a scenario under Lincheck's model checker, on a runtime with no threads of its own:
 * stops are delivered by the thread that causes them.
 *
 * <p>The checker tries its switches in order, and would spend them all on the set-up. So it is
 * turned on only while threads race.
 */
final class Exploration implements CurfewClock.Stepped, Executor {
  private static final Duration BUDGET = Duration.ofNanos(50);

  final List<Runnable> queued = new ArrayList<>();
  final AtomicInteger discarded = new AtomicInteger();
  final Curfew curfew;

  private final CurfewRuntime runtime;
  private final List<Thread> threads = new ArrayList<>();
  private List<Runnable> heldBack;
  private Runnable fireDue;
  private volatile long now;
  private volatile Throwable error;

  private Exploration() {
    runtime = new CurfewRuntime(CurfewRuntime.builder().clock(this), this::threadsOf, null);
    curfew =
        Curfew.of("work", BUDGET)
            .withRuntime(runtime)
            .withExecutor(this)
            .withDiscard(value -> discarded.incrementAndGet());
  }

  /** The scenario returns how its race went. A search that finds only one way has not raced. */
  static void explore(int schedules, Function<Exploration, Object> scenario) {
    Set<Object> ways = new HashSet<>();
    Lincheck.runConcurrentTest(
        schedules,
        () -> {
          enterIgnoredSection();
          try {
            if (ways.isEmpty()) {
              instrument();
            }
            Exploration run = new Exploration();
            ways.add(scenario.apply(run));
            assertThat(OpenScopes.working(run.runtime.scopes()))
                .as("scopes that have not ended")
                .isEmpty();
          } finally {
            leaveIgnoredSection();
          }
        });
    assertThat(ways).as("the ways that the race went").hasSizeGreaterThan(1);
  }

  /** The checker instruments a class when it first sees it used, which the set-up hides from it. */
  private static void instrument() {
    for (Class<?> type : List.of(Curfew.class, Exploration.class)) {
      URI location = URI.create(type.getResource(type.getSimpleName() + ".class").toString());
      instrument(new File(location).getParentFile(), "dev.curfew.");
    }
  }

  private static void instrument(File folder, String prefix) {
    for (File file : folder.listFiles()) {
      if (file.isDirectory() && !file.getName().equals("stack")) {
        instrument(file, prefix + file.getName() + ".");
      } else if (file.getName().endsWith(".class") && !file.getName().contains("-info")) {
        LincheckInstrumentation.INSTANCE.ensureClassHierarchyIsTransformed(
            prefix + file.getName().replace(".class", ""));
      }
    }
  }

  /** No stack is looked at unless a scenario asks for it, since the checker cannot replay that. */
  private Executor threadsOf(Lane lane) {
    return job -> {
      if (lane != Lane.INTERRUPT) {
        job.run();
      } else if (heldBack != null) {
        heldBack.add(job);
      }
    };
  }

  void passDeadline() {
    now = BUDGET.toNanos();
    fireDue.run();
  }

  void race(Runnable... bodies) {
    leaveIgnoredSection();
    for (Runnable body : bodies) {
      start(new Thread(() -> keepError(body)));
    }
    joinThreads();
  }

  /** Runs work on a thread that notes its interrupts. The race begins at {@link #raceWith}. */
  WatchedThread onWatchedThread(Consumer<WatchedThread> body) {
    leaveIgnoredSection();
    WatchedThread thread =
        new WatchedThread(
            () -> {
              enterIgnoredSection();
              keepError(() -> body.accept((WatchedThread) Thread.currentThread()));
            });
    start(thread);
    joinThreads();
    assertThat(thread.strayInterrupt).as("an interrupt arrived where it must not").isFalse();
    return thread;
  }

  /** From a watched thread: starts its rival. */
  void raceWith(Runnable rival) {
    leaveIgnoredSection();
    start(new Thread(() -> keepError(rival)));
  }

  /** From a watched thread: its scope is stopped, and it races with the interrupt. */
  String raceWithInterrupt() {
    passDeadline();
    raceWith(Handshake.senderForThisFrame());
    return "value";
  }

  /** The same, with the cancel of the section that it is in. */
  String raceWithCancel() {
    List<Runnable> jobs = new ArrayList<>();
    heldBack = jobs;
    passDeadline();
    heldBack = null;
    raceWith(jobs.get(0));
    return "value";
  }

  private void start(Thread thread) {
    threads.add(thread);
    thread.start();
  }

  private void joinThreads() {
    try {
      for (int i = 0; i < threads.size(); i++) {
        threads.get(i).join();
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    } finally {
      enterIgnoredSection();
    }
    if (error != null) {
      throw new AssertionError(error);
    }
  }

  private void keepError(Runnable body) {
    try {
      body.run();
    } catch (RuntimeException | AssertionError e) {
      error = e;
    }
  }

  @Override
  public void execute(Runnable job) {
    queued.add(job);
  }

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public void attach(Runnable fireDue) {
    this.fireDue = fireDue;
  }

  @Override
  public Runnable track(Runnable job) {
    return job;
  }

  /**
   * The checker cannot switch threads around the interrupt flag, but it can around these fields.
   */
  static final class WatchedThread extends Thread {
    volatile boolean offLimits;
    volatile boolean strayInterrupt;
    volatile boolean interruptedByOther;

    WatchedThread(Runnable body) {
      super(body);
    }

    @Override
    public void interrupt() {
      if (offLimits) {
        strayInterrupt = true;
      }
      if (currentThread() != this) {
        interruptedByOther = true;
      }
      super.interrupt();
    }
  }
}
