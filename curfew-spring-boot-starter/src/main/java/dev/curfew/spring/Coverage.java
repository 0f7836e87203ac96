package dev.curfew.spring;

import dev.curfew.spring.internal.Log;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** What a stop can and cannot reach in this application, as far as the starter knows. A bean. */
public final class Coverage {
  /**
   * One finding.
   *
   * @param subject such as {@code DataSource dataSource} or {@code Client disconnects}
   * @param covered whether it works in full
   * @param detail how, or why not
   */
  public record Finding(String subject, boolean covered, String detail) {}

  /** Bounded by the application's beans and classes. */
  private final Map<String, Finding> findings = new ConcurrentSkipListMap<>();

  Coverage() {}

  /** The findings by subject. That of an HTTP client appears when the client is built. */
  public List<Finding> findings() {
    return List.copyOf(findings.values());
  }

  /** Records that a stop reaches the subject, and how. */
  public void covered(String subject, String how) {
    findings.put(subject, new Finding(subject, true, how));
  }

  /** Records that a property keeps a stop from reaching the subject. */
  public void turnedOff(String subject, String property) {
    findings.put(subject, new Finding(subject, false, "turned off by " + property));
  }

  /** Records that a stop does not reach the subject, and warns once. */
  public void notCovered(String subject, String why) {
    Finding before = findings.put(subject, new Finding(subject, false, why));
    if (before == null || before.covered()) {
      Log.LOGGER.log(Level.WARNING, subject + ": " + why);
    }
  }
}
