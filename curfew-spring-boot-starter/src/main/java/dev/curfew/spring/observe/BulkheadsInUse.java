package dev.curfew.spring.observe;

import dev.curfew.Bulkhead;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewScope;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/** The configured bulkheads, and those of routes and constants, which show when they are used. */
final class BulkheadsInUse implements CurfewListener {
  private static final int MAX_BULKHEADS = 200;

  /** Guarded by this. Weak, so that a bulkhead which the program has dropped drops out. */
  private final Set<Bulkhead> known = Collections.newSetFromMap(new WeakHashMap<>());

  /** The latest of each name. It spares a known bulkhead's scopes from taking the lock. */
  private final Map<String, WeakReference<Bulkhead>> latest = new ConcurrentHashMap<>();

  BulkheadsInUse(List<Bulkhead> configured) {
    known.addAll(configured);
  }

  @Override
  public CurfewListener opened(CurfewScope scope) {
    scope.report().bulkhead().filter(this::mayBeNew).ifPresent(this::add);
    return this;
  }

  synchronized List<Bulkhead> byName() {
    return known.stream().sorted(Comparator.comparing(Bulkhead::name)).toList();
  }

  private boolean mayBeNew(Bulkhead bulkhead) {
    WeakReference<Bulkhead> namesake = latest.get(bulkhead.name());
    return namesake == null || !namesake.refersTo(bulkhead);
  }

  private synchronized void add(Bulkhead bulkhead) {
    if (known.size() < MAX_BULKHEADS || known.contains(bulkhead)) {
      known.add(bulkhead);
      latest.values().removeIf(each -> each.refersTo(null));
      latest.put(bulkhead.name(), new WeakReference<>(bulkhead));
    }
  }
}
