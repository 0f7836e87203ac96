package dev.curfew.spring.observe;

import dev.curfew.Bulkhead;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewScope;
import java.lang.ref.WeakReference;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** The configured bulkheads, and those kept in constants, which show only when they are used. */
final class BulkheadsInUse implements CurfewListener {
  private static final int MAX_BULKHEADS = 200;

  /**
   * Written under this, and read by every scope that has a bulkhead. Weak, so that a bulkhead which
   * the program has dropped drops out.
   */
  private final List<WeakReference<Bulkhead>> known = new CopyOnWriteArrayList<>();

  BulkheadsInUse(List<Bulkhead> configured) {
    configured.forEach(bulkhead -> known.add(new WeakReference<>(bulkhead)));
  }

  @Override
  public CurfewListener opened(CurfewScope scope) {
    scope.report().bulkhead().filter(this::isNew).ifPresent(this::add);
    return this;
  }

  List<Bulkhead> byName() {
    return known.stream()
        .map(WeakReference::get)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparing(Bulkhead::name))
        .toList();
  }

  private boolean isNew(Bulkhead bulkhead) {
    for (WeakReference<Bulkhead> each : known) {
      if (each.refersTo(bulkhead)) {
        return false;
      }
    }
    return true;
  }

  private synchronized void add(Bulkhead bulkhead) {
    known.removeIf(each -> each.refersTo(null));
    if (known.size() < MAX_BULKHEADS && isNew(bulkhead)) {
      known.add(new WeakReference<>(bulkhead));
    }
  }
}
