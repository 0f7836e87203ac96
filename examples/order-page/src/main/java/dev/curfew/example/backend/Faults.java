package dev.curfew.example.backend;

import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;

/** The control that makes a dependency misbehave: {@code PUT /faults/stock/slow}. */
@RestController
public class Faults {
  /** How long a slow answer takes. */
  public static final Duration STALL = Duration.ofSeconds(3);

  public static final int BROWNOUT_ONE_IN = 4;

  private final Map<Dependency, Mode> modes = new ConcurrentHashMap<>();
  private final Map<Dependency, Duration> serviceTimes = new ConcurrentHashMap<>();

  /** Sets how long a healthy answer takes, which is no time at first. */
  public void setServiceTime(Dependency dependency, Duration time) {
    serviceTimes.put(dependency, time);
  }

  /** Applies to the calls that begin from now on. */
  @PutMapping("/faults/{dependency}/{mode}")
  public void set(@PathVariable Dependency dependency, @PathVariable Mode mode) {
    modes.put(dependency, mode);
  }

  /** How the dependency behaves now. */
  public Mode mode(Dependency dependency) {
    return modes.getOrDefault(dependency, Mode.HEALTHY);
  }

  /** How long the dependency stalls before it answers about this article. */
  public Duration stall(Dependency dependency, int sku) {
    Duration healthy = serviceTimes.getOrDefault(dependency, Duration.ZERO);
    return switch (mode(dependency)) {
      case HEALTHY -> healthy;
      case BROWNOUT -> sku % BROWNOUT_ONE_IN == 0 ? STALL : healthy;
      case SLOW, STUBBORN -> STALL;
    };
  }

  @GetMapping("/faults")
  Map<Dependency, Mode> all() {
    Map<Dependency, Mode> all = new TreeMap<>();
    for (Dependency dependency : Dependency.values()) {
      all.put(dependency, mode(dependency));
    }
    return all;
  }
}
