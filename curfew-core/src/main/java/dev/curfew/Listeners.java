package dev.curfew;

import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.ScopeDetails;
import dev.curfew.internal.scope.ScopeObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Several listeners as one observer, none of which can break a scope or another listener. */
final class Listeners implements ScopeObserver {
  private final List<CurfewListener> all;
  private final boolean hearsEveryScope;

  Listeners(List<CurfewListener> all) {
    this(all, !all.stream().allMatch(CurfewListener::onlyStops));
  }

  private Listeners(List<CurfewListener> all, boolean hearsEveryScope) {
    this.all = all;
    this.hearsEveryScope = hearsEveryScope;
  }

  @Override
  public @Nullable ScopeObserver opened(Scope scope) {
    if (!hearsEveryScope) {
      return null;
    }
    List<CurfewListener> own = all;
    for (int i = 0; i < all.size(); i++) {
      CurfewListener listener = all.get(i);
      CurfewListener next =
          listener.onlyStops()
              ? listener
              : Carriers.guarded(() -> listener.opened(CurfewScope.of(scope)), listener);
      if (next != listener) {
        own = own == all ? new ArrayList<>(all) : own;
        own.set(i, next);
      }
    }
    return own == all ? this : new Listeners(own, true);
  }

  @Override
  public Registration entered(Scope entered) {
    CurfewScope scope = CurfewScope.of(entered);
    if (all.size() == 1) {
      Registration only = Carriers.guarded(() -> all.get(0).entered(scope), Carriers.NOTHING);
      return only == Carriers.NOTHING ? only : () -> Carriers.close(only);
    }
    return Carriers.openAll(
        all, listener -> listener.onlyStops() ? Carriers.NOTHING : listener.entered(scope));
  }

  @Override
  public void stopped(Scope scope) {
    tell(CurfewListener::stopped, new Report(scope));
  }

  @Override
  public void overdue(Scope scope) {
    tell(CurfewListener::overdue, new Report(scope));
  }

  @Override
  public void straggling(Straggler straggler) {
    tell(CurfewListener::straggling, straggler);
  }

  @Override
  public void discarded(Scope scope) {
    tell(CurfewListener::discarded, new Report(scope));
  }

  @Override
  public void ended(Scope scope, ScopeDetails details) {
    tell(
        details.hadTrouble() ? CurfewListener::ended : Listeners::tellOfQuietEnd,
        new Report(scope, details));
  }

  private static void tellOfQuietEnd(CurfewListener listener, Report report) {
    if (!listener.onlyStops()) {
      listener.ended(report);
    }
  }

  private <E> void tell(BiConsumer<CurfewListener, E> method, E event) {
    for (int i = 0; i < all.size(); i++) {
      try {
        method.accept(all.get(i), event);
      } catch (Throwable e) {
        Carriers.report(e);
      }
    }
  }
}
