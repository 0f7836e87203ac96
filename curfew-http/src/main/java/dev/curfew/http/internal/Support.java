package dev.curfew.http.internal;

import java.lang.System.Logger.Level;
import java.lang.module.ModuleDescriptor.Version;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Says what is not covered, when a client is wrapped and not during an outage. */
public final class Support {
  /** Bounded by the adapters' own messages. */
  private static final Set<String> SAID = ConcurrentHashMap.newKeySet();

  private Support() {}

  /**
   * Warns unless a library's version is at least {@code oldest} and below {@code tooNew}.
   *
   * @param found null if the library does not tell, as in a shaded jar; nothing is said then
   * @return the warning, or null
   */
  public static @Nullable String checkVersion(
      String library, @Nullable String found, String oldest, String tooNew) {
    if (found == null || !found.matches("\\d+\\.\\d+.*")) {
      return null;
    }
    Version version = Version.parse(found.split("[^\\d.]", 2)[0]);
    if (version.compareTo(Version.parse(oldest)) < 0
        || version.compareTo(Version.parse(tooNew)) >= 0) {
      return warn(
          ("%s %s is not covered: a stop may leave its calls open, or they may fail under a"
                  + " curfew. Use a version from %s and below %s.")
              .formatted(library, found, oldest, tooNew));
    }
    return null;
  }

  /** Logs a warning, the first time that it is given, and returns it. */
  public static String warn(String message) {
    if (SAID.add(message)) {
      System.getLogger("dev.curfew.http").log(Level.WARNING, message);
    }
    return message;
  }
}
