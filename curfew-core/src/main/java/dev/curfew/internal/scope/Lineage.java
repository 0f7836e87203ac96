package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.UNKNOWN;

import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Nanos;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a scope takes from its ancestors, worked out only when somebody asks. */
public final class Lineage {
  private static final int LONGEST_PATH = 16;

  private Lineage() {}

  /** "order-page > stock", without the top of a very deep tree. */
  public static String path(Scope scope) {
    ArrayDeque<String> names = new ArrayDeque<>();
    Scope next = scope;
    for (; next != null && names.size() < LONGEST_PATH; next = next.parent()) {
      names.addFirst(next.settings().name());
    }
    return (next == null ? "" : "... > ") + String.join(" > ", names);
  }

  /** The tags that a scope shows: its ancestors', its own, and those that it does not pass on. */
  public static Map<String, String> tags(Scope scope) {
    return withLocalTags(scope, inheritable(scope, Map.of()));
  }

  static Map<String, String> withLocalTags(Scope scope, Map<String, String> others) {
    Map<String, Object> local = scope.readDetails(ScopeDetails::localTags);
    if (local.isEmpty()) {
      return others;
    }
    Map<String, String> tags = new LinkedHashMap<>(others);
    local.forEach(
        (key, value) -> tags.compute(key, (same, old) -> Objects.toString(value.toString(), old)));
    return Collections.unmodifiableMap(tags);
  }

  /** For each key the nearest wins. It climbs no further than an ancestor whose tags are known. */
  static Map<String, String> inheritable(Scope scope, Map<Scope, Map<String, String>> known) {
    Map<String, String> tags = new LinkedHashMap<>();
    Runnable collect =
        () -> {
          Scope next = scope;
          for (; next != null && !known.containsKey(next); next = next.parent()) {
            next.ownTags().forEach(tags::putIfAbsent);
          }
          if (next != null) {
            known.getOrDefault(next, Map.of()).forEach(tags::putIfAbsent);
          }
        };
    scope.stripe().update(collect);
    return Collections.unmodifiableMap(tags);
  }

  /** The path and the tags, for a message. */
  public static String describe(Scope scope) {
    return describe(scope, tags(scope));
  }

  static String describe(Scope scope, Map<String, String> tags) {
    return Log.plain(path(scope) + (tags.isEmpty() ? "" : " " + tags));
  }

  /** The same, with how the scope has fared. */
  public static String summary(Scope scope) {
    long now = scope.runtime().now();
    String outcome = describe(scope) + ": " + scope.verdict();
    long stoppedAt = scope.readDetails(ScopeDetails::stoppedAt);
    long endedAt = scope.readDetails(ScopeDetails::endedAt);
    String doubt = scope.<@Nullable String>readDetails(ScopeDetails::doubt);
    long overrun = (endedAt == UNKNOWN ? now : endedAt) - stoppedAt;
    return outcome
        + (stoppedAt == UNKNOWN ? "" : ", overrun " + Nanos.format(overrun))
        + (scope.readDetails(ScopeDetails::cleanUpCut) ? ", its clean-up was cut" : "")
        + (doubt == null ? "" : ", unconfirmed: " + Log.plain(doubt));
  }

  /** Whether work was begun under the same parent as a scope, and not under that scope itself. */
  public static boolean isBeside(Scope work, Scope scope) {
    return work != scope && belongsTo(work, scope.parent()) && !belongsTo(work, scope);
  }

  /** Whether a scope is work of another. Outside any curfew, that is whatever is not detached. */
  public static boolean belongsTo(Scope scope, @Nullable Scope owner) {
    if (owner == null) {
      return scope.parent() == null && !scope.settings().detached();
    }
    Scope next = scope.parent();
    while (next != null && next != owner) {
      next = next.parent();
    }
    return next != null;
  }
}
