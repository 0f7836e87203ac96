package dev.curfew.benchmarks;

import dev.curfew.ContextCarrier;
import dev.curfew.Registration;
import dev.curfew.diagnostics.Timeline;
import dev.curfew.micrometer.ContextPropagation;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The peers of {@link ListenerBenchmark}, which are Micrometer's own timer and observations. Also
 * context carriers beside Micrometer's snapshot, and the timeline's text.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgs = "-Xss16m")
public class MicrometerBenchmark {
  private final Timer timer = new SimpleMeterRegistry().timer("alone");
  private final ObservationRegistry observations = observations();
  private final ThreadLocal<String> user = ThreadLocal.withInitial(() -> "ann");
  private final ContextRegistry context =
      new ContextRegistry().registerThreadLocalAccessor("user", user);
  private final ContextSnapshotFactory snapshots =
      ContextSnapshotFactory.builder().contextRegistry(context).clearMissing(true).build();
  private final ContextCarrier carrier = ContextPropagation.of(context);
  private int result = 7;

  /** Its handler does nothing, so that no tracer's cost hides the observation's. */
  static ObservationRegistry observations() {
    ObservationRegistry registry = ObservationRegistry.create();
    registry.observationConfig().observationHandler(context -> true);
    return registry;
  }

  @Benchmark
  public int timer() {
    return timer.record((IntSupplier) () -> result);
  }

  @Benchmark
  public int nestedObservations(Depth depth) {
    return observe(depth.depth);
  }

  @Benchmark
  public String snapshot() {
    try (ContextSnapshot.Scope ignored = snapshots.captureAll().setThreadLocals()) {
      return user.get();
    }
  }

  @Benchmark
  public String carrier() {
    try (Registration ignored = carrier.capture().restore()) {
      return user.get();
    }
  }

  @Benchmark
  public String waterfall(Kept kept) {
    return kept.timeline.trees().get(0).toString();
  }

  /** With the keys that a scope's span has. */
  private int observe(int depth) {
    return depth == 0
        ? result
        : Observation.createNotStarted("scope", observations)
            .contextualName("page")
            .highCardinalityKeyValue("name", "page")
            .highCardinalityKeyValue("budget", "10000")
            .highCardinalityKeyValue("order", "42")
            .lowCardinalityKeyValue("outcome", "success")
            .observe(() -> observe(depth - 1));
  }

  @State(Scope.Benchmark)
  public static class Depth {
    @Param({"1", "100", "1000"})
    public int depth;
  }

  /** A timeline with one tree that timed out. A tree shows 128 scopes at most. */
  @State(Scope.Benchmark)
  public static class Kept {
    @Param({"deep:12", "deep:120", "wide:12", "wide:120"})
    public String shape = "";

    final Timeline timeline = Timeline.ofTimeouts(1);

    @Setup
    public void timeOut() {
      new Trees(shape, timeline).timedOut();
    }
  }
}
