package dev.curfew.agent.internal;

import java.lang.invoke.MethodHandles;
import java.util.function.Supplier;

/**
 * A copy of this class is alone in its module. The JDK's internals are opened to that module, and
 * so not to the class path, which the agent shares with the application.
 */
public final class LookupSource implements Supplier<MethodHandles.Lookup> {
  @Override
  public MethodHandles.Lookup get() {
    return MethodHandles.lookup();
  }
}
