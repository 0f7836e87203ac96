package dev.curfew.example;

import dev.curfew.example.backend.Dependency;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The budgets and bulkhead sizes of {@code application.properties}, for pages without Curfew. */
@Component
public final class Limits {
  private final Map<Dependency, Duration> budgets = new EnumMap<>(Dependency.class);
  private final Environment settings;

  /** The limits in these settings. */
  public Limits(Environment settings) {
    this.settings = settings;
    for (Dependency dependency : Dependency.values()) {
      budgets.put(dependency, budgetOf(dependency.toString()));
    }
  }

  /** The time for a whole page. */
  public Duration pageBudget() {
    return budgetOf("page");
  }

  /** The time for one call, with its wait for a worker. */
  public Duration budget(Dependency dependency) {
    return Objects.requireNonNull(budgets.get(dependency));
  }

  /** How many calls may run at once. */
  public int workers(Dependency dependency) {
    return size(dependency, "max-running");
  }

  /** How many calls may wait for a worker. */
  public int queue(Dependency dependency) {
    return size(dependency, "max-queued");
  }

  private Duration budgetOf(String name) {
    return DurationStyle.detectAndParse(
        settings.getRequiredProperty("curfew.curfews." + name + ".budget"));
  }

  private int size(Dependency dependency, String name) {
    return settings.getRequiredProperty("curfew.bulkheads." + dependency + "." + name, int.class);
  }
}
