package dev.curfew;

import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Nanos;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A snapshot of work that has outlived its stop.
 *
 * @param name the name of its curfew
 * @param path the names from the outermost scope down to it
 * @param tags its tags, with those that it inherits
 * @param overrun the time since the stop; zero for work left at shutdown that was never stopped
 * @param stack where its thread is; empty if it has none, as when it waits for a future or a hold
 */
public record Straggler(
    String name,
    String path,
    Map<String, String> tags,
    Duration overrun,
    List<StackTraceElement> stack) {

  /** One line that names the work, then its stack. */
  @Override
  public String toString() {
    return Log.plain(path + (tags.isEmpty() ? "" : " " + tags))
        + " is still running"
        + (overrun.isZero() ? "" : " " + Nanos.format(Nanos.of(overrun)) + " after its stop")
        + stack.stream().map(line -> "\n\tat " + line).collect(Collectors.joining());
  }
}
