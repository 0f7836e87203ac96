package dev.curfew.spring;

import dev.curfew.Bulkhead;
import dev.curfew.Curfew;
import dev.curfew.spring.CurfewProperties.NamedCurfew;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The application's named curfews and bulkheads: those of {@code curfew.curfews} and {@code
 * curfew.bulkheads}, and every {@link Bulkhead} bean. It is a bean, and immutable.
 */
public final class Curfews {
  private final Map<String, NamedCurfew> settings;
  private final Map<String, Bulkhead> bulkheads = new TreeMap<>();
  private final Map<String, Curfew> curfews = new TreeMap<>();

  Curfews(CurfewProperties properties, List<Bulkhead> beans) {
    settings = properties.curfews();
    beans.forEach(this::add);
    properties
        .bulkheads()
        .forEach(
            (name, limit) ->
                add(
                    limit.adaptive()
                        ? Bulkhead.adaptive(name)
                        : Bulkhead.of(name, limit.maxRunning(), limit.maxQueued())));
    for (String name : settings.keySet()) {
      curfews.put(name, build(name, name));
    }
  }

  /**
   * The curfew of {@code curfew.curfews.<name>}.
   *
   * @throws IllegalArgumentException if there is none; the message lists the names
   */
  public Curfew get(String name) {
    return find(curfews, name, "curfew.curfews");
  }

  /**
   * The bulkhead with this name.
   *
   * @throws IllegalArgumentException if there is none; the message lists the names
   */
  public Bulkhead bulkhead(String name) {
    return find(bulkheads, name, "curfew.bulkheads");
  }

  /** Every named bulkhead, in the order of their names. */
  public List<Bulkhead> bulkheads() {
    return List.copyOf(bulkheads.values());
  }

  /** A curfew with the settings of {@code curfew.curfews.<entry>}, whose scopes have this name. */
  public Curfew build(String entry, String name) {
    NamedCurfew setting = find(settings, entry, "curfew.curfews");
    Duration budget = setting.budget();
    Duration reserve = setting.reserve();
    String bulkhead = setting.bulkhead();
    Curfew curfew = budget == null ? Curfew.inherit(name) : Curfew.of(name, budget);
    if (reserve != null) {
      curfew = curfew.withReserve(reserve);
    }
    if (bulkhead != null) {
      String user = "curfew.bulkheads, for curfew.curfews." + entry + ".bulkhead";
      curfew = curfew.withBulkhead(find(bulkheads, bulkhead, user));
    }
    if (!setting.interrupt()) {
      curfew = curfew.withoutInterrupt();
    } else if (setting.immediateInterrupt()) {
      curfew = curfew.withImmediateInterrupt();
    }
    return setting.detached() ? curfew.detached() : curfew;
  }

  private void add(Bulkhead bulkhead) {
    if (bulkheads.putIfAbsent(bulkhead.name(), bulkhead) != null) {
      throw new IllegalArgumentException(
          "two bulkheads are named \"" + bulkhead.name() + "\"; rename one, or share it");
    }
  }

  private static <T> T find(Map<String, T> named, String name, String where) {
    T found = named.get(name);
    if (found == null) {
      throw new IllegalArgumentException(
          "there is no \"" + name + "\" in " + where + "; the names are " + named.keySet());
    }
    return found;
  }
}
