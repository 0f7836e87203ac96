package dev.curfew.internal.scope;

import dev.curfew.Registration;
import dev.curfew.Straggler;
import org.jspecify.annotations.Nullable;

/** Hears what happens to scopes. It is called with no lock held, and never throws. */
public interface ScopeObserver {
  /** Returns the observer of this one scope, or null if only its troubles are to be told. */
  @Nullable ScopeObserver opened(Scope scope);

  Registration entered(Scope scope);

  void stopped(Scope scope);

  void overdue(Scope scope);

  void straggling(Straggler straggler);

  void discarded(Scope scope);

  /** The details' times and flags are final by now, and can be read without the lock. */
  void ended(Scope scope, ScopeDetails details);
}
