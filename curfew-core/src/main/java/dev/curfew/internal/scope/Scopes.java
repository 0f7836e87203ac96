package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.NEVER;

import dev.curfew.internal.base.Nanos;
import dev.curfew.internal.scope.Scope.Style;
import dev.curfew.internal.timer.Stripe;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes scopes. */
public final class Scopes {
  private Scopes() {}

  /**
   * Makes a scope under the one that is current. {@link Scope#open} must follow.
   *
   * @param cleanUpTime if above zero, the enclosing scope has stopped, and its stop spares the
   *     clean-up that is opening this scope for so much longer
   */
  public static Scope create(
      ScopeSettings settings,
      @Nullable Scope enclosing,
      Style style,
      ScopeRuntime runtime,
      long now,
      long cleanUpTime) {
    Scope parent = settings.detached() ? null : enclosing;
    boolean inCleanUp = cleanUpTime > 0;
    boolean independent = parent != null && (inCleanUp || parent.isPastPointOfNoReturn());
    long budget = settings.budget() == NEVER && inCleanUp ? cleanUpTime : settings.budget();
    long own = runtime.settings().observeOnly() ? NEVER : Nanos.plus(now, budget);
    Deadline deadline =
        parent == null || independent
            ? Deadline.own(own)
            : Deadline.under(parent, own, style, runtime, now);
    Stripe stripe = parent == null ? Stripe.ofThisThread() : parent.stripe();
    Scope scope = new Scope(settings, parent, style, runtime, stripe, now, deadline, independent);
    if (parent != enclosing && enclosing != null) {
      keepTags(enclosing, scope);
    }
    ScopeObserver all = runtime.settings().observer();
    ScopeObserver observer = all == null || settings.passive() ? null : all.opened(scope);
    if (observer != null) {
      scope.changeDetails(details -> details.observeWith(observer));
    }
    return scope;
  }

  private static void keepTags(Scope enclosing, Scope detached) {
    Map<String, String> own = detached.settings().tags();
    Lineage.inheritable(enclosing, Map.of())
        .forEach(
            (key, value) ->
                detached.changeDetails(details -> details.tag(key, own.getOrDefault(key, value))));
  }
}
