package dev.curfew.reactor;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.spi.AdapterScope;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;

/** Finds the scope that a subscriber works for, and runs code in it. */
final class Scopes {
  private static final CurfewScope NONE = AdapterScope.outside().scope();

  private Scopes() {}

  /** Null if its context has none. The scope outside any curfew if the work is shared. */
  static @Nullable CurfewScope of(CoreSubscriber<?> subscriber) {
    CurfewScope scope = inContextOf(subscriber);
    return scope != null && isShared(subscriber, scope) ? NONE : scope;
  }

  /** Runs an action as a scope's work. The stop of any other scope on this thread waits for it. */
  static void runIn(CurfewScope scope, Runnable action) {
    CurfewScope current = Curfew.current();
    if (current == scope) {
      action.run();
    } else if (current.isOutside()) {
      work(scope, action);
    } else {
      AdapterScope.outside().<Boolean, RuntimeException>uninterrupted(() -> work(scope, action));
    }
  }

  private static boolean work(CurfewScope scope, Runnable action) {
    return AdapterScope.of(scope)
        .<Boolean, RuntimeException>work(
            () -> {
              action.run();
              return true;
            });
  }

  private static @Nullable CurfewScope inContextOf(CoreSubscriber<?> subscriber) {
    return subscriber.currentContext().getOrDefault(CurfewScope.class, null);
  }

  /**
   * An operator such as {@code cache()} gives its source the context of its first subscriber, whose
   * stop must not fail the others. Such an operator has no one subscriber, so the chain ends there,
   * with the scope still in the context. Another library's operator may end it too, and is trusted.
   */
  private static boolean isShared(CoreSubscriber<?> subscriber, CurfewScope scope) {
    Object last = subscriber;
    for (Object next = subscriber; next != null; ) {
      last = next;
      next = last instanceof Scannable link ? link.scanUnsafe(Scannable.Attr.ACTUAL) : null;
    }
    return last.getClass().getPackageName().equals(Flux.class.getPackageName())
        && last instanceof CoreSubscriber<?> end
        && inContextOf(end) == scope;
  }
}
