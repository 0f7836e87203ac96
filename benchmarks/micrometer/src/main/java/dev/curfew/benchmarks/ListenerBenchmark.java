package dev.curfew.benchmarks;

import dev.curfew.CurfewListener;
import dev.curfew.diagnostics.FlightRecorderEvents;
import dev.curfew.diagnostics.Timeline;
import dev.curfew.micrometer.CurfewMetrics;
import dev.curfew.micrometer.CurfewObservations;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;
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
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What each listener adds to a tree of scopes, from its opening to its end. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgs = "-Xss16m")
public class ListenerBenchmark {
  @Param({"none", "metrics", "spans", "timeline", "recorder"})
  public String listener = "";

  @Param({"deep:1", "deep:100", "deep:1000", "wide:100", "wide:1000"})
  public String tree = "";

  private Trees trees = new Trees("deep:1", null);
  private @Nullable Recording recording;

  @Setup
  public void listen() {
    trees =
        new Trees(
            tree,
            switch (listener) {
              case "none" -> null;
              case "metrics" -> new CurfewMetrics(new SimpleMeterRegistry());
              case "spans" -> new CurfewObservations(MicrometerBenchmark.observations());
              case "timeline" -> Timeline.ofTimeouts(50);
              case "recorder" -> record();
              default -> throw new IllegalArgumentException("no listener is named " + listener);
            });
  }

  @TearDown
  public void close() {
    if (recording != null) {
      recording.close();
    }
  }

  @Benchmark
  public Object inTime() {
    return trees.inTime();
  }

  @Benchmark
  public Object timedOut() {
    return trees.timedOut();
  }

  private CurfewListener record() {
    recording = new Recording();
    recording.setToDisk(false);
    recording.start();
    return new FlightRecorderEvents();
  }
}
