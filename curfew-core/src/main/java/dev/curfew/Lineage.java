package dev.curfew;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a scope takes from its ancestors, worked out only when somebody asks. */
final class Lineage {
  private static final int LONGEST_PATH = 16;

  private Lineage() {}

  /** "order-page > stock", without the top of a very deep tree. */
  static String path(Scope scope) {
    ArrayDeque<String> names = new ArrayDeque<>();
    Scope next = scope;
    for (; next != null && names.size() < LONGEST_PATH; next = next.parent) {
      names.addFirst(next.curfew.name);
    }
    return (next == null ? "" : "... > ") + String.join(" > ", names);
  }

  /** The tags of a scope and its ancestors. For each key the nearest wins. */
  static Map<String, String> tags(Scope scope) {
    return tags(scope, Map.of());
  }

  /** The same, climbing no further than an ancestor whose tags are known. */
  static Map<String, String> tags(Scope scope, Map<Scope, Map<String, String>> known) {
    Map<String, String> tags = new LinkedHashMap<>();
    scope.update(
        () -> {
          Scope next = scope;
          for (; next != null && !known.containsKey(next); next = next.parent) {
            if (next.ledger != null) {
              next.ledger.tags().forEach(tags::putIfAbsent);
            }
            next.curfew.tags.forEach(tags::putIfAbsent);
          }
          if (next != null) {
            known.getOrDefault(next, Map.of()).forEach(tags::putIfAbsent);
          }
        });
    return Collections.unmodifiableMap(tags);
  }

  /** The path and the tags, for a message. */
  static String describe(Scope scope) {
    Map<String, String> tags = tags(scope);
    return Log.plain(path(scope) + (tags.isEmpty() ? "" : " " + tags));
  }

  /** Whether a scope is work of another. Outside any curfew, that is whatever is not detached. */
  static boolean belongsTo(Scope scope, @Nullable Scope owner) {
    if (owner == null) {
      return scope.parent == null && !scope.curfew.detached;
    }
    Scope next = scope.parent;
    while (next != null && next != owner) {
      next = next.parent;
    }
    return next != null;
  }
}
