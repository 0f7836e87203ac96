package dev.curfew.spring;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says at start-up if the application's Spring Boot is not one that the starter is tested on. */
final class SupportedVersions {
  private static final Pattern MAJOR_AND_MINOR = Pattern.compile("(\\d{1,3})\\.(\\d{1,2})\\b");
  private static final int OLDEST = 3_03;
  private static final int NEWEST = 4_02;

  private SupportedVersions() {}

  /** A repackaged jar may have no version, and nothing is said then. */
  static void check(@Nullable String bootVersion, Coverage coverage) {
    Matcher parts = MAJOR_AND_MINOR.matcher(bootVersion == null ? "" : bootVersion);
    if (!parts.lookingAt()) {
      return;
    }
    int line = Integer.parseInt(parts.group(1)) * 100 + Integer.parseInt(parts.group(2));
    if (line < OLDEST || line > NEWEST) {
      coverage.notCovered(
          "Spring Boot " + bootVersion,
          "the starter is tested on 3.3 to 4.2. On this version, async answers, disconnects and the"
              + " stopping of HTTP clients are not covered by its tests.");
    }
  }
}
